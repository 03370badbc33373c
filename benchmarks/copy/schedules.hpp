#pragma once

#include <optional>
#include <string_view>

#include "benchmarks/copy/copy_case.hpp"
#include "core/arguments.hpp"

// Which copies each benchmark makes on a node. No GPU is needed to work that out.
namespace sb {

/// Says between which GPUs there are no copies, for want of peer access; unset if there are between all.
std::optional<std::string> missing_peer_access(const CopyTopology& topology);

/// A fan needs peer access between all GPUs, where `dtod` takes the pairs that have it.
bool asks_for_a_fan(const Arguments& arguments);
std::vector<CopyCase> gpu_copy_cases(const Arguments& arguments, const CopyTopology& topology);

/// The names of nvbandwidth's single-node cases, in its order.
std::vector<std::string> nvbandwidth_names();
/// One for each cell of the case's matrix. A latency case has the GPU and the memory to chase pointers in as
/// its transfer's `driver` and `from`.
std::vector<CopyCase> nvbandwidth_cases(std::string_view name, std::size_t bytes,
                                        const CopyTopology& topology);

}  // namespace sb
