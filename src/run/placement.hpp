#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/messages.hpp"
#include "run/fabric.hpp"

// How a step, which names no hardware, becomes tasks on real hosts.
namespace sb {

struct Site {
  /// Its position in the plan.
  int number = 0;
  const std::string& host;
  const std::string& address;
  const Hello& hello;
};

/// The files that the plan's topo-aware patterns name, by path.
struct Fabrics {
  std::map<std::string, Fabric> dumps;
  std::map<std::string, GuidOwners> owners;
};

/// Reads them, and refuses a pattern that would never end on this many hosts. Throws InputError.
Fabrics prepare_patterns(const Plan& plan);

/// The rounds of a step across these hosts, which are numbered by name as in SuperBench.
std::vector<Round> planned_rounds(const Step& step, std::span<const Site> sites, const Fabrics& fabrics);

/// What does the step's work, where its name suggests a framework; else empty.
std::string engine_of(const Step& step);

/// How many ranks the step has on a host. One that cannot run there still has a rank to say so.
int rank_count(const Step& step, const Hardware& hardware);

/// The result, less its task, of a step that cannot run on this hardware.
std::optional<Result> refusal(const Step& step, const Hardware& hardware);

/// The tasks of each of `sites`, which form one group. `id` gives the step and the round.
std::vector<std::vector<Task>> place(const Step& step, TaskId id, std::span<const Site> sites,
                                     std::optional<int> pattern_group, bool is_remnant);

}  // namespace sb
