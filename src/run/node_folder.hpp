#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/messages.hpp"

namespace sb {

/// Writes one host's logs and per-rank results. It keeps no file open, since there may be thousands of hosts.
class NodeFolder {
 public:
  NodeFolder(const Plan& plan, std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  void record(const Envelope& envelope);
  /// The same without the logs.
  void keep_result(const Message& message);
  /// Writes the results of the latest entry. Those of earlier ones were written when the next began.
  void flush();

 private:
  void enter(const TaskId& task);

  const Plan& plan_;
  std::filesystem::path path_;
  std::string entry_;
  bool repeating_ = false;
  std::map<int, std::vector<Result>> unwritten_by_rank_;
};

}  // namespace sb
