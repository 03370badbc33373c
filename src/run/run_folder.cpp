#include "run/run_folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "config/entry.hpp"
#include "config/hosts.hpp"
#include "core/codec.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/files.hpp"
#include "run/names.hpp"
#include "run/progress.hpp"
#include "run/results_json.hpp"
#include "run/resume.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

constexpr const char* journal_name = "journal.jsonl";

fs::path make_unused_folder(const fs::path& parent) {
  const std::string time = fmt::format("{:%Y-%m-%d_%H-%M-%S}", fmt::localtime(std::time(nullptr)));
  fs::create_directories(parent);
  fs::path folder = parent / time;
  for (int number = 2; !fs::create_directory(folder); ++number) {
    folder = parent / fmt::format("{}_{}", time, number);
  }
  return folder;
}

os::FileDescriptor lock_folder(const fs::path& folder) {
  os::FileDescriptor lock = os::open_for_append(folder / ".lock");
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError({folder.string()}, "another sb run is writing here; give this one another --output-dir");
  }
  return lock;
}

/// Moves what sb or SuperBench wrote, and nothing else: the folder may be a user's own.
void set_earlier_run_aside(const fs::path& folder) {
  static const auto own_names = std::to_array<std::string>(
      {"run.json", journal_name, "nodes.jsonl", "nodes", "sb-run.log", "sb.config.yaml", "mpi_pattern.txt"});
  std::vector<fs::path> earlier;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (contains(own_names, path.filename().string()) || path.stem() == "results-summary" ||
        path.stem() == "diagnosis_summary") {
      earlier.push_back(path);
    }
  }
  if (!earlier.empty()) {
    const fs::path archive = make_unused_folder(folder / "previous-runs");
    for (const fs::path& path : earlier) {
      fs::rename(path, archive / path.filename());
    }
  }
}

}  // namespace

fs::path make_default_folder() {
  try {
    return make_unused_folder("outputs");
  } catch (const fs::filesystem_error&) {
    std::string folder = fs::temp_directory_path() / "sb-outputs-XXXXXX";
    os::checked(mkdtemp(folder.data()) == nullptr ? -1 : 0,
                "cannot make a folder for results; give --output-dir");
    return folder;
  }
}

RunRecord read_resumable_run(const fs::path& folder) {
  constexpr std::size_t size_limit = 256 << 20;
  const Location file{folder / "run.json"};
  const std::string text = os::read_file(file.file, size_limit);
  RunRecord run = located(file, "corrupt", [&] { return decode<RunRecord>(text); });
  if (run.sb_version != version()) {
    throw InputError(file, fmt::format("was begun by sb {}, and this is {}", run.sb_version, version()));
  }
  // They name the folders that are written anew.
  located(file, "corrupt", [&] { std::ranges::for_each(run.plan.hosts, check_host_name); });
  return run;
}

RunFolder::RunFolder(fs::path path, RunRecord run, std::string_view config_text)
    : path_(std::move(path)), lock_(lock_folder(path_)), run_(std::move(run)) {
  run_.format_version = format_version;
  run_.sb_version = version();
  run_.started = unix_time();
  set_earlier_run_aside(path_);
  os::replace_file(path_ / "sb.config.yaml", config_text);
  open({});
}

RunFolder::RunFolder(fs::path path, std::vector<Envelope>& finished)
    : path_(std::move(path)), lock_(lock_folder(path_)), run_(read_resumable_run(path_)) {
  run_.state = RunState::Running;
  finished = finished_work(run_.plan, read_journal(journal_path(), run_.plan));
  open(finished);
}

fs::path RunFolder::journal_path() const {
  return path_ / journal_name;
}

void RunFolder::open(std::span<const Envelope> finished) {
  journal_.emplace(journal_path(), finished);
  os::replace_file(path_ / "run.json", encode(run_, 2) + '\n');
  log_ = std::make_shared<spdlog::logger>(
      "sb", std::make_shared<spdlog::sinks::basic_file_sink_st>(path_ / "sb-run.log"));
  log_->set_pattern("[%Y-%m-%d %H:%M:%S.%e] %v");
  log_->flush_on(spdlog::level::info);
  // A full disk is reported by the next write that matters.
  log_->set_error_handler([](const std::string& /*cause*/) {});
  log_->info("sb {}: {} on {}{}", version(), counted(run_.plan.steps.size(), "step"),
             counted(run_.plan.hosts.size(), "host"), finished.empty() ? "" : ", resumed");
  for (const std::string& host : run_.plan.hosts) {
    nodes_.push_back({.node = host});
    // The journal has all that these files held.
    fs::remove_all(node_folders_.emplace_back(run_.plan, path_ / "nodes" / host).path() / "benchmarks");
  }
  for (const Envelope& envelope : finished) {
    node_folders_[envelope.host].keep_result(envelope.message);
    remember(envelope);
  }
}

void RunFolder::record(const Envelope& envelope) {
  if (!std::holds_alternative<Output>(envelope.message)) {
    journal_->append(envelope);
  }
  if (const std::string event = describe_event(run_.plan, envelope); !event.empty()) {
    log_->info(event);
  }
  node_folders_.at(envelope.host).record(envelope);
  remember(envelope);
}

void RunFolder::remember(const Envelope& envelope) {
  add_to_record(nodes_[envelope.host], envelope.message);
  const auto* trial = std::get_if<Trial>(&envelope.message);
  if (trial != nullptr && trial->purpose == Purpose::Planned && run_.plan.steps[trial->step].pattern) {
    std::vector<Round>& rounds = pattern_rounds_[trial->step];
    rounds.resize(std::max<std::size_t>(rounds.size(), trial->round + 1));
    Round& groups = rounds[trial->round];
    groups.resize(std::max<std::size_t>(groups.size(), trial->group + 1));
    groups[trial->group] = trial->hosts;
  }
}

/// A group or round that did not run keeps its place, since metric names count them.
std::string RunFolder::pattern_text() const {
  std::string text;
  for (const auto& [number, rounds] : pattern_rounds_) {
    const Step& step = run_.plan.steps[number];
    text += fmt::format("benchmark_name: {} pattern_type: {}\n", step.name,
                        pattern_names.at(static_cast<std::size_t>(step.pattern->type)));
    for (const Round& round : rounds) {
      std::vector<std::string> groups;
      for (const HostGroup& group : round) {
        groups.push_back(join(names_of(run_.plan, group), ","));
      }
      text += (groups.empty() ? ";" : join(groups, ";")) + '\n';
    }
    text += '\n';
  }
  return text;
}

void RunFolder::finish(RunState state) {
  std::string summaries;
  std::string records;
  for (std::size_t host = 0; host < nodes_.size(); ++host) {
    NodeRecord& node = nodes_[host];
    std::ranges::sort(node.results, {}, &Result::task);
    const Summary summary = summarize(run_.plan, node.results);
    node_folders_[host].flush();
    os::replace_file(node_folders_[host].path() / "results-summary.json", summary_json(summary));
    summaries += summary_json(summary, node.node);
    for (Result& result : node.results) {
      result.readings = {};
      result.monitor = {};
    }
    records += encode(node) + '\n';
  }
  os::replace_file(path_ / "results-summary.jsonl", summaries);
  os::replace_file(path_ / "nodes.jsonl", records);
  if (!pattern_rounds_.empty()) {
    os::replace_file(path_ / "mpi_pattern.txt", pattern_text());
  }
  run_.state = state;
  run_.ended = unix_time();
  os::replace_file(path_ / "run.json", encode(run_, 2) + '\n');
  log_->info(state == RunState::Finished ? "finished" : "interrupted");
}

}  // namespace sb
