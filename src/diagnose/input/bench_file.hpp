#pragma once

#include <filesystem>

#include "diagnose/fleet.hpp"

namespace sb {

/// Whether `sb bench --json` wrote it.
bool is_bench_file(const std::filesystem::path& path);

/// Adds its node, with each point's axes as the annotation: `mem-bw:size=1024/h2d_bw:0`. Throws InputError.
void read_bench_file(const std::filesystem::path& path, Fleet& fleet);

}  // namespace sb
