#include "benchmarks/storage/disk/request_loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "benchmarks/storage/disk/sector_pattern.hpp"
#include "benchmarks/storage/io_error.hpp"

namespace sb::disk {

RequestLoop::RequestLoop(std::unique_ptr<IoQueue> queue, const Job& job, std::uint64_t generation)
    : block_bytes_(job.block_bytes()),
      submitted_together_(job.random ? 8 : 1),
      slots_(job.depth),
      buffers_(2 * slots_.size() * block_bytes_),
      queue_(std::move(queue)) {
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    std::ranges::fill(buffer(slot, false), 0);
    fill_block(buffer(slot, true), generation);
  }
}

std::span<std::uint64_t> RequestLoop::buffer(std::size_t slot, bool is_write) const {
  const std::size_t words = block_bytes_ / sizeof(std::uint64_t);
  return buffers_.as<std::uint64_t>().subspan((slot + (is_write ? slots_.size() : 0)) * words, words);
}

void RequestLoop::run(const Source& source, const Sink& sink) {
  std::vector<std::size_t> idle(slots_.size());
  std::iota(idle.begin(), idle.end(), 0);
  std::vector<Completion> completions;
  while (true) {
    for (std::optional<Request> request; !idle.empty() && (request = source(buffer(idle.back(), false)));) {
      const std::size_t slot = idle.back();
      idle.pop_back();
      if (request->is_write) {
        number_sectors(buffer(slot, true), request->offset);
      }
      slots_[slot] = {*request, Clock::now()};
      queue_->add(slot, *request, buffer(slot, request->is_write));
      if (idle.size() % submitted_together_ == 0) {
        queue_->submit();
      }
    }
    if (idle.size() == slots_.size()) {
      return;
    }
    queue_->exchange(completions);
    const Clock::time_point end = Clock::now();
    for (const auto& [slot, result] : completions) {
      const auto& [request, submitted] = slots_[slot];
      require_success(request, result);
      sink({request, buffer(slot, request.is_write), end - submitted});
      idle.push_back(slot);
    }
  }
}

void RequestLoop::require_success(const Request& request, std::int64_t result) const {
  if (result == block_bytes_) {
    return;
  }
  const std::string what =
      fmt::format("a {} at byte {}", request.is_write ? "write" : "read", request.offset);
  if (result < 0) {
    throw_io_error(static_cast<int>(-result), what + " failed");
  }
  throw Fault(fmt::format("{} moved only {} of {} bytes", what, result, block_bytes_));
}

}  // namespace sb::disk
