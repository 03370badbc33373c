#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "benchmarks/storage/disk/io_queue.hpp"
#include "os/mapped_memory.hpp"

namespace sb::disk {

/// Keeps one thread's queue full of a job's requests.
class RequestLoop {
 public:
  struct Finished {
    Request request;
    std::span<std::uint64_t> data;
    std::chrono::nanoseconds latency;
  };

  /// Gives the next request, if there is one. It may poison the buffer that a read goes to.
  using Source = std::function<std::optional<Request>(std::span<std::uint64_t> read_buffer)>;
  using Sink = std::function<void(const Finished& finished)>;

  RequestLoop(std::unique_ptr<IoQueue> queue, const Job& job, std::uint64_t generation);

  /// Until the source is dry and all has completed. Throws Fault for an I/O error.
  void run(const Source& source, const Sink& sink);

 private:
  struct Slot {
    Request request;
    Clock::time_point submitted;
  };

  std::span<std::uint64_t> buffer(std::size_t slot, bool is_write) const;
  void require_success(const Request& request, std::int64_t result) const;

  std::int64_t block_bytes_;
  /// Few, so that the disk does not idle while a batch is made. In sequence only one: the kernel would merge
  /// neighbours, and the disk would see larger requests.
  std::size_t submitted_together_;
  std::vector<Slot> slots_;
  /// For each slot, a block to read to and one to write from.
  os::MappedMemory buffers_;
  std::unique_ptr<IoQueue> queue_;
};

}  // namespace sb::disk
