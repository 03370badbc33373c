#pragma once

#include <functional>
#include <thread>

#include "core/plan.hpp"
#include "core/result.hpp"

namespace sb {

/// Samples the host and its GPUs from another thread, under SuperBench's keys. A sample under way is finished
/// as it ends, so that even a short benchmark has one.
class MonitorThread {
 public:
  MonitorThread(const Monitor& settings, std::function<void(MonitorSample)> report);

 private:
  std::jthread thread_;
};

}  // namespace sb
