#include "benchmarks/nccl/collective.hpp"

#include <algorithm>
#include <array>

#include "core/rounding.hpp"

namespace sb {
namespace {

std::size_t position(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) - names.begin();
}

}  // namespace

std::vector<std::string> operation_names() {
  return {"allreduce", "allgather", "broadcast", "reduce", "reducescatter", "alltoall"};
}

Operation operation_named(std::string_view name) {
  return static_cast<Operation>(position(operation_names(), name));
}

std::vector<std::string> data_type_names() {
  return {"float", "double", "half", "bfloat16", "int8", "uint8", "int32", "uint32", "int64", "uint64"};
}

Element element_named(std::string_view data_type) {
  using enum Element;
  return std::array{F32, F64, F16, Bf16, I8, I8, I32, I32, I64, I64}.at(
      position(data_type_names(), data_type));
}

Collective Collective::of_size(Operation operation, Element element, int ranks, std::size_t bytes) {
  Collective collective{operation, element, ranks};
  constexpr std::size_t word = 16;
  collective.count = (collective.has_pieces() ? bytes / ranks / word * word : bytes) / bytes_of(element);
  return collective;
}

double Collective::bus_factor() const {
  const double share_that_travels = (ranks - 1.0) / ranks;
  if (operation == Operation::AllReduce) {
    return 2 * share_that_travels;
  }
  return has_pieces() ? share_that_travels : 1;
}

std::vector<std::size_t> size_sweep(std::size_t smallest, std::size_t largest, std::size_t factor) {
  std::vector<std::size_t> sizes = {smallest};
  while (sizes.back() <= largest / factor) {
    sizes.push_back(sizes.back() * factor);
  }
  return sizes;
}

std::vector<std::vector<Placed>> batches_of(const std::vector<Collective>& sweep) {
  constexpr std::size_t largest_in_turns = 16 << 20;
  constexpr std::int64_t alignment = 4096;
  std::vector<std::vector<Placed>> batches;
  for (const Collective& collective : sweep) {
    if (batches.empty() || collective.bytes() > largest_in_turns) {
      batches.push_back({{collective}});
    } else {
      const std::size_t offset = round_up(static_cast<std::int64_t>(batches.back().back().end()), alignment);
      batches.back().push_back({collective, offset});
    }
  }
  return batches;
}

}  // namespace sb
