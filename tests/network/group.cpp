#include "tests/network/group.hpp"

#include <barrier>
#include <mutex>
#include <thread>

#include "benchmarks/catalogue.hpp"

namespace sb::test {
namespace {

/// Stands in for the coordinator.
struct Meeting {
  explicit Meeting(std::ptrdiff_t ranks) : gate(ranks) {}

  std::barrier<> gate;
  std::mutex lock;
  /// For each gather so far, the payloads by rank.
  std::map<int, std::map<int, std::string>> payloads;
};

class Member final : public Uplink {
 public:
  Member(RecordingUplink& record, Meeting& meeting) : record_(record), meeting_(meeting) {}

  void send(const Message& message) override {
    const std::scoped_lock hold(meeting_.lock);
    if (const auto* arrival = std::get_if<Arrived>(&message);
        arrival != nullptr && !arrival->payload.empty()) {
      meeting_.payloads[gathers_][record_.position.group_rank] = arrival->payload;
    }
    record_.send(message);
  }

  Message receive() override {
    meeting_.gate.arrive_and_wait();
    const std::scoped_lock hold(meeting_.lock);
    return Gathered{.payloads = meeting_.payloads[gathers_++]};
  }

  void before_check(std::span<std::byte> output) override { record_.before_check(output); }

 private:
  RecordingUplink& record_;
  Meeting& meeting_;
  int gathers_ = 0;
};

}  // namespace

Group::Group(int hosts, int ranks_per_host) {
  for (int rank = 0; rank < hosts * ranks_per_host; ++rank) {
    const int host = rank / ranks_per_host;
    ranks_.emplace_back().position = {.local_rank = rank % ranks_per_host,
                                      .local_size = ranks_per_host,
                                      .group_rank = rank,
                                      .group_size = hosts * ranks_per_host,
                                      .node_rank = host,
                                      .node_count = hosts,
                                      .host = std::string(1, static_cast<char>('a' + host))};
  }
}

void Group::run(const std::string& benchmark, std::map<std::string, std::string> arguments) {
  if (!arguments.contains("iters")) {
    arguments.emplace("duration", "0.01");
  }
  Step step{.benchmark = benchmark};
  for (const auto& [name, written] : arguments) {
    step.arguments[name] = checked_items(*find_parameter(benchmark_named(benchmark), name), {&written, 1});
  }
  check_arguments(benchmark_named(benchmark), step.arguments);

  Meeting meeting(std::ssize(ranks_));
  std::vector<std::jthread> threads;
  for (RecordingUplink& rank : ranks_) {
    Job job{.task = {.id = {.round = 7}, .step = step, .position = rank.position}, .variables = variables};
    job.variables["NODE_RANK"] = std::to_string(rank.position.node_rank);
    threads.emplace_back([&, job] {
      Member member(rank, meeting);
      Workplace workplace;
      rank.done = run_job(job, runners, member, workplace);
      meeting.gate.arrive_and_drop();
    });
  }
}

std::vector<Outcome> Group::outcomes() const {
  std::vector<Outcome> all;
  all.reserve(ranks_.size());
  for (const RecordingUplink& rank : ranks_) {
    all.push_back(rank.done.outcome);
  }
  return all;
}

std::vector<std::string> Group::metrics() const {
  std::vector<std::string> names;
  for (const RecordingUplink& rank : ranks_) {
    for (const auto& [name, reading] : rank.readings) {
      names.push_back(name);
    }
  }
  return names;
}

std::string Group::problems() const {
  std::string text;
  for (const RecordingUplink& rank : ranks_) {
    text += rank.problem_text();
  }
  return text;
}

void flip_last_bit(std::span<std::byte> output) {
  output.back() ^= std::byte{1};
}

}  // namespace sb::test
