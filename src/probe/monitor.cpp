#include "probe/monitor.hpp"

#include <unistd.h>

#include "core/error.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"
#include "probe/gpu_driver.hpp"
#include "probe/sleep.hpp"
#include "probe/sysfs.hpp"

namespace sb {
namespace {

/// Each is in its rate's unit times a second.
std::map<std::string, double> host_counters() {
  std::map<std::string, double> counters;
  const std::vector<std::string> ticks = split_words(split(sysfs::text("/proc/stat"), '\n').front());
  // User, nice, system, irq and softirq time.
  for (const std::size_t column : {1, 2, 3, 6, 7}) {
    counters["cpu_usage"] +=
        column < ticks.size() ? 100 * parse_real(ticks[column]) / sysconf(_SC_CLK_TCK) : 0;
  }
  for (const auto& interface : sysfs::children("/sys/class/net")) {
    for (const auto& [key, file] : {std::pair{"_receive_bw", "rx_bytes"}, {"_transmit_bw", "tx_bytes"}}) {
      if (const auto bytes = sysfs::number(interface / "statistics" / file)) {
        counters[interface.filename().string() + key] = *bytes / 0x1p20;
      }
    }
  }
  return counters;
}

MonitorSample take_sample(const std::stop_token& stop, Seconds duration) {
  const std::map<std::string, double> before = host_counters();
  const Instant start = Clock::now();
  sleep_unless_stopped(stop, duration);
  MonitorSample sample{.time = unix_time()};
  const double seconds = Seconds(Clock::now() - start).count();
  for (const auto& [key, count] : host_counters()) {
    if (before.contains(key)) {
      sample.values[key] = (count - before.at(key)) / seconds;
    }
  }
  try {
    sample.values.merge(read_gpu_monitor());
  } catch (const Unavailable&) {  // NOLINT(bugprone-empty-catch): a host without a driver has no GPU keys.
  }
  return sample;
}

}  // namespace

MonitorThread::MonitorThread(const Monitor& settings, std::function<void(MonitorSample)> report)
    : thread_([settings, report = std::move(report)](const std::stop_token& stop) {
        do {
          report(take_sample(stop, Seconds(settings.sample_duration)));
        } while (sleep_unless_stopped(stop, Seconds(settings.sample_interval - settings.sample_duration)));
      }) {}

}  // namespace sb
