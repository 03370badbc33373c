#include "benchmarks/nccl/communicator.hpp"

#include <fmt/format.h>
#include <nccl.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "probe/shared_library.hpp"

#define SB_NCCL(function) SB_SHARED_FUNCTION(library(), function)

namespace sb {
namespace {

constexpr std::size_t most_numbers = 64;

const SharedLibrary& library() {
  static const SharedLibrary opened("libnccl.so.2");
  return opened;
}

/// Only a failure of this rank's own GPU is a fault: any other may be a peer's, or the set-up's.
void check(ncclResult_t status, std::string_view action) {
  if (status == ncclSuccess) {
    return;
  }
  const std::string cause =
      fmt::format("{} failed in NCCL: {}. {}", action, SB_NCCL(ncclGetErrorString)(status),
                  SB_NCCL(ncclGetLastError)(nullptr));
  gpu::check(cudaGetLastError(), cause);
  throw Unavailable(cause);
}

ncclDataType_t nccl_type(Element element) {
  switch (element) {
    case Element::F64:
      return ncclDouble;
    case Element::F16:
      return ncclHalf;
    case Element::Bf16:
      return ncclBfloat16;
    case Element::I32:
      return ncclInt32;
    case Element::I64:
      return ncclInt64;
    case Element::F32:
      return ncclFloat;
    default:
      return ncclInt8;
  }
}

/// Making the id opens a listener in the caller, so the group's first rank does it and the others get the
/// bytes.
ncclUniqueId shared_id(Context& context) {
  ncclUniqueId id{};
  std::string numbers;
  if (context.position().group_rank == 0) {
    check(SB_NCCL(ncclGetUniqueId)(&id), "making an id");
    numbers = fmt::format("{:d}", fmt::join(id.internal, " "));
  }
  std::ranges::transform(split(context.gather(numbers).at(0), ' '), id.internal, parse_integer);
  return id;
}

}  // namespace

Communicator::Communicator(Context& context, int gpus) : size_(context.position().group_size * gpus) {
  if (gpus == 1) {
    devices_.emplace_back(context);
  }
  while (std::ssize(devices_) < gpus) {
    devices_.emplace_back(context, gpu::ordinal_for_rank(context, static_cast<int>(devices_.size()), gpus));
  }
  const ncclUniqueId id = shared_id(context);
  const int first_rank = context.position().group_rank * gpus;
  std::vector<ncclComm_t> handles(gpus);
  check(SB_NCCL(ncclGroupStart)(), "joining the group");
  for (int i = 0; i < gpus; ++i) {
    devices_[i].activate();
    check(SB_NCCL(ncclCommInitRank)(&handles[i], size_, id, first_rank + i), "joining the group");
  }
  check(SB_NCCL(ncclGroupEnd)(), "joining the group");

  for (int i = 0; i < gpus; ++i) {
    devices_[i].activate();
    // Aborting, unlike destroying, does not wait for peers that may be gone.
    members_.push_back({devices_[i],
                        first_rank + i,
                        {handles[i], [](ncclComm* handle) { SB_NCCL(ncclCommAbort)(handle); }},
                        gpu::Buffer(most_numbers * sizeof(std::int64_t))});
  }
  // A sum of ones counts the ranks that really take part.
  if (const long joined = std::lround(mean(1) * size_); joined != size_) {
    throw Fault(fmt::format("its communicator joins {} ranks, not the {} that were planned", joined, size_));
  }
  device().activate();
}

void Communicator::for_all(const std::function<void(const Member&)>& enqueue) const {
  check(SB_NCCL(ncclGroupStart)(), "a collective");
  for (const Member& member : members_) {
    if (members_.size() > 1) {
      member.device.activate();
    }
    enqueue(member);
  }
  check(SB_NCCL(ncclGroupEnd)(), "a collective");
}

void Communicator::enqueue(const Member& member, const Collective& collective, const void* sent,
                           void* received, cudaStream_t stream) {
  const ncclDataType_t type = nccl_type(collective.element);
  const std::size_t count = collective.count;
  ncclComm_t handle = member.handle.get();
  switch (collective.operation) {
    case Operation::AllReduce:
      check(SB_NCCL(ncclAllReduce)(sent, received, count, type, ncclSum, handle, stream), "allreduce");
      break;
    case Operation::AllGather:
      check(SB_NCCL(ncclAllGather)(sent, received, count, type, handle, stream), "allgather");
      break;
    case Operation::Broadcast:
      check(SB_NCCL(ncclBroadcast)(sent, received, count, type, 0, handle, stream), "broadcast");
      break;
    case Operation::Reduce:
      check(SB_NCCL(ncclReduce)(sent, received, count, type, ncclSum, 0, handle, stream), "reduce");
      break;
    case Operation::ReduceScatter:
      check(SB_NCCL(ncclReduceScatter)(sent, received, count, type, ncclSum, handle, stream),
            "reducescatter");
      break;
    case Operation::AllToAll:
      for (int peer = 0; peer < collective.ranks; ++peer) {
        const std::size_t offset = bytes_of(collective.element, peer * count);
        check(SB_NCCL(ncclSend)(static_cast<const std::byte*>(sent) + offset, count, type, peer, handle,
                                stream),
              "alltoall");
        check(
            SB_NCCL(ncclRecv)(static_cast<std::byte*>(received) + offset, count, type, peer, handle, stream),
            "alltoall");
      }
  }
}

void Communicator::enqueue_mean(void* data, Element element, std::size_t count, cudaStream_t stream) const {
  check(SB_NCCL(ncclAllReduce)(data, data, count, nccl_type(element), ncclAvg, members_.front().handle.get(),
                               stream),
        "allreduce");
}

void Communicator::synchronize() const {
  // When a peer or a link fails, NCCL's kernel waits for ever and only the communicator knows why.
  for (const Member& member : members_) {
    while (cudaStreamQuery(member.device.stream()) == cudaErrorNotReady) {
      ncclResult_t status = ncclSuccess;
      check(SB_NCCL(ncclCommGetAsyncError)(member.handle.get(), &status), "a collective");
      check(status, "a collective");
    }
    gpu::synchronize(member.device.stream());
  }
}

void Communicator::reduce(std::span<std::int64_t> values, bool to_maximum) const {
  for (const Member& member : members_) {
    member.device.activate();
    gpu::check(cudaMemcpyAsync(member.numbers.data(), values.data(), values.size_bytes(),
                               cudaMemcpyHostToDevice, member.device.stream()),
               "a copy");
  }
  for_all([&](const Member& member) {
    check(SB_NCCL(ncclAllReduce)(member.numbers.data(), member.numbers.data(), values.size(), ncclInt64,
                                 to_maximum ? ncclMax : ncclSum, member.handle.get(), member.device.stream()),
          "allreduce");
  });
  synchronize();
  gpu::check(
      cudaMemcpy(values.data(), members_.back().numbers.data(), values.size_bytes(), cudaMemcpyDeviceToHost),
      "a copy");
}

double Communicator::mean(double value) const {
  // Whole numbers sum to the same bits in any order.
  constexpr double resolution = 1e9;
  auto sum = static_cast<std::int64_t>(value * resolution);
  reduce({&sum, 1}, false);
  return sum / resolution / size_;
}

void Communicator::maximum(std::span<std::int64_t> values) const {
  reduce(values, true);
}

TimedWork Communicator::timed(std::function<void()> enqueue_iteration) const {
  const TimedWork own =
      host_timed([this, enqueue_iteration = std::move(enqueue_iteration)](std::int64_t iterations) {
        for (std::int64_t i = 0; i < iterations; ++i) {
          enqueue_iteration();
        }
        synchronize();
      });
  // The ranks start level: the first sample would otherwise hold the wait for the last to come.
  mean(0);
  return [this, own](std::int64_t iterations) { return Seconds(mean(own(iterations).count())); };
}

}  // namespace sb
