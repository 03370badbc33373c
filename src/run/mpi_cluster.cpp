#include "run/mpi_cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/codec.hpp"
#include "core/error.hpp"
#include "core/frames.hpp"
#include "core/text.hpp"
#include "run/mpirun_command.hpp"

namespace sb {
namespace {

/// A bad host spoils the start of no more than these, and Open MPI starts this many at a time.
constexpr std::size_t hosts_per_link = 128;
constexpr int most_starting_links = 8;
constexpr int most_launches = 20;
constexpr int most_doubtful_probes = 2;
constexpr Seconds watch_interval{0.02};
/// Hosts that need a link wait this long for others whose probes are still out.
constexpr Seconds gathering_time{2};
constexpr Seconds parting_time{1.5};

}  // namespace

MpiCluster::MpiCluster(std::vector<Host> hosts, ClusterSettings settings)
    : hosts_(std::move(hosts)),
      settings_(std::move(settings)),
      peers_(hosts_.size(), Peer{Session(draw_life())}) {}

MpiCluster::~MpiCluster() {
  for (Peer& peer : peers_) {
    transmit(peer, farewell);
    if (peer.standing != Standing::Linked || !peer.heard_on_link()) {
      peer.standing = Standing::Gone;
    }
  }
  const auto is_there = [](const Peer& peer) { return peer.standing != Standing::Gone; };
  for (const Instant deadline = Clock::now() + parting_time;
       std::ranges::any_of(peers_, is_there) && Clock::now() < deadline;) {
    wait(watch_interval);
  }
  // An mpirun that ends by itself tidies up its files, and one that has lost a host never does end.
  std::vector<Link*> intact;
  for (Link& link : links_) {
    link.mpirun.close_input();
    if (link.relay_heard && !link.given_up && link.intact) {
      intact.push_back(&link);
    }
  }
  const auto runs = [](const Link* link) { return !link->mpirun.ended(); };
  for (const Instant deadline = Clock::now() + Seconds(0.3);
       std::ranges::any_of(intact, runs) && Clock::now() < deadline;) {
    wait(watch_interval);
  }
  for (Link& link : links_) {
    link.mpirun.stop();
  }
}

Seconds MpiCluster::doubt_after() const {
  return std::max(settings_.host_timeout / 4, 2.5 * heartbeat_interval);
}

Seconds MpiCluster::launch_time(std::size_t hosts) const {
  return doubt_after() + Seconds(0.25) * hosts;
}

Seconds MpiCluster::lease() const {
  return 5 * settings_.host_timeout + 3 * launch_time(std::min(hosts_.size(), hosts_per_link));
}

void MpiCluster::send(const Envelope& envelope) {
  Peer& peer = peers_.at(envelope.host);
  transmit(peer, peer.session.packet(encode(envelope.message)));
}

void MpiCluster::transmit(const Peer& peer, std::string_view packet) {
  if (peer.link != nullptr && peer.standing != Standing::Gone) {
    peer.link->mpirun.send(to_line({peer.position, packet}));
  }
}

std::vector<Envelope> MpiCluster::receive(Seconds timeout) {
  wait(links_.empty() ? Seconds(0) : timeout);
  if (now_ - last_watch_ > watch_interval) {
    last_watch_ = now_;
    watch();
  }
  return std::exchange(news_, {});
}

void MpiCluster::wait(Seconds timeout) {
  std::vector<pollfd> interests;
  for (const Link& link : links_) {
    link.mpirun.add_interests(interests);
  }
  os::wait_for_any(interests, timeout);
  const Instant before = std::exchange(now_, Clock::now());
  if (now_ - before > doubt_after()) {
    awake_since_ = now_;
  }
  for (Link& link : links_) {
    read(link);
  }
}

void MpiCluster::read(Link& link) {
  for (const std::string& line : link.mpirun.receive()) {
    const auto frame = parse_frame(line);
    if (!frame) {
      continue;
    }
    link.relay_heard = now_;
    if (frame->host >= 0 && frame->host < std::ssize(link.hosts)) {
      const int host = link.hosts[frame->host];
      if (peers_[host].link == &link && peers_[host].standing != Standing::Gone) {
        take(host, frame->message);
      }
    }
  }
}

void MpiCluster::take(int host, std::string_view packet) {
  Peer& peer = peers_[host];
  if (packet == farewell) {
    peer.standing = Standing::Gone;
    return;
  }
  const Seconds silence = now_ - peer.last_heard.value_or(now_);
  try {
    const Session::Arrival arrival = peer.session.accept(packet);
    if (arrival.stranger) {
      const bool lease_held = silence < lease() - doubt_after();
      lose(host,
           lease_held ? "it answers again, but its supervisor is gone: it rebooted, or the process was killed"
                      : "its supervisor ended itself, since sb was out of touch for too long",
           lease_held);
      return;
    }
    if (std::exchange(peer.silent_alone, false)) {
      news_.push_back({host, Problem{Severity::Note, fmt::format("was out of touch for {:.0f} s, and went on",
                                                                 silence.count())}});
    }
    if (arrival.message) {
      news_.push_back({host, decode<Message>(*arrival.message)});
    }
  } catch (const InputError& error) {
    lose(host, fmt::format("a message from it was garbled: {}", error.what()), false);
    return;
  }
  peer.last_heard = now_;
  peer.standing = Standing::Linked;
  peer.failed_launches = 0;
  peer.doubtful_probes = 0;
}

void MpiCluster::watch() {
  for (Link& link : links_) {
    watch_link(link);
  }
  const bool heartbeat_due = now_ - last_heartbeat_ > heartbeat_interval;
  last_heartbeat_ = heartbeat_due ? now_ : last_heartbeat_;
  for (int host = 0; host < std::ssize(peers_); ++host) {
    watch_host(host);
    if (heartbeat_due) {
      transmit(peers_[host], peers_[host].session.heartbeat());
    }
  }
  for (const Prober::Answer& answer : prober_.collect(now_)) {
    on_probe(answer);
  }
  launch_waiting_hosts();
}

void MpiCluster::watch_link(Link& link) {
  if (link.given_up || !link.relay_heard) {
    return;
  }
  if (link.mpirun.ended() || now_ - std::max(*link.relay_heard, awake_since_) > doubt_after()) {
    link.given_up = true;
    news_.push_back(
        {link.hosts.front(),
         Notice{fmt::format("{}; connecting to its hosts again while they work on",
                            link.mpirun.ended() ? "mpirun ended" : "the relaying rank fell silent")}});
  }
}

void MpiCluster::watch_host(int host) {
  Peer& peer = peers_[host];
  if (peer.standing == Standing::Linked) {
    const Link& link = *peer.link;
    const bool heard = peer.heard_on_link();
    const Seconds patience =
        heard ? doubt_after() : launch_time(link.hosts.size()) * (1 + peer.failed_launches);
    const Seconds silence = now_ - std::max(heard ? *peer.last_heard : link.started, awake_since_);
    if (link.mpirun.failed() || silence > patience) {
      peer.standing = Standing::Doubted;
      peer.due = now_;
    }
  }
  if (peer.standing == Standing::Doubted) {
    // The relay's last sign of life can be a heartbeat later than the host's.
    peer.silent_alone =
        peer.silent_alone ||
        (peer.heard_on_link() && peer.link->relay_heard > *peer.last_heard + 2 * heartbeat_interval);
    if (now_ >= peer.due) {
      prober_.ask(host, now_);
    }
  }
}

void MpiCluster::on_probe(const Prober::Answer& answer) {
  Peer& peer = peers_[answer.host];
  if (peer.standing != Standing::Doubted) {
    return;
  }
  // Such an answer may say more of this machine than of the host.
  const bool is_doubtful = answer.broke_off || (answer.all_were_silent && !peer.last_heard);
  if (!answer.trouble) {
    on_reachable(answer.host);
  } else if (is_doubtful && peer.doubtful_probes < most_doubtful_probes) {
    ++peer.doubtful_probes;
  } else if (!peer.last_heard) {
    lose(answer.host, *answer.trouble, false);
  } else if (now_ - std::max(*peer.last_heard, awake_since_) < settings_.host_timeout) {
    peer.due = now_ + heartbeat_interval;
  } else if (all_fell_silent_with(answer.host)) {
    lose(answer.host, "all hosts fell silent at once, so this machine may be cut off: " + *answer.trouble,
         false);
  } else {
    lose(answer.host, "it fell silent, and " + *answer.trouble, true);
  }
}

void MpiCluster::on_reachable(int host) {
  Peer& peer = peers_[host];
  const Link& link = *peer.link;
  if (!peer.heard_on_link()) {
    ++peer.failed_launches;
    peer.failed_size = link.hosts.size();
  }
  const bool mpi_works = link.relay_heard && !link.given_up;
  // A host can fall silent just as another takes their mpirun down, and then shows only by staying away.
  const auto is_heard = [&](const Peer& other) { return other.last_heard > link.started; };
  const bool stays_away_alone =
      peer.last_heard && peer.failed_launches > 1 && std::ranges::any_of(peers_, is_heard);
  if (peer.failed_launches > 0 && mpi_works && (peer.silent_alone || stays_away_alone)) {
    lose(host, "it fell silent, and though it can be reached, its supervisor does not answer", true);
  } else if ((peer.failed_launches > 1 && peer.failed_size == 1) || peer.launches >= most_launches) {
    lose(host,
         fmt::format("it can be reached, but MPI does not get through to it; give it this machine's release "
                     "of Open MPI, or try --control-network. {}",
                     link.mpirun.complaint()),
         false);
  } else {
    peer.standing = Standing::NeedsLink;
    peer.due = now_;
  }
}

bool MpiCluster::all_fell_silent_with(int host) const {
  std::optional<Instant> latest_other;
  for (const Peer& other : peers_) {
    if (&other != &peers_[host]) {
      latest_other = std::max(latest_other, other.last_heard);
    }
  }
  return latest_other && std::chrono::abs(*latest_other - *peers_[host].last_heard) < doubt_after();
}

void MpiCluster::launch_waiting_hosts() {
  // After two failed starts that no probe explains, hosts start in ever smaller sets.
  std::map<std::size_t, std::vector<int>> by_link_size;
  Instant first_due = now_;
  bool probes_out = false;
  for (int host = 0; host < std::ssize(peers_); ++host) {
    const Peer& peer = peers_[host];
    probes_out = probes_out || peer.standing == Standing::Doubted;
    if (peer.standing == Standing::NeedsLink) {
      by_link_size[peer.failed_launches < 2 ? hosts_per_link
                                            : std::max<std::size_t>(1, peer.failed_size / 16)]
          .push_back(host);
      first_due = std::min(first_due, peer.due);
    }
  }
  if (probes_out && now_ - first_due < gathering_time) {
    return;
  }
  auto starting = std::ranges::count_if(
      links_, [](const Link& link) { return !link.relay_heard && !link.given_up && !link.mpirun.failed(); });
  for (const auto& [size, waiting] : by_link_size) {
    for (std::span rest(waiting); !rest.empty() && starting < most_starting_links; ++starting) {
      const std::span chosen = rest.first(std::min(size, rest.size()));
      launch({chosen.begin(), chosen.end()});
      rest = rest.subspan(chosen.size());
    }
  }
}

void MpiCluster::launch(std::vector<int> chosen) {
  os::Command command = launch_command(hosts_, chosen, settings_, lease());
  Link& link = links_.emplace_back(std::move(command), std::move(chosen));
  for (int position = 0; position < std::ssize(link.hosts); ++position) {
    Peer& peer = peers_[link.hosts[position]];
    leave_link(peer);
    peer.link = &link;
    peer.position = position;
    peer.standing = Standing::Linked;
    ++peer.launches;
    for (const std::string& packet : peer.session.replay()) {
      transmit(peer, packet);
    }
  }
}

void MpiCluster::leave_link(Peer& peer) {
  Link* const link = std::exchange(peer.link, nullptr);
  if (link == nullptr) {
    return;
  }
  link->intact = false;
  // MPI starts on all of its hosts or on none.
  if (!link->relay_heard) {
    link->given_up = true;
    link->mpirun.stop();
  }
}

void MpiCluster::lose(int host, std::string_view reason, bool to_blame) {
  Peer& peer = peers_[host];
  transmit(peer, farewell);
  leave_link(peer);
  peer.standing = Standing::Gone;
  news_.push_back({host, Lost{std::string(trim(reason)), to_blame}});
}

std::unique_ptr<Cluster> connect_mpi(std::vector<Host> hosts, ClusterSettings settings) {
  return std::make_unique<MpiCluster>(std::move(hosts), std::move(settings));
}

}  // namespace sb
