#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/messages.hpp"

// What a run folder says about its run beside the figures; see docs/formats.md.
namespace sb {

enum class RunState { Running, Finished, Interrupted };

/// run.json.
struct RunRecord {
  int format_version = 0;
  std::string sb_version;
  RunState state = RunState::Running;
  /// Unix time.
  double started = 0;
  double ended = 0;
  Plan plan;
  /// For --resume: the words after `sb`, with secrets masked, and where they were given.
  std::vector<std::string> command;
  std::string directory;
  /// The plan is masked, so it cannot be run as it is.
  bool has_secrets = false;
};

/// A line of nodes.jsonl.
struct NodeRecord {
  std::string node;
  /// Unset for a host that was never reached.
  std::optional<Hardware> hardware;
  /// What befell the host as a whole.
  std::vector<Problem> problems;
  /// Every task planned for the host. Readings are left to the summary.
  std::vector<Result> results;
};

/// Makes the result a mere note, since another host caused its failure.
void excuse(Result& result, const std::string& reason);

/// Takes in a message of the journal. Readings keep their values and lose their evidence.
void add_to_record(NodeRecord& node, const Message& message);

}  // namespace sb
