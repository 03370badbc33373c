#pragma once

#include "core/descriptor.hpp"

namespace sb {

Descriptor describe_command();
void run_command(Context& context);

}  // namespace sb
