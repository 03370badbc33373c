#pragma once

#include <linux/idxd.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "os/file_descriptor.hpp"

// Intel's Data Streaming Accelerator, through the kernel's idxd driver.
namespace sb::dsa {

/// A work queue that is enabled for user programs.
struct QueueInfo {
  /// /dev/dsa/wq0.0.
  std::filesystem::path device;
  /// -1 if unknown.
  int numa_node = -1;
  bool shared = false;
  bool blocks_on_fault = false;
  std::size_t depth = 0;
  std::size_t largest_copy = 0;
  std::size_t largest_batch = 0;
};

/// `root` holds sys/ and dev/.
std::vector<QueueInfo> find_queues(const std::filesystem::path& root);

struct Copy {
  std::byte* destination;
  const std::byte* source;
  std::size_t bytes;
};

class Queue {
 public:
  /// Throws Unavailable, as for a dedicated queue that is open already.
  explicit Queue(QueueInfo info);

  const QueueInfo& info() const { return info_; }
  /// Returns when all is copied. Throws Fault if the device reports an error or does not answer.
  void copy(std::span<const Copy> copies, bool as_batches);

 private:
  struct alignas(64) Descriptor {
    dsa_hw_desc fields;
  };
  struct alignas(32) Record {
    dsa_completion_record fields;
  };
  /// One entry of the queue: a lone descriptor, or a batch of neighbouring ones.
  struct Submission {
    Descriptor batch;
    Record batch_record;
    std::size_t first;
    std::size_t count;
  };

  void describe(std::span<const Copy> copies, std::size_t batch_size);
  void submit(const Descriptor& descriptor);
  void finish(Submission& submission);
  void finish_copy(std::size_t index);
  std::uint8_t wait_for(const Record& record) const;
  [[noreturn]] void fail(const std::string& what) const;

  QueueInfo info_;
  // The device uses these until the file is closed, so they end after it.
  std::vector<Descriptor> descriptors_;
  std::vector<Record> records_;
  std::vector<Submission> submissions_;
  os::FileDescriptor file_;
  /// Null where the kernel takes descriptors by write(2) only.
  std::unique_ptr<void, void (*)(void*)> portal_;
};

}  // namespace sb::dsa
