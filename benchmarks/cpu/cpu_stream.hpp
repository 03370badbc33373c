#pragma once

#include "core/descriptor.hpp"

namespace sb {

Descriptor describe_cpu_stream();
void run_cpu_stream(Context& context);

}  // namespace sb
