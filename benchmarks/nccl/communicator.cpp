#include "benchmarks/nccl/communicator.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "benchmarks/nccl/nccl_library.hpp"
#include "core/error.hpp"

namespace sb {
namespace {

using nccl::check;

constexpr std::size_t most_numbers = 64;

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

}  // namespace

Communicator::Communicator(Context& context, int gpus) : size_(context.position().group_size * gpus) {
  std::any kept = std::exchange(context.kept(), {});
  if (gpus == 1) {
    devices_.emplace_back(context);
  }
  while (std::ssize(devices_) < gpus) {
    devices_.emplace_back(context, gpu::ordinal_for_rank(context, static_cast<int>(devices_.size()), gpus));
  }
  nccl::Seats seats{size_, context.position().group_rank * gpus};
  for (const gpu::Device& device : devices_) {
    seats.ordinals.push_back(device.ordinal());
  }
  context.kept() = connection_ = nccl::connect(context, seats, std::move(kept));

  for (int i = 0; i < gpus; ++i) {
    devices_[i].activate();
    members_.push_back({devices_[i], seats.first_rank + i, connection_->handles[i].get(),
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
  ncclComm_t handle = member.handle;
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
  check(
      SB_NCCL(ncclAllReduce)(data, data, count, nccl_type(element), ncclAvg, members_.front().handle, stream),
      "allreduce");
}

void Communicator::synchronize() const {
  // When a peer or a link fails, NCCL's kernel waits for ever and only the communicator knows why.
  for (const Member& member : members_) {
    while (cudaStreamQuery(member.device.stream()) == cudaErrorNotReady) {
      ncclResult_t status = ncclSuccess;
      check(SB_NCCL(ncclCommGetAsyncError)(member.handle, &status), "a collective");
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
                                 to_maximum ? ncclMax : ncclSum, member.handle, member.device.stream()),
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
