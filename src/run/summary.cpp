#include "run/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"

namespace sb {
namespace {

/// A metric's values by rank.
struct Column {
  std::string name;
  Reporting reporting = Reporting::EachRank;
  std::map<int, double> values;
};

/// The figures of all results under one name, such as `kernel-launch`.
class Benchmark {
 public:
  void add(const Step& step, const Result& result) {
    const int rank = result.task.rank;
    ranks_.insert(rank);
    // A pattern gives a rank several results; the first failure among them counts.
    double& code = column(step.name + "/return_code", Reporting::EachRank).values[rank];
    code = code != 0 ? code : result.return_code;

    const auto run_count = step.arguments.find("run_count");
    const bool repeated = run_count != step.arguments.end() && parse_integer(run_count->second.front()) > 1;
    for (const Reading& reading : result.readings) {
      const std::string run = repeated ? fmt::format("/{}", reading.run) : "";
      column(fmt::format("{}{}/{}", step.name, run, reading.metric), reading.reporting)
          .values.emplace(rank, reading.value);
    }
  }

  void append_to(Summary& summary) const {
    for (const auto& [name, reporting, values] : columns_) {
      if (reporting == Reporting::Maximum) {
        summary.emplace_back(
            name, std::ranges::max_element(values, {}, [](const auto& item) { return item.second; })->second);
        continue;
      }
      const bool suffixed = (reporting == Reporting::EachRank ? ranks_.size() : values.size()) > 1;
      for (const auto& [rank, value] : values) {
        summary.emplace_back(suffixed ? fmt::format("{}:{}", name, rank) : name, value);
      }
    }
  }

 private:
  Column& column(const std::string& name, Reporting reporting) {
    const auto [found, is_new] = position_of_.emplace(name, columns_.size());
    return is_new ? columns_.emplace_back(Column{name, reporting}) : columns_[found->second];
  }

  std::set<int> ranks_;
  std::vector<Column> columns_;
  std::map<std::string, std::size_t> position_of_;
};

/// The extremes of heat and power, and the last of each counter, over all benchmarks.
void append_monitor(std::span<const Result> results, Summary& summary) {
  std::multimap<double, const MonitorSample*> by_time;
  for (const Result& result : results) {
    for (const MonitorSample& sample : result.monitor) {
      by_time.emplace(sample.time, &sample);
    }
  }
  std::map<std::string, double> kept;
  for (const auto& [time, sample] : by_time) {
    for (const auto& [key, value] : sample->values) {
      if (key.starts_with("gpu_temperature:") || key.starts_with("gpu_power:")) {
        kept[key] = std::max(kept[key], value);
      } else if (key.starts_with("gpu_power_limit:")) {
        kept[key] = std::min(kept.emplace(key, value).first->second, value);
      } else if (key.starts_with("gpu_remap_") || key.find("corrected_ecc:") != std::string::npos) {
        kept[key] = value;
      }
    }
  }
  for (const auto& [key, value] : kept) {
    summary.emplace_back("monitor/" + key, value);
  }
}

}  // namespace

Summary summarize(const Plan& plan, std::span<const Result> results) {
  std::map<std::string_view, Benchmark> benchmarks;
  for (const Result& result : results) {
    if (result.outcome != Outcome::LeftOut) {
      const Step& step = plan.steps.at(result.task.step);
      benchmarks[step.name].add(step, result);
    }
  }
  Summary summary;
  for (const Step& step : plan.steps) {
    if (const auto benchmark = benchmarks.extract(step.name)) {
      benchmark.mapped().append_to(summary);
    }
  }
  append_monitor(results, summary);
  return summary;
}

}  // namespace sb
