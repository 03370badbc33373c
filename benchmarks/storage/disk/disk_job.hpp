#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/arguments.hpp"

namespace sb::disk {

inline constexpr std::int64_t sequential_block_bytes = 128 << 10;
inline constexpr std::int64_t random_block_bytes = 4 << 10;

struct Job {
  std::string name;
  bool random = false;
  int read_percent = 100;
  int depth = 64;
  int threads = 1;
  /// Unset means a short one.
  std::optional<Seconds> ramp;
  /// Unset means until sure.
  std::optional<Seconds> runtime;
  /// If set, it covers the disk this many times, however long that takes.
  std::optional<int> passes;

  bool writes() const { return read_percent < 100; }
  std::int64_t block_bytes() const { return random ? random_block_bytes : sequential_block_bytes; }
};

/// SuperBench's six jobs, in its order.
std::vector<Job> standard_jobs();

/// Those that the parameters ask for, the preconditioning first.
std::vector<Job> chosen_jobs(const Arguments& arguments);

/// Writes the whole disk in order.
Job filling_job(std::string name, int passes);

struct Request {
  std::int64_t offset = 0;
  bool is_write = false;
};

/// The endless requests of one of a job's threads. The same seed gives them again, so none needs to be
/// stored.
class RequestSequence {
 public:
  RequestSequence(const Job& job, std::int64_t disk_bytes, int thread, std::uint64_t seed);

  Request next();

 private:
  const Job& job_;
  std::uint64_t blocks_;
  std::uint64_t seed_;
  std::uint64_t issued_ = 0;
  // In a sequential job, reads and writes each go on from their own last block.
  std::uint64_t next_read_;
  std::uint64_t next_write_;
};

}  // namespace sb::disk
