#pragma once

#include <string_view>

#include "benchmarks/copy/copy_case.hpp"
#include "core/arguments.hpp"

// Which copies each benchmark makes on a node. No GPU is needed to work that out.
namespace sb {

std::vector<CopyCase> gpu_copy_cases(const Arguments& arguments, const CopyTopology& topology);

/// The names of nvbandwidth's single-node cases, in its order.
std::vector<std::string> nvbandwidth_names();
/// One for each cell of the case's matrix. A latency case has the GPU and the memory to chase pointers in as
/// its transfer's `driver` and `from`.
std::vector<CopyCase> nvbandwidth_cases(std::string_view name, std::size_t bytes,
                                        const CopyTopology& topology);

}  // namespace sb
