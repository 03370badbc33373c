#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "run/cluster.hpp"
#include "run/mpirun.hpp"

namespace sb {

/// Asks silent hosts, each through an mpirun of its own, whether an agent can start there.
class Prober {
 public:
  struct Answer {
    int host = 0;
    /// Unset if it can.
    std::optional<std::string> trouble;
    /// The probe failed in a way that may be its own, as when its mpirun is killed.
    bool broke_off = false;
    /// No other probe was answered in its time either.
    bool all_were_silent = false;
  };

  Prober(std::span<const Host> hosts, const ClusterSettings& settings) : hosts_(hosts), settings_(settings) {}
  ~Prober();

  /// Does nothing if the host is being asked already, or too many others are.
  void ask(int host, Instant now);
  std::vector<Answer> collect(Instant now);

 private:
  struct Question {
    std::unique_ptr<Mpirun> mpirun;
    Instant asked;
  };

  std::optional<Answer> answer_to(int host, Question& question, Instant now);

  std::span<const Host> hosts_;
  const ClusterSettings& settings_;
  std::map<int, Question> open_;
  std::list<std::unique_ptr<Mpirun>> ending_;
  Instant last_success_;
};

}  // namespace sb
