#include "run/node_folder.hpp"

#include <fmt/chrono.h>

#include <ctime>
#include <utility>

#include "core/text.hpp"
#include "os/files.hpp"
#include "run/progress.hpp"
#include "run/results_json.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

std::string timestamp() {
  return fmt::format("[{:%Y-%m-%d %H:%M:%S}]", fmt::localtime(std::time(nullptr)));
}

/// `sb exec` may be pointed at the same folder again and again, and a borderline figure is measured twice.
void set_aside_results(const fs::path& folder) {
  if (fs::exists(folder / "results.json")) {
    os::set_aside(folder);
  }
}

}  // namespace

NodeFolder::NodeFolder(const Plan& plan, fs::path path) : plan_(plan), path_(std::move(path)) {}

void NodeFolder::record(const Envelope& envelope) {
  if (const auto* output = std::get_if<Output>(&envelope.message)) {
    const std::string label = fmt::format("{} {} rank {}: ", timestamp(),
                                          plan_.steps.at(output->task.step).name, output->task.rank);
    const std::string_view lines = std::string_view(output->text).substr(0, output->text.size() - 1);
    os::append_to_file(path_ / "sb-bench.log", label + join(split(lines, '\n'), '\n' + label) + '\n');
    return;
  }
  if (const std::string event = describe_event(plan_, envelope); !event.empty()) {
    os::append_to_file(path_ / "sb-exec.log", fmt::format("{} {}\n", timestamp(), event));
  }
  keep_result(envelope.message);
}

void NodeFolder::keep_result(const Message& message) {
  if (const auto* started = std::get_if<Started>(&message)) {
    enter(started->task);
  } else if (const auto* info = std::get_if<SystemInfo>(&message)) {
    os::replace_file(path_ / "sys_info.json", info->text);
  } else if (const auto* excused = std::get_if<Excused>(&message)) {
    std::erase_if(unwritten_by_rank_[excused->task.rank], [&](const Result& result) {
      return result.task == excused->task && result.outcome != Outcome::Passed;
    });
  } else if (const auto* result = std::get_if<Result>(&message); result != nullptr &&
                                                                 result->outcome != Outcome::LeftOut &&
                                                                 result->task.purpose != Purpose::Search) {
    enter(result->task);
    unwritten_by_rank_[result->task.rank].push_back(*result);
  }
}

void NodeFolder::enter(const TaskId& task) {
  const std::string& entry = plan_.steps.at(task.step).entry;
  const bool repeats = task.purpose == Purpose::Repeat;
  if (std::exchange(repeating_, repeats) != repeats || entry != entry_) {
    flush();
    entry_ = entry;
  }
}

void NodeFolder::flush() {
  for (const auto& [rank, results] : std::exchange(unwritten_by_rank_, {})) {
    if (results.empty()) {
      continue;
    }
    const fs::path folder = path_ / "benchmarks" / entry_ / fmt::format("rank{}", rank);
    set_aside_results(folder);
    os::replace_file(folder / "results.json", results_json(plan_, results));
    for (const auto& [name, text] : {std::pair{"rawdata.log", raw_data_log(plan_, results)},
                                     {"monitor.jsonl", monitor_jsonl(results)}}) {
      if (!text.empty()) {
        os::replace_file(folder / name, text);
      }
    }
  }
}

}  // namespace sb
