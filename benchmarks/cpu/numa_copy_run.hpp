#pragma once

#include <filesystem>

#include "worker/context.hpp"

namespace sb {

/// numa-copy with the DSA work queues that sys/ and dev/ under `root` show.
void run_numa_copy_under(Context& context, const std::filesystem::path& root);

}  // namespace sb
