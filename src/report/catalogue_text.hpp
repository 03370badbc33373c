#pragma once

#include <span>
#include <string>

#include "core/descriptor.hpp"

// The descriptors, for people to read.
namespace sb {

using Benchmarks = std::span<const Descriptor* const>;

std::string benchmark_list_text(Benchmarks benchmarks);
std::string parameters_text(Benchmarks benchmarks);
/// The page docs/benchmarks.md.
std::string reference_page(Benchmarks benchmarks);

}  // namespace sb
