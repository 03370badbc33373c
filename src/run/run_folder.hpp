#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/records.hpp"
#include "os/file_descriptor.hpp"
#include "run/journal.hpp"
#include "run/node_folder.hpp"
#include "run/schedule.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): the library's name.
}

namespace sb {

/// `outputs/YYYY-MM-DD_HH-MM-SS`, made anew: with a number behind it if another run has that second. If the
/// working directory cannot be written, it is in the folder for temporary files.
std::filesystem::path make_default_folder();

/// The run.json of a run that this sb can resume. Throws InputError.
RunRecord read_resumable_run(const std::filesystem::path& folder);

/// The output folder of `sb run`; docs/formats.md describes its files. It is locked while this lives.
class RunFolder {
 public:
  /// Moves any earlier run in the folder to previous-runs/. Secrets must be masked already.
  RunFolder(std::filesystem::path path, RunRecord run, std::string_view config_text);
  /// Takes up the run in the folder, and gives what it had finished.
  RunFolder(std::filesystem::path path, std::vector<Envelope>& finished);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path journal_path() const;
  const RunRecord& run() const { return run_; }
  std::span<const NodeRecord> nodes() const { return nodes_; }

  void record(const Envelope& envelope);
  /// Writes the summaries.
  void finish(RunState state);

 private:
  void open(std::span<const Envelope> finished);
  void remember(const Envelope& envelope);
  std::string pattern_text() const;

  std::filesystem::path path_;
  os::FileDescriptor lock_;
  RunRecord run_;
  std::optional<Journal> journal_;
  std::shared_ptr<spdlog::logger> log_;
  std::vector<NodeRecord> nodes_;
  std::vector<NodeFolder> node_folders_;
  /// By step.
  std::map<int, std::vector<Round>> pattern_rounds_;
};

}  // namespace sb
