#include <fmt/core.h>

#include <sstream>

#include "benchmarks/network/gpcnet/mpi_job.hpp"
#include "benchmarks/network/gpcnet/tests.hpp"
#include "benchmarks/network/traffic/estimate_text.hpp"
#include "benchmarks/rank.hpp"
#include "core/error.hpp"
#include "os/install_tree.hpp"

namespace sb {
namespace {

using namespace gpcnet;

struct Figure {
  Estimate estimate;
  /// The 99th percentile of an iteration's time.
  Seconds tail{0};
};

struct Findings {
  /// By the test's name, and whether it ran under load.
  std::map<std::pair<std::string, bool>, Figure> figures;
  /// Every test ran, and all data was right.
  bool complete = false;

  const Figure* find(const Test& test, bool under_load) const {
    const auto found = figures.find({std::string(test.name), under_load});
    return found == figures.end() ? nullptr : &found->second;
  }
};

JobOutput run_program(Context& context, bool under_load) {
  const Position& at = context.position();
  if (const int fewest = under_load ? fewest_hosts_under_load : 2; at.node_count < fewest) {
    throw NoHardware(fmt::format("it needs at least {} hosts", fewest));
  }
  const Sampling sampling = context.sampling({.target_error = 0.01, .time_cap = Seconds(1)});
  return run_mpi_job(
      context,
      {os::helper_path("sb-gpcnet"), under_load ? "load" : "alone", std::to_string(at.local_size),
       fmt::format("{}", sampling.target_error), fmt::format("{}", sampling.time_cap.count()),
       fmt::format("{}", sampling.duration.value_or(Seconds(0)).count())},
      Seconds(context.arguments().real("timeout")));
}

/// Runs the tests, and reports what went wrong.
Findings investigate(Context& context, bool under_load) {
  const JobOutput job = run_program(context, under_load);
  Findings findings;
  bool any_wrong = false;
  for (const std::string& line : job.lines) {
    std::istringstream words(line);
    std::string word;
    std::string rest;
    words >> word;
    if (word == figure_word) {
      std::pair<std::string, bool> key;
      double tail = 0;
      std::getline(words >> key.first >> key.second >> tail, rest);
      findings.figures[key] = {network::estimate_from(rest), Seconds(tail)};
    } else if (int rank = 0; word == wrong_word && std::getline(words >> rank, rest)) {
      any_wrong = true;
      if (rank == context.position().group_rank) {
        context.wrong_data("got wrong data" + rest);
      }
    }
    findings.complete = findings.complete || word == done_word;
  }
  if (!findings.complete) {
    const std::string cause = job.failure.empty() ? "the MPI job ended early" : job.failure;
    context.report_problem(
        {Severity::Unverified, "could not finish: " + (any_wrong ? "a rank got wrong data" : cause),
         "Read the first host's sb-bench.log; tcp-bw and ib-traffic name a bad link."},
        return_code::group_failed);
  }
  return findings;
}

std::string metric_stem(const Context& context, std::string_view test) {
  return fmt::format("{}_{}", test, pattern_place(context));
}

void report_alone(Context& context, const Test& test, const Figure& figure) {
  // GPCNeT counts what a rank sends, and takes a ring's two messages for two latencies.
  const int partners = test.shape == Shape::AllToAll ? context.position().node_count - 1 : 2;
  const int messages = test.shape == Shape::AllReduce ? 1 : partners * test.window;
  const double bytes = 1.0 * messages * test.message_bytes;
  const Measurement measurement{{.bytes = bytes}, figure.estimate};
  const std::string name = metric_stem(context, test.name);
  if (test.is_latency()) {
    context.report_time(name + "avg", measurement, 1e6 / messages);
    context.report_value(name + "99%", figure.tail.count() * 1e6 / messages);
  } else {
    context.report_rate(name + "avg", measurement, bytes / (1 << 20));
    context.report_value(name + "99%", bytes / (1 << 20) / figure.tail.count());
  }
}

}  // namespace

void run_gpcnet_network_test(Context& context) {
  const Findings findings = investigate(context, false);
  for (const Test& test : network_tests) {
    if (const Figure* figure = findings.find(test, false);
        figure != nullptr && context.position().group_rank == 0) {
      report_alone(context, test, *figure);
    }
  }
}

void run_gpcnet_network_load_test(Context& context) {
  const Findings findings = investigate(context, true);
  for (const Test& test : network_tests) {
    const Figure* alone = findings.find(test, false);
    const Figure* loaded = findings.find(test, true);
    if (findings.complete && alone != nullptr && loaded != nullptr && context.position().group_rank == 0) {
      const std::string name = metric_stem(context, test.impact_name);
      context.report_time(name + "avg", {.estimate = loaded->estimate},
                          1 / alone->estimate.per_iteration.count());
      context.report_value(name + "99%", loaded->tail / alone->tail);
    }
  }
}

}  // namespace sb
