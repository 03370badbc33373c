#include "benchmarks/storage/mlperf/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/regex.hpp"
#include "core/result.hpp"
#include "core/statistics.hpp"
#include "os/files.hpp"

namespace sb::mlperf {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t size_limit = 16 << 20;

/// The folders with a summary.json, relative to the tree.
std::vector<fs::path> run_folders(const fs::path& tree) {
  std::vector<fs::path> folders;
  std::error_code no_such_folder;
  for (fs::recursive_directory_iterator entry(tree, fs::directory_options::skip_permission_denied,
                                              no_such_folder);
       entry != fs::end(entry); ++entry) {
    if (entry->path().filename() == "summary.json") {
      folders.push_back(entry->path().lexically_relative(tree).parent_path());
    }
    if (entry.depth() == 2) {
      entry.disable_recursion_pending();
    }
  }
  std::ranges::sort(folders);
  return folders;
}

class Summary {
 public:
  explicit Summary(const fs::path& folder) : location_{folder / "summary.json"} {
    const std::string text = os::read_file(location_.file, size_limit);
    try {
      json_ = Json::parse(text);
    } catch (const Json::exception& error) {
      const std::string_view cause = error.what();
      throw InputError(location_, cause.substr(cause.find("] ") + 2));
    }
  }

  /// `pointer` is a path such as /metric/train_au_mean_percentage.
  double number(const std::string& pointer) const {
    const Json* value = find(pointer);
    if (value == nullptr || !value->is_number()) {
      fail(fmt::format("'{}' is missing or no number", pointer.substr(1)));
    }
    return value->get<double>();
  }

  const Json* find(const std::string& pointer) const {
    const Json::json_pointer path(pointer);
    return json_.contains(path) ? &json_.at(path) : nullptr;
  }

  bool met_its_floor() const {
    const Json* verdict = find("/metric/train_au_meet_expectation");
    if (verdict == nullptr || (*verdict != "success" && *verdict != "fail")) {
      fail("'metric/train_au_meet_expectation' is neither 'success' nor 'fail'");
    }
    return *verdict == "success";
  }

  [[noreturn]] void fail(std::string_view cause) const { throw InputError(location_, cause); }

 private:
  Location location_;
  Json json_;
};

RunRow read_run(const fs::path& tree, const fs::path& folder) {
  const Summary summary(tree / folder);
  RunRow row{folder.empty() ? fs::canonical(tree).filename() : folder};
  const auto add = [&](const std::string& name, double value) {
    row.metrics["mlperf-storage/" + name] = value;
  };
  for (const std::string name :
       {"train_au_mean_percentage", "train_au_stdev_percentage", "train_throughput_mean_samples_per_second",
        "train_throughput_stdev_samples_per_second", "train_io_mean_MB_per_second",
        "train_io_stdev_MB_per_second"}) {
    add(name, summary.number("/metric/" + name));
  }
  for (const std::string name :
       {"num_accelerators", "num_hosts", "num_files_train", "num_samples_per_file"}) {
    add(name, summary.number("/" + name));
  }
  if (const Json* hosts = summary.find("/potential_caching")) {
    add("potential_caching", std::ranges::any_of(*hosts, [](const Json& host) { return host == 1; }) ? 1 : 0);
  }
  add("return_code", summary.met_its_floor() ? return_code::success : return_code::failed);
  return row;
}

/// The model and the accelerator, which summary.json does not name.
std::pair<std::string, std::string> workload_of(const fs::path& folder) {
  const fs::path file = folder / "configs/overrides.yaml";
  const std::string text = os::read_file(file, size_limit);
  const auto match = Regex(R"(workload=([a-z0-9]+)_([a-z0-9]+))").search(text);
  if (!match) {
    throw InputError({file}, "has no line 'workload=<model>_<accelerator>'");
  }
  return {std::string(match->at(1)), std::string(match->at(2))};
}

using Ordered = nlohmann::ordered_json;

Ordered report_entry(const fs::path& folder, const Summary& summary) {
  if (!summary.met_its_floor()) {
    summary.fail(fmt::format("a utilisation of {:.2f}% is below the workload's floor",
                             summary.number("/metric/train_au_mean_percentage")));
  }
  const auto [model, accelerator] = workload_of(folder);
  return {{"train_throughput_samples_per_second",
           summary.number("/metric/train_throughput_mean_samples_per_second")},
          {"train_throughput_MB_per_second", summary.number("/metric/train_io_mean_MB_per_second")},
          {"train_num_accelerators", fmt::format("{}", summary.number("/num_accelerators"))},
          {"model", model},
          {"accelerator", accelerator},
          {"num_files_train", std::llround(summary.number("/num_files_train"))},
          {"num_samples_per_file", std::llround(summary.number("/num_samples_per_file"))}};
}

Ordered overall_of(const fs::path& tree, const Ordered& runs) {
  Ordered overall = {{"model", nullptr}, {"accelerator", nullptr}, {"num_benchmark_runs", runs.size()}};
  for (const char* key :
       {"model", "accelerator", "train_num_accelerators", "num_files_train", "num_samples_per_file"}) {
    overall[key] = runs.front()[key];
    for (const auto& run : runs.items()) {
      if (run.value()[key] != overall[key]) {
        throw InputError({tree}, fmt::format("{} is {} in {}, but {} in {}", key, dump(run.value()[key]),
                                             run.key(), dump(overall[key]), runs.begin().key()));
      }
    }
  }
  for (const std::string unit : {"samples_per_second", "MB_per_second"}) {
    std::vector<double> values;
    for (const Ordered& run : runs) {
      values.push_back(run["train_throughput_" + unit]);
    }
    overall["train_throughput_mean_" + unit] = mean(values);
    overall["train_throughput_stdev_" + unit] = population_deviation(values);
  }
  return overall;
}

}  // namespace

bool is_result_tree(const fs::path& path) {
  // A damaged summary counts, so that reading the tree names it.
  return std::ranges::any_of(run_folders(path), [&](const fs::path& folder) {
    return os::read_attribute(path / folder / "summary.json").value_or("").find("\"num_accelerators\"") !=
           std::string::npos;
  });
}

std::vector<RunRow> read_runs(const fs::path& tree) {
  std::vector<RunRow> rows;
  for (const fs::path& folder : run_folders(tree)) {
    rows.push_back(read_run(tree, folder));
  }
  if (rows.empty()) {
    throw InputError({tree}, "holds no summary.json");
  }
  return rows;
}

std::string report_text(const fs::path& tree) {
  const std::vector<fs::path> folders = run_folders(tree);
  if (folders.size() != runs_in_a_report) {
    throw InputError({tree},
                     fmt::format("a report needs exactly {} runs, not {}", runs_in_a_report, folders.size()));
  }
  Ordered report = {{"overall", nullptr}, {"runs", Ordered::object()}};
  for (const fs::path& folder : folders) {
    const Summary summary(tree / folder);
    report["runs"][folder.string()] = report_entry(tree / folder, summary);
    // sb's own runs say that they are no official result.
    if (const Json* notes = summary.find("/notes")) {
      report["notes"] = *notes;
    }
  }
  report["overall"] = overall_of(tree, report["runs"]);
  return dump(report, 4) + '\n';
}

double population_deviation(std::span<const double> values) {
  return standard_deviation(values) * std::sqrt((values.size() - 1.0) / values.size());
}

}  // namespace sb::mlperf
