#pragma once

#include <linux/idxd.h>

#include <atomic>
#include <functional>
#include <thread>

#include "os/file_descriptor.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {

/// A work queue wq0.0 in a made-up sys/ and dev/. Its device file is a pipe, from which a thread takes
/// descriptors and carries them out, refusing those that the DSA specification forbids.
class FakeDsa {
 public:
  static constexpr std::size_t largest_copy = 1 << 16;
  static constexpr std::size_t largest_batch = 4;
  static constexpr std::size_t depth = 2;

  /// Does a copy, or a part of it, and gives the status.
  using Engine = std::function<std::uint8_t(const dsa_hw_desc& copy, dsa_completion_record& record)>;
  static std::uint8_t copy_faithfully(const dsa_hw_desc& copy, dsa_completion_record& record);

  explicit FakeDsa(Engine engine = copy_faithfully);
  ~FakeDsa();

  std::filesystem::path root() const { return root_.path(); }
  int batches() const { return batches_; }

 private:
  std::uint8_t execute(const dsa_hw_desc& descriptor);
  std::uint8_t execute_batch(const dsa_hw_desc& batch);

  Sandbox root_;
  Engine engine_;
  std::atomic<int> batches_ = 0;
  os::FileDescriptor pipe_;
  std::jthread device_;
};

}  // namespace sb::test
