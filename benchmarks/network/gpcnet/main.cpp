// sb-gpcnet: the MPI program behind the two gpcnet benchmarks. tests.hpp says what it prints.
// Usage: sb-gpcnet alone|load RANKS_PER_HOST TARGET_ERROR TIME_CAP DURATION

#include <fmt/core.h>

#include <cstdio>
#include <utility>

#include "benchmarks/network/gpcnet/exchange.hpp"
#include "benchmarks/network/traffic/end.hpp"
#include "benchmarks/network/traffic/estimate_text.hpp"
#include "core/latency_histogram.hpp"
#include "core/text.hpp"

namespace sb::gpcnet {
namespace {

void say(std::string_view word, const std::string& rest = {}) {
  fmt::print("{} {}\n", word, rest);
  std::fflush(stdout);
}

bool on_any(MPI_Comm ranks, bool condition) {
  MPI_Allreduce(MPI_IN_PLACE, &condition, 1, MPI_C_BOOL, MPI_LOR, ranks);
  return condition;
}

MPI_Comm split_off(MPI_Comm ranks, int colour) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(ranks, colour, rank_in(ranks), &part);
  return part;
}

/// This rank's share of the job.
class Player {
 public:
  /// Ranks of one `team` do the same work. Traffic stays within a slice of it: one local rank of each host.
  Player(int team, int local_rank, const Sampling& sampling)
      : team_(split_off(MPI_COMM_WORLD, team)),
        slice_(split_off(team_, local_rank)),
        local_rank_(local_rank),
        sampling_(sampling) {}

  bool saw_wrong_data() const { return saw_wrong_data_; }

  void measure(const Test& test, bool under_load) {
    Exchange exchange(test, slice_);
    Sampler sampler(sampling_);
    LatencyHistogram histogram;
    std::vector<Seconds> times;
    // Each sample is another ring, and each slice has rings of its own.
    for (std::uint64_t ring = std::uint64_t{1000} * local_rank_; sampler.next_iterations() > 0; ++ring) {
      times.resize(sampler.next_iterations());
      exchange.prepare(ring);
      const Seconds mean_time = time_steps(exchange, times);
      check(exchange, test);
      if (!sampler.warming_up()) {
        std::ranges::for_each(times, [&](Seconds time) { histogram.add(std::llround(time.count() * 1e9)); });
      }
      sampler.record({std::ssize(times), mean_time});
      show_progress();
    }
    MPI_Allreduce(MPI_IN_PLACE, histogram.counts().data(), static_cast<int>(histogram.counts().size()),
                  MPI_INT64_T, MPI_SUM, team_);
    if (!on_any(team_, saw_wrong_data_) && rank_in(team_) == 0) {
      say(figure_word, fmt::format("{} {:d} {} {}", test.name, under_load, histogram.percentile(99) * 1e-9,
                                   network::to_text(sampler.estimate())));
    }
  }

  /// Enters one barrier once the load is on, and loads the network until all have entered the next.
  void congest(const Test& test) {
    Exchange exchange(test, slice_);
    exchange.prepare(0);
    const int steps = std::max(1, 512 / size_of(slice_));
    for (int barrier = 0; barrier < 2; ++barrier) {
      exchange.step();
      MPI_Request everyone = MPI_REQUEST_NULL;
      MPI_Ibarrier(MPI_COMM_WORLD, &everyone);
      // The slice must stop together. It agrees on that while it sends, so that the load has no gaps.
      for (int passed = 0; passed == 0;) {
        MPI_Test(&everyone, &passed, MPI_STATUS_IGNORE);
        MPI_Request agreement = MPI_REQUEST_NULL;
        MPI_Iallreduce(MPI_IN_PLACE, &passed, 1, MPI_INT, MPI_MIN, slice_, &agreement);
        for (int step = 0; step < steps; ++step) {
          exchange.step();
        }
        MPI_Wait(&agreement, MPI_STATUS_IGNORE);
      }
    }
    check(exchange, test);
  }

