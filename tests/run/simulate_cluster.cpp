// simulate_cluster HOSTS FOLDER
//
// Drives the real coordinator, review and output folder with simulated hosts, for the scoreboard.
// Each host has 8 ranks in each of 4 steps of its own, and then runs in pairs. One host in 1000 is lost, one
// in 1000 has a slow NIC, and the exit status says whether exactly those were blamed.

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <deque>

#include "core/codec.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "diagnose/diagnosis.hpp"
#include "run/execute.hpp"
#include "run/review.hpp"
#include "run/run_folder.hpp"
#include "tests/run/simulation.hpp"

namespace sb::test {
namespace {

constexpr int fault_spacing = 1000;

bool is_lost(int host) {
  return host % fault_spacing == 7;
}

bool is_slow(int host) {
  return host % fault_spacing == 11;
}

/// Messages go through the codec both ways, as they do with real hosts.
class SimulatedCluster final : public Cluster {
 public:
  void send(const Envelope& envelope) override {
    const int host = envelope.host;
    const auto message = decode<Message>(encode(envelope.message));
    if (std::holds_alternative<Probe>(message)) {
      answer(host, Hello{std::string(version())});
    } else if (const auto* assignment = std::get_if<Assignment>(&message)) {
      std::ranges::for_each(assignment->tasks, [&](const Task& task) { work(host, task); });
    }
  }

  std::vector<Envelope> receive(Seconds /*timeout*/) override {
    most_files_ =
        std::max(most_files_, std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
    std::vector<Envelope> envelopes;
    for (; !answers_.empty() && envelopes.size() < 1000; answers_.pop_front()) {
      envelopes.push_back(decode<Envelope>(answers_.front()));
    }
    return envelopes;
  }

  std::ptrdiff_t most_files() const { return most_files_; }

 private:
  void answer(int host, Message message) { answers_.push_back(encode(Envelope{host, std::move(message)})); }

  void work(int host, const Task& task) {
    answer(host, Started{task.id});
    if (is_lost(host) && task.id.step == 2) {
      answer(host, Lost{"it fell silent"});
    } else if (task.step.grouping == Grouping::None) {
      answer(host, Result{.task = task.id, .readings = {{.metric = "triad_throughput", .value = 1e5}}});
    } else {
      // Each end reports what it could do, and the first end's report would be the slower of the two.
      const int first = static_cast<int>(parse_integer(task.position.first_host.substr(4)));
      if (task.position.group_rank == 0) {
        waiting_[first] = task;
        return;
      }
      const Network network = is_slow(host) || is_slow(first) ? Network{{{{}, 5}}} : Network{};
      Result lead = network.result_of(waiting_.at(first), {});
      lead.readings[0].metric =
          fmt::format("slowest_{}_{}:8_bw", task.id.round, *task.position.pattern_group);
      answer(first, std::move(lead));
      answer(host, network.result_of(task, {}));
    }
  }

  std::deque<std::string> answers_;
  std::map<int, Task> waiting_;
  std::ptrdiff_t most_files_ = 0;
};

int simulate(int hosts, const std::filesystem::path& path) {
  Plan plan = plan_of(hosts, std::vector(4, step_of(Grouping::None, {}, "cpu-stream")));
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    plan.steps[step].entry = plan.steps[step].name += fmt::format(":{}", step);
    plan.steps[step].ranks_per_host = 8;
  }
  plan.steps.push_back(step_of(Grouping::AcrossHosts, Pattern{PatternType::KBatch, 2}, "tcp-bw"));
  plan.screens_hosts = true;

  const Instant started = Clock::now();
  RunFolder folder(path, {.plan = plan}, "");
  SimulatedCluster cluster;
  const auto judge = [&] { return review(plan, folder.nodes(), folder.journal_path(), {}); };
  execute(plan, cluster, [&](const Envelope& envelope) { folder.record(envelope); }, {.review = judge});
  const std::set<int> blamed = judge().faulty_hosts;
  folder.finish(RunState::Finished);

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} hosts: {:.1f} s ({} s user, {} s system), {} MiB, at most {} open files, {} blamed\n", hosts,
             Seconds(Clock::now() - started).count(), usage.ru_utime.tv_sec, usage.ru_stime.tv_sec,
             usage.ru_maxrss >> 10, cluster.most_files(), blamed.size());
  for (int host = 0; host < hosts; ++host) {
    if (blamed.contains(host) != (is_lost(host) || is_slow(host))) {
      return 1;
    }
  }
  return 0;
}

}  // namespace
}  // namespace sb::test

int main(int count, char** words) {
  return count == 3 ? sb::test::simulate(static_cast<int>(sb::parse_integer(words[1])), words[2]) : 2;
}
