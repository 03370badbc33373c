#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "core/messages.hpp"
#include "core/records.hpp"
#include "os/file_descriptor.hpp"
#include "run/node_folder.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): the library's name.
}

namespace sb {

/// `outputs/YYYY-MM-DD_HH-MM-SS`, made anew: with a number behind it if another run has that second.
std::filesystem::path make_default_folder();

/// The output folder of `sb run`; docs/formats.md describes its files.
class RunFolder {
 public:
  /// Locks the folder, and moves any earlier run in it to previous-runs/. Secrets must be masked already.
  RunFolder(std::filesystem::path path, Plan plan, std::string_view config_text);

  void record(const Envelope& envelope);
  /// Writes the summaries.
  void finish(RunState state);

 private:
  std::filesystem::path path_;
  os::FileDescriptor lock_;
  RunRecord run_;
  os::FileDescriptor journal_;
  Instant last_sync_ = Clock::now();
  std::shared_ptr<spdlog::logger> log_;
  std::vector<NodeRecord> nodes_;
  std::vector<NodeFolder> node_folders_;
};

}  // namespace sb
