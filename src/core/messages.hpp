#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/launch.hpp"
#include "core/task.hpp"

// Everything that sb, agents and workers say to one another. The journal keeps some of the same messages.
namespace sb {

// From sb to a host.

/// Asks for a Hello.
struct Probe {
  /// At the end of a run, the readings from its start.
  std::optional<Health> earlier;
  bool system_info = false;
};

/// A host's share of one step. The next one comes when each task has its Result.
struct Assignment {
  std::vector<Task> tasks;
};

/// Every rank of the task's group has arrived; these are the non-empty payloads, by group rank.
struct Gathered {
  TaskId task;
  std::map<int, std::string> payloads;
};

/// Ends what is left of the current assignment.
struct Cancel {
  Outcome outcome = Outcome::Interrupted;
  int return_code = return_code::interrupted;
  std::string reason;
};

// From a host to sb. A task ends with its Result.

struct Hello {
  std::string version;
  Hardware hardware;
  /// The system image GUIDs of its InfiniBand adapters, as 16 hex digits each.
  std::vector<std::string> adapter_guids;
  /// The text of sys_info.json, if it was asked for.
  std::string system_info;
};

struct Started {
  TaskId task;
};

/// Lines that a task printed.
struct Output {
  TaskId task;
  std::string text;
};

/// A rank waits for the rest of its group.
struct Arrived {
  TaskId task;
  std::string payload;
};

/// The host will say no more.
struct Lost {
  std::string reason;
  /// False when the fault lies elsewhere, as when mpirun itself has ended.
  bool host_to_blame = true;
};

/// A sign of life: from an agent, or from a worker that is ready or has made progress.
struct Heartbeat {};

// Between a host and its workers, which send each Gpu, Reading and Problem as soon as they have it.

/// Where a worker finds its supervisor, apart from whatever libraries print.
inline constexpr int supervisor_descriptor = 3;

struct Job {
  Task task;
  Binding binding;
  Variables variables;
};

struct Done {
  Outcome outcome = Outcome::Passed;
  int return_code = return_code::success;
};

// From sb to its own journal and logs. A Problem there is one of the host as a whole.

/// News of the run itself, such as a lost relay. It counts against no host.
struct Notice {
  std::string text;
};

/// A task's failure turned out to be another host's doing.
struct Excused {
  TaskId task;
  std::string reason;
};

enum class TrialOutcome {
  Passed,
  Failed,   ///< It is not known which of its hosts is at fault.
  Spoiled,  ///< By a host that was lost or has been named.
  NotRun,
};

/// How one group fared in one round of a step across hosts.
struct Trial {
  int step = 0;
  int round = 0;
  Purpose purpose = Purpose::Planned;
  /// Which of its round's groups it was.
  int group = 0;
  /// By their position in the plan, in the order of their ranks.
  std::vector<int> hosts;
  TrialOutcome outcome = TrialOutcome::Passed;
  /// The hosts that spoiled it, reported its failure, or could not run it.
  std::vector<int> blamed;
  /// The reading by which groups are compared.
  std::string metric;
  std::optional<double> figure;
};

/// A step across hosts is over, with its search for culprits.
struct StepEnded {
  int step = 0;
};

struct SystemInfo {
  std::string text;
};

using Message = std::variant<Probe, Assignment, Gathered, Cancel, Hello, Started, Output, Arrived, Lost,
                             Heartbeat, Result, Job, Gpu, Reading, Problem, Done, Notice, Excused, Trial,
                             StepEnded, MonitorSample, SystemInfo>;

/// A message to or from the host at this position in the plan.
struct Envelope {
  int host = 0;
  Message message;
};

/// Builds a visitor for std::visit from lambdas.
template <class... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

}  // namespace sb