 private:
  /// Gives the mean over the team of the time for all steps, so that all its ranks stop together.
  Seconds time_steps(Exchange& exchange, std::span<Seconds> times) const {
    MPI_Barrier(team_);
    // New neighbours have to connect first.
    for (std::size_t i = 0; i <= times.size() / 8; ++i) {
      exchange.step();
    }
    const Instant start = Clock::now();
    Instant latest = start;
    for (Seconds& time : times) {
      exchange.step();
      const Instant now = Clock::now();
      time = now - std::exchange(latest, now);
    }
    // Sums of whole numbers come out the same on every rank.
    auto nanoseconds = static_cast<std::int64_t>((latest - start).count() * 1e9);
    MPI_Allreduce(MPI_IN_PLACE, &nanoseconds, 1, MPI_INT64_T, MPI_SUM, team_);
    return Seconds(nanoseconds / 1e9 / size_of(team_));
  }

  void check(Exchange& exchange, const Test& test) {
    try {
      exchange.check();
    } catch (const network::WrongData& error) {
      if (!std::exchange(saw_wrong_data_, true)) {
        say(wrong_word, fmt::format("{} in {}: {}", rank_in(MPI_COMM_WORLD), test.name, error.what()));
      }
    }
  }

  void show_progress() {
    if (rank_in(team_) == 0 && Clock::now() - last_progress_ > Seconds(0.25)) {
      last_progress_ = Clock::now();
      say(progress_word);
    }
  }

  MPI_Comm team_;
  MPI_Comm slice_;
  int local_rank_;
  Sampling sampling_;
  bool saw_wrong_data_ = false;
  Instant last_progress_;
};

/// A congestor's index, or their number for a host that runs the tests. Like a scheduler's, the choice
/// ignores how the hosts are wired; unlike it, it is the same in every run.
int team_of(int host, int hosts) {
  const int place = shuffled(hosts, 0)[host];
  const auto teams = static_cast<int>(congestors.size());
  return place < hosts * 4 / 5 ? place % teams : teams;
}

/// Each team enters two barriers that do not block: before the load, and after.
void meet_everyone() {
  MPI_Request everyone = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &everyone);
  MPI_Wait(&everyone, MPI_STATUS_IGNORE);
}

void play_under_load(Player& player, int team) {
  const auto measure_all = [&](bool under_load) {
    for (const Test& test : network_tests) {
      if (!test.impact_name.empty()) {
        player.measure(test, under_load);
      }
    }
  };
  if (team < std::ssize(congestors)) {
    MPI_Barrier(MPI_COMM_WORLD);
    player.congest(congestors.at(team));
  } else {
    measure_all(false);
    MPI_Barrier(MPI_COMM_WORLD);
    meet_everyone();
    measure_all(true);
    meet_everyone();
  }
}

void play(std::span<char*> words) {
  const bool under_load = std::string_view(words[1]) == "load";
  const auto ranks_per_host = static_cast<int>(parse_integer(words[2]));
  // The 99th percentile needs more samples than the mean does.
  Sampling sampling{.target_error = parse_real(words[3]),
                    .minimum_time = Seconds(0.25),
                    .time_cap = Seconds(parse_real(words[4]))};
  if (const Seconds duration(parse_real(words[5])); duration > Seconds(0)) {
    sampling.duration = duration;
  }

  const int rank = rank_in(MPI_COMM_WORLD);
  const int team = under_load ? team_of(rank / ranks_per_host, size_of(MPI_COMM_WORLD) / ranks_per_host) : 0;
  Player player(team, rank % ranks_per_host, sampling);
  if (under_load) {
    play_under_load(player, team);
  } else {
    for (const Test& test : network_tests) {
      player.measure(test, false);
    }
  }
  if (!on_any(MPI_COMM_WORLD, player.saw_wrong_data()) && rank == 0) {
    say(done_word);
  }
}

}  // namespace
}  // namespace sb::gpcnet

int main(int count, char** words) {
  if (count != 6) {
    std::fputs("sb-gpcnet is started by sb.\n", stderr);
    return 2;
  }
  MPI_Init(&count, &words);
  sb::gpcnet::play({words, static_cast<std::size_t>(count)});
  MPI_Finalize();
}
