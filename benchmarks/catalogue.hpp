#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/descriptor.hpp"

namespace sb {

/// The descriptors as written, in which a family of variants stands once.
std::span<const Descriptor> descriptors();
/// Every benchmark, also those that this build cannot run.
std::span<const Descriptor> catalogue();

/// `name` may lack the `pytorch-` in front. Null if there is none.
const Descriptor* find_benchmark(std::string_view name);
/// Throws InputError if there is none.
const Descriptor& benchmark_named(std::string_view name);

/// A benchmark's name as configs write it: without its framework.
std::string config_name(std::string_view name);
std::vector<std::string> config_names();

/// For a benchmark of SuperBench that is not in the catalogue, why; unset for any other name.
std::optional<std::string> why_unavailable(std::string_view name);

}  // namespace sb
