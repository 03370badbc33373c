#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/messages.hpp"
#include "run/rendezvous.hpp"

namespace sb {

/// Whether a rank also fails for its partners' faults. A user's own check speaks for its own host.
bool fails_with_partners(const Descriptor& benchmark);

/// The ranks that work together in one round. One rank's failure brings down the others, so the team works
/// out from all their endings who is to blame.
class Team {
 public:
  /// `trial` gives the step, the round, the purpose and the hosts.
  Team(const Descriptor& benchmark, Trial trial, std::vector<Rendezvous::Member> members);

  Rendezvous& rendezvous() { return rendezvous_; }
  /// From now on a rank that loses its partners has only been stopped a little later than they were.
  void note_cancel(const Cancel& cancel) { cancel_ = cancel; }
  void note_loss(int host) { lost_.insert(host); }
  /// A member was out of touch with sb for a while, and so missed its turns.
  void note_outage() { had_outage_ = true; }
  /// Takes a rank's result, and corrects what the rank could not know.
  void settle(int host, Result& result);

  bool has_failed() const { return !failures_.empty(); }
  bool finished() const { return unsettled_ == 0; }
  /// Unset if it was interrupted.
  std::optional<Trial> trial() const;
  /// The failures that only followed from those of the trial's blamed hosts.
  std::vector<std::pair<int, TaskId>> victims(const Trial& trial) const;

 private:
  struct Ending {
    int host = 0;
    TaskId task;
    Outcome outcome = Outcome::Passed;
    int return_code = return_code::success;
  };

  void note_hang(int host, Result& result);
  void note_figure(const Reading& reading);
  template <class Test>
  std::vector<int> hosts_where(Test test) const;

  const Descriptor& benchmark_;
  Trial trial_;
  Rendezvous rendezvous_;
  std::size_t unsettled_;
  std::vector<Ending> failures_;
  std::set<int> lost_;
  bool had_outage_ = false;
  std::optional<Cancel> cancel_;
  /// The ranks that others waited for when the first one ran out of time.
  std::optional<std::set<std::pair<int, TaskId>>> absent_;
  std::string absent_names_;
  const Metric* compared_ = nullptr;
};

}  // namespace sb
