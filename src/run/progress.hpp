#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/messages.hpp"

namespace sb {

/// One line for what a recorded message tells; empty if there is nothing to say.
std::string describe_event(const Plan& plan, const Envelope& envelope);

/// Shows the run on standard error: a line for each step and each mishap, and on a terminal a live bar.
class Progress {
 public:
  explicit Progress(const Plan& plan);
  ~Progress();

  void note(const Envelope& envelope);
  void refresh();

 private:
  void print(const std::string& line);
  void erase_bar();

  const Plan& plan_;
  bool live_;
  Instant started_ = Clock::now();
  Instant last_drawn_;
  bool bar_shown_ = false;
  int steps_announced_ = 0;
  std::set<std::pair<int, Purpose>> follow_ups_;
  /// The latest step that each host has begun.
  std::vector<int> step_of_;
  /// Tasks under way, each with its host.
  std::set<std::pair<TaskId, int>> running_;
};

}  // namespace sb
