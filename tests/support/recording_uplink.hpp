#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "worker/job.hpp"

namespace sb::test {

/// Runs a benchmark in this process, and keeps what it reports.
class RecordingUplink : public Uplink {
 public:
  /// Called with each output before the benchmark checks it.
  std::function<void(std::span<std::byte> output)> plant_fault;
  Position position;
  Purpose purpose = Purpose::Planned;

  Done done;
  std::map<std::string, Reading> readings;
  std::vector<Problem> problems;
  std::optional<Gpu> gpu;
  std::any kept;

  /// Arguments are written as in a config, with spaces between a list's items.
  Outcome run(std::span<const Runner> runners, const std::string& benchmark,
              const std::map<std::string, std::string>& arguments = {});
  /// Every problem's part and text, a line each.
  std::string problem_text() const;

  void send(const Message& message) override;
  Message receive() override;
  void before_check(std::span<std::byte> output) override;

 private:
  std::mutex lock_;
};

}  // namespace sb::test
