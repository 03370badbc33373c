#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "core/session.hpp"
#include "run/cluster.hpp"
#include "run/mpirun.hpp"
#include "run/prober.hpp"

namespace sb {

/// Keeps each host connected through some mpirun. Open MPI reports no loss, so only silence counts: a silent
/// host is probed on its own, and then either connected again or given up. docs/cluster.md has the timings.
class MpiCluster final : public Cluster {
 public:
  MpiCluster(std::vector<Host> hosts, ClusterSettings settings);
  ~MpiCluster() override;

  void send(const Envelope& envelope) override;
  std::vector<Envelope> receive(Seconds timeout) override;

 private:
  /// One mpirun with its relay. One that has worked is kept to the end, since supervisors may live under it.
  struct Link {
    Link(os::Command command, std::vector<int> members)
        : mpirun(std::move(command)), hosts(std::move(members)) {}

    Mpirun mpirun;
    std::vector<int> hosts;
    Instant started = Clock::now();
    /// Unset until MPI has started on all its hosts.
    std::optional<Instant> relay_heard;
    bool given_up = false;
    /// It still has all its hosts.
    bool intact = true;
  };

  enum class Standing { Linked, Doubted, NeedsLink, Gone };

  struct Peer {
    Session session;
    Standing standing = Standing::NeedsLink;
    /// When it came to need a link, or when it is next to be probed.
    Instant due;
    Link* link = nullptr;
    int position = 0;
    std::optional<Instant> last_heard;
    /// It fell silent while its relay went on.
    bool silent_alone = false;
    int doubtful_probes = 0;
    int launches = 0;
    /// In a row, and the size of the last.
    int failed_launches = 0;
    std::size_t failed_size = 0;

    bool heard_on_link() const { return link != nullptr && last_heard > link->started; }
  };

  void wait(Seconds timeout);
  void read(Link& link);
  void take(int host, std::string_view packet);
  static void transmit(const Peer& peer, std::string_view packet);

  void watch();
  void watch_link(Link& link);
  void watch_host(int host);
  void on_probe(const Prober::Answer& answer);
  void on_reachable(int host);
  void launch_waiting_hosts();
  void launch(std::vector<int> chosen);
  static void leave_link(Peer& peer);
  void lose(int host, std::string_view reason, bool to_blame);
  bool all_fell_silent_with(int host) const;

  Seconds doubt_after() const;
  Seconds launch_time(std::size_t hosts) const;
  Seconds lease() const;

  std::vector<Host> hosts_;
  ClusterSettings settings_;
  std::vector<Peer> peers_;
  std::list<Link> links_;
  Prober prober_{hosts_, settings_};
  std::vector<Envelope> news_;
  Instant now_ = Clock::now();
  Instant last_watch_;
  Instant last_heartbeat_ = now_;
  /// Silence counts from here at the earliest: before it, this process itself stood still.
  Instant awake_since_ = now_;
};

}  // namespace sb
