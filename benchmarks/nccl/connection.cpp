#include "benchmarks/nccl/connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "benchmarks/nccl/nccl_library.hpp"
#include "core/text.hpp"
#include "gpu/cuda.hpp"

namespace sb::nccl {
namespace {

/// Making the id opens a listener in the caller, so only the group's first rank does it.
std::string new_id(Context& context) {
  std::string numbers;
  if (context.position().group_rank == 0) {
    ncclUniqueId id{};
    check(SB_NCCL(ncclGetUniqueId)(&id), "making an id");
    numbers = fmt::format("{:d}", fmt::join(id.internal, " "));
  }
  return context.gather(numbers).at(0);
}

Connection join(const Seats& seats, const std::string& numbers) {
  ncclUniqueId id{};
  std::ranges::transform(split(numbers, ' '), id.internal, parse_integer);
  std::vector<ncclComm_t> handles(seats.ordinals.size());
  check(SB_NCCL(ncclGroupStart)(), "joining the group");
  for (int i = 0; i < std::ssize(handles); ++i) {
    gpu::check(cudaSetDevice(seats.ordinals[i]), "opening the GPU");
    check(SB_NCCL(ncclCommInitRank)(&handles[i], seats.ranks, id, seats.first_rank + i), "joining the group");
  }
  check(SB_NCCL(ncclGroupEnd)(), "joining the group");

  Connection connection{seats, numbers};
  for (ncclComm_t handle : handles) {
    // Aborting, unlike destroying, does not wait for peers that may be gone.
    connection.handles.emplace_back(handle, [](ncclComm* ended) { SB_NCCL(ncclCommAbort)(ended); });
  }
  return connection;
}

}  // namespace

std::shared_ptr<Connection> connect(Context& context, const Seats& seats, std::any kept) {
  const auto* earlier = std::any_cast<std::shared_ptr<Connection>>(&kept);
  const bool fits = earlier != nullptr && (*earlier)->seats == seats;
  if (context.all_hold(fits ? (*earlier)->id : "")) {
    return *earlier;
  }
  // Leaving is mostly a wait for NCCL's threads to wake.
  const std::jthread leaving([&] { kept.reset(); });
  return std::make_shared<Connection>(join(seats, new_id(context)));
}

}  // namespace sb::nccl
