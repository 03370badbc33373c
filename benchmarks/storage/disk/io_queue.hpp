#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "benchmarks/storage/disk/disk_job.hpp"

namespace sb::disk {

enum class Engine { IoUring, Libaio };

struct Completion {
  std::size_t slot;
  /// Bytes moved, or minus an errno.
  std::int64_t result;
};

/// The kernel's asynchronous I/O on one file, for the thread that made it. A slot has one request at a time.
class IoQueue {
 public:
  virtual ~IoQueue() = default;
  virtual void add(std::size_t slot, const Request& request, std::span<std::uint64_t> buffer) = 0;
  virtual void submit() = 0;
  /// Submits what was added, and waits for at least one completion.
  virtual void exchange(std::vector<Completion>& completions) = 0;
};

/// Throws Unavailable if the kernel lacks or forbids the engine.
std::unique_ptr<IoQueue> make_io_queue(Engine engine, int file, std::size_t slots);

}  // namespace sb::disk
