#include "run/run_folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "core/codec.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/files.hpp"
#include "run/progress.hpp"
#include "run/results_json.hpp"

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
  return make_unused_folder("outputs");
}

RunFolder::RunFolder(fs::path path, Plan plan, std::string_view config_text)
    : path_(std::move(path)),
      lock_(lock_folder(path_)),
      run_{.format_version = format_version,
           .sb_version = std::string(version()),
           .started = unix_time(),
           .plan = std::move(plan)} {
  set_earlier_run_aside(path_);
  os::replace_file(path_ / "run.json", encode(run_, 2) + '\n');
  os::replace_file(path_ / "sb.config.yaml", config_text);
  journal_ = os::open_for_append(path_ / journal_name);
  log_ = std::make_shared<spdlog::logger>(
      "sb", std::make_shared<spdlog::sinks::basic_file_sink_st>(path_ / "sb-run.log"));
  log_->set_pattern("[%Y-%m-%d %H:%M:%S.%e] %v");
  log_->flush_on(spdlog::level::info);
  log_->info("sb {}: {} on {}", version(), counted(run_.plan.steps.size(), "step"),
             counted(run_.plan.hosts.size(), "host"));
  for (const std::string& host : run_.plan.hosts) {
    nodes_.push_back({.node = host});
    node_folders_.emplace_back(run_.plan, path_ / "nodes" / host);
  }
}

void RunFolder::record(const Envelope& envelope) {
  const Message& message = envelope.message;
  if (!std::holds_alternative<Output>(message)) {
    os::write_all(journal_, encode(envelope) + '\n', path_ / journal_name);
    log_->info(describe_event(run_.plan, envelope));
  }
  // The journal outlives this process without it; the sync is against this machine's crash.
  if (Clock::now() - last_sync_ > Seconds(1)) {
    fdatasync(journal_.get());
    last_sync_ = Clock::now();
  }
  node_folders_.at(envelope.host).record(envelope);
  add_to_record(nodes_[envelope.host], message);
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
    }
    records += encode(node) + '\n';
  }
  os::replace_file(path_ / "results-summary.jsonl", summaries);
  os::replace_file(path_ / "nodes.jsonl", records);
  run_.state = state;
  run_.ended = unix_time();
  os::replace_file(path_ / "run.json", encode(run_, 2) + '\n');
  log_->info(state == RunState::Finished ? "finished" : "interrupted");
}

}  // namespace sb
