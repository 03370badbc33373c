#include "run/review.hpp"
#include "tests/run/simulation.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

/// Twelve hosts after their first step: node3 is a little slow, node5 very, and node7 has failed.
class Reviewing : public testing::Test {
 protected:
  Review review_by(const Standards& standards) const {
    const Plan plan = plan_of(
        12, {step_of(Grouping::None, {}, "cpu-stream"), step_of(Grouping::AcrossHosts, {}, "tcp-bw")});
    const std::map<int, double> slow = {{3, 84}, {5, 50}};
    std::vector<NodeRecord> nodes;
    for (int host = 0; host < std::ssize(plan.hosts); ++host) {
      const Reading reading{.metric = "triad_throughput",
                            .value = slow.contains(host) ? slow.at(host) : 100 + host / 20.0};
      nodes.push_back(
          {.node = plan.hosts[host], .hardware = Hardware{}, .results = {{.readings = {reading}}}});
    }
    conclude(nodes[7].results[0], Outcome::Failed, return_code::bad_result, "gave wrong data");
    nodes[7].results[0].readings[0].value = 84;
    box_.write("journal", R"({"host":0,"type":"notice","text":""})"
                          "\n");
    return review(plan, nodes, box_.path("journal"), standards);
  }

  Sandbox box_;
};

TEST_F(Reviewing, OnlyAMildShortfallInAStepThatPassedIsMeasuredAgain) {
  const Review review = review_by({});
  EXPECT_THAT(review.faulty_hosts, ElementsAre(3, 5, 7));
  EXPECT_THAT(review.borderline, ElementsAre(std::pair(3, 0)));
}

TEST_F(Reviewing, AFailureCheckOfAStepToComeKeepsNoHostOutOfIt) {
  box_.write("rules.yaml", R"(superbench: {rules: {ran: {function: failure_check, criteria: 'lambda x: x > 0',
      categories: Failed, metrics: [cpu-stream/return_code, tcp-bw/return_code]}}})");
  EXPECT_THAT(review_by({.rules = load_rules(box_.path("rules.yaml"))}).faulty_hosts, ElementsAre(7));
}

}  // namespace
}  // namespace sb::test
