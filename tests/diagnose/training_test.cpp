#include <fmt/core.h>

#include "core/codec.hpp"
#include "core/version.hpp"
#include "diagnose/input/load.hpp"
#include "diagnose/learn.hpp"
#include "run/summary.hpp"
#include "tests/diagnose/fleets.hpp"

namespace sb::test {
namespace {

using testing::Each;
using testing::SizeIs;
using testing::StartsWith;

constexpr const char* model = "bert_models/pytorch-bert-base";
constexpr double right_bits = 281'474'976'710'655;
constexpr double wrong_bits = right_bits - 1;
constexpr double basis = 123'456'789'012'345;

std::string metric(std::string_view name) {
  return fmt::format("{}/fp16_train_{}", model, name);
}

/// Ranks that train together, with 40 ms of their own work and 4 ms for the links.
struct Group {
  int hosts = 1;
  int gpus = 4;
  /// By the rank in the whole group.
  std::map<int, double> own_ms;
  double links_ms = 4;

  /// Adds its hosts to `nodes`, and numbers them on.
  void train(Nodes& nodes) const {
    const auto own = [&](int rank) {
      return own_ms.contains(rank) ? own_ms.at(rank) : 40 + 0.1 * (rank % 3);
    };
    double step = 0;
    for (int rank = 0; rank < hosts * gpus; ++rank) {
      step = std::max(step, own(rank) + links_ms);
    }
    for (int host = 0; host < hosts; ++host) {
      Metrics& figures = nodes[fmt::format("n{}", nodes.size())];
      if (host == 0) {
        figures = {{metric("step_time"), step}, {metric("throughput"), 32'000 / step}};
      }
      for (int gpu = 0; gpu < gpus; ++gpu) {
        const std::string rank = gpus > 1 ? fmt::format(":{}", gpu) : "";
        figures[metric("compute_time" + rank)] = own(host * gpus + gpu);
        figures[metric("wait_time" + rank)] = step - own(host * gpus + gpu);
        figures[metric("fingerprint" + rank)] = right_bits;
        figures[metric("fingerprint_basis" + rank)] = basis;
      }
    }
  }
};

Nodes trained(const std::vector<Group>& groups) {
  Nodes nodes;
  for (const Group& group : groups) {
    group.train(nodes);
  }
  return nodes;
}

class Training : public testing::Test {
 protected:
  Judged judge(const Nodes& nodes, const Standards& standards = {}) {
    box_.write("r.jsonl", json_lines(nodes));
    return judged(load_fleet(std::array{box_.path("r.jsonl").string()}), standards);
  }

  Standards learned_from(const Nodes& nodes) {
    box_.write("b.jsonl", json_lines(nodes));
    return {.baseline = load_baseline(box_.path("b.jsonl"))};
  }

  /// As a user of SuperBench has them: broad patterns, and a baseline that knows only the pace.
  Standards users_rules() {
    box_.write(
        "rules.yaml",
        rule_file({"up: {function: variance, criteria: 'lambda x: x > 0.05', categories: Model, metrics: "
                   "'bert_models/.*_time'}",
                   "down: {function: variance, criteria: 'lambda x: x < -0.05', categories: Model, metrics: "
                   "'bert_models/.*_train_.*'}"}));
    return {.rules = load_rules(box_.path("rules.yaml")),
            .baseline = baseline_of({{metric("step_time"), 44.2}, {metric("throughput"), 724}})};
  }

  Sandbox box_;
};

TEST_F(Training, AHealthyFleetPassesOnItsBitsToo) {
  for (const Nodes& nodes : {trained({{}}), trained({{}, {}, {}}), trained({{.hosts = 3}})}) {
    for (const Standards& standards : {Standards{}, users_rules(), learned_from(nodes)}) {
      const Judged result = judge(nodes, standards);
      EXPECT_THAT(result.faults, IsEmpty());
      EXPECT_THAT(result.doubts, IsEmpty());
    }
    EXPECT_THAT(diagnose(fleet_of(nodes), {}).rests_on, Contains(HasSubstr("(4 fingerprints)")));
  }
}

TEST_F(Training, TheGpuWhoseBitsDifferIsNamedWithOrWithoutRules) {
  for (Nodes nodes : {trained({{}}), trained({{}, {}}), trained({{.hosts = 2}})}) {
    nodes["n0"][metric("fingerprint:2")] = wrong_bits;
    for (const Standards& standards : {Standards{}, users_rules()}) {
      const Judged result = judge(nodes, standards);
      EXPECT_THAT(result.faults,
                  ElementsAre(AllOf(StartsWith("n0 GPU 2: corrupts data"), HasSubstr("is 281474976710654"),
                                    HasSubstr("have 281474976710655"), Not(HasSubstr("%")))));
      EXPECT_THAT(result.doubts, IsEmpty());
    }
  }
}

TEST_F(Training, OtherSoftwareMayGiveOtherBits) {
  Nodes nodes = trained({{}, {}, {}});
  scale(nodes["n1"], "fingerprint", 0.5);
  EXPECT_EQ(judge(nodes).verdict, Verdict::Healthy);
  nodes["n1"][metric("fingerprint:3")] = right_bits;
  EXPECT_THAT(judge(nodes).faults, ElementsAre(StartsWith("n1 GPU 3: corrupts data")));
}

TEST_F(Training, OneAgainstOneBlamesNeitherUntilABaselineSettlesIt) {
  const Nodes healthy = trained({{.gpus = 1}, {.gpus = 1}});
  Nodes nodes = healthy;
  nodes["n1"][metric("fingerprint")] = wrong_bits;
  Standards standards = learned_from(healthy);
  EXPECT_THAT(judge(nodes, standards).faults,
              ElementsAre(AllOf(StartsWith("n1: corrupts"), HasSubstr("the baseline has"))));
  EXPECT_THAT(judge(nodes, standards).doubts, IsEmpty());
  standards.baseline->figures.at(metric("fingerprint_basis")).value = 7;
  for (const Standards& unsettling : {Standards{}, standards, learned_from(nodes)}) {
    EXPECT_THAT(judge(nodes, unsettling).faults, IsEmpty());
    EXPECT_THAT(judge(nodes, unsettling).doubts,
                ElementsAre(StartsWith("n0: 2 GPUs"), StartsWith("n1: 2 GPUs")));
  }
}

TEST_F(Training, ALoneGpuIsHeldToABaselineAndToItself) {
  Nodes nodes = trained({{.gpus = 1}});
  const Standards standards = learned_from(nodes);
  EXPECT_THAT(judge(nodes).notes, Contains(HasSubstr("no other GPU of the same model")));
  nodes["n0"][metric("fingerprint")] = wrong_bits;
  EXPECT_THAT(judge(nodes, standards).faults, ElementsAre(StartsWith("n0: corrupts data")));
  nodes["n0"][fmt::format("{}/1/fp16_train_fingerprint", model)] = right_bits;
  nodes["n0"][fmt::format("{}/1/fp16_train_fingerprint_basis", model)] = basis;
  EXPECT_THAT(judge(nodes).faults, ElementsAre(HasSubstr("from the same seed on this GPU")));
  nodes["n1"] = nodes["n0"];
  EXPECT_THAT(judge(nodes).doubts, AllOf(SizeIs(2), Each(HasSubstr("points at the software"))));
}

TEST_F(Training, ABaselineThatManyGpusContradictIsInDoubt) {
  Nodes old = trained({{.gpus = 1}});
  old["n0"][metric("fingerprint")] = wrong_bits;
  const Judged result = judge(trained({{}}), learned_from(old));
  EXPECT_THAT(result.faults, IsEmpty());
  EXPECT_THAT(result.doubts, ElementsAre(HasSubstr("on 4 GPUs, and the baseline has 281474976710654")));
}

TEST_F(Training, AFingerprintThatCannotBeComparedIsNoPass) {
  Nodes nodes = trained({{}, {}, {}});
  nodes["n1"].erase(metric("fingerprint:0"));
  nodes["n2"].erase(metric("fingerprint_basis:1"));
  EXPECT_THAT(judge(nodes).faults, ElementsAre(AllOf(StartsWith("n1 GPU 0"), HasSubstr("is missing"))));
  EXPECT_THAT(judge(nodes).doubts, ElementsAre(AllOf(StartsWith("n2 GPU 1"), HasSubstr("has no basis"))));
}

TEST_F(Training, BaselinesKeepTheMajoritysBitsExactlyAndNothingAveragesThem) {
  Nodes nodes = trained({{}, {}});
  box_.write("healthy.jsonl", json_lines(nodes));
  nodes["n0"][metric("fingerprint:0")] = 5;
  box_.write("r.jsonl", json_lines(nodes));
  for (const char* aggregate : {"true", "false", "'fp16_train_(.*)'"}) {
    box_.write("s.yaml",
               rule_file({fmt::format("s: {{categories: C, statistics: [mean, max], aggregate: {}, metrics: "
                                      "'bert_models/.*_train_.*'}}",
                                      aggregate)}));
    for (const char* command : {"sb baseline r.jsonl", "sb result generate-baseline -d r.jsonl -sr s.yaml"}) {
      ASSERT_EQ(box_.run(fmt::format("{} --output-dir .", command)).exit_code, 0) << command;
      Metrics hashes = box_.metrics("baseline.json");
      std::erase_if(hashes,
                    [](const auto& entry) { return entry.first.find("fingerprint") == std::string::npos; });
      EXPECT_EQ(hashes, (Metrics{{metric("fingerprint"), right_bits}, {metric("fingerprint_basis"), basis}}))
          << command;
    }
  }
  box_.run(
      "sed -i \"s/'fp16_train_(.*)',/true,/\" s.yaml; sb result summary -d r.jsonl -r s.yaml --output-dir .");
  EXPECT_THAT(box_.read("results-summary.md"), AllOf(HasSubstr("fingerprint | mean | N/A |"),
                                                     HasSubstr("fingerprint | max | 281474976710655")));
  EXPECT_THAT(box_.run("sb compare healthy.jsonl r.jsonl").out,
              AllOf(HasSubstr("gave other bits for " + metric("fingerprint:0 of n0")), Not(HasSubstr("%"))));
  box_.run("sb baseline healthy.jsonl --output-dir .");
  EXPECT_EQ(box_.run("sb diagnose healthy.jsonl -b baseline.json -r rules.yaml").exit_code, 0);
}

TEST_F(Training, AStragglerIsNamedAndNotItsPeersNorTheReporter) {
  const Group straggling{.own_ms = {{2, 52}}};
  const Group across_hosts{.hosts = 3, .own_ms = {{6, 52}}};
  for (const auto& [nodes, healthy] : {std::pair(trained({{}, straggling, {}}), trained({{}, {}, {}})),
                                       std::pair(trained({across_hosts}), trained({{.hosts = 3}}))}) {
    for (const Standards& standards : {Standards{}, learned_from(healthy), users_rules()}) {
      const Judged result = judge(nodes, standards);
      EXPECT_THAT(result.faults,
                  ElementsAre(AllOf(StartsWith("n1 GPU 2: training"), HasSubstr("compute_time:2 is 52 ms"))));
      EXPECT_THAT(result.doubts, IsEmpty());
    }
  }
  EXPECT_THAT(judge(trained({straggling})).faults,
              ElementsAre(StartsWith("n0 GPU 2: training 30% slower than its siblings")));
}

TEST_F(Training, AStragglerInsideTheToleranceStillTakesTheBlameForThePace) {
  EXPECT_THAT(
      judge(trained({{}, {.own_ms = {{1, 41.9}}, .links_ms = 5}, {}}), learned_from(trained({{}, {}})))
          .faults,
      ElementsAre(AllOf(StartsWith("n1 GPU 1"), HasSubstr("the rest of its group waits for it"))));
}

TEST_F(Training, ASlowPaceWithNoSlowGpuPointsAtTheLinks) {
  const auto at_links = HasSubstr("which points at the links");
  for (const Standards& standards : {learned_from(trained({{}, {}})), users_rules()}) {
    EXPECT_THAT(judge(trained({{}, {.links_ms = 20}, {}}), standards).faults,
                ElementsAre(AllOf(StartsWith("n1: training"), at_links)));
    const Judged across_hosts = judge(trained({{.hosts = 2, .links_ms = 20}}), standards);
    EXPECT_THAT(across_hosts.faults, IsEmpty());
    EXPECT_THAT(across_hosts.doubts,
                ElementsAre(AllOf(StartsWith("n0: "), at_links), AllOf(StartsWith("n1: "), at_links)));
  }
}

TEST_F(Training, GpusThatAreAllSlowAreNotTakenForSlowLinks) {
  const Nodes nodes = trained({{.own_ms = {{0, 60}, {1, 60}, {2, 60}, {3, 60}}}});
  EXPECT_THAT(judge(nodes, users_rules()).faults, ElementsAre(Not(HasSubstr("links"))));
}

TEST_F(Training, AWaitBlamesNobodyEvenUnderARuleForIt) {
  Nodes nodes = trained({{}, {}, {}});
  scale(nodes["n1"], "wait_time:0", 5);
  EXPECT_EQ(judge(nodes).verdict, Verdict::Healthy);
  box_.write("rules.yaml",
             rule_file({"w: {function: value, criteria: 'lambda x: x > 9', categories: C, metrics: "
                        "'bert_models/.*wait'}"}));
  const Judged result = judge(nodes, {.rules = load_rules(box_.path("rules.yaml"))});
  EXPECT_THAT(result.faults, IsEmpty());
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("rule 'w' is not applied")));
}

TEST_F(Training, RanksAloneAreHeldToOneAnotherButNotByTheirTails) {
  Nodes nodes;
  for (int rank = 0; rank < 64; ++rank) {
    Metrics& figures = nodes[fmt::format("n{}", rank / 4)];
    const auto name = [&](const char* text) { return fmt::format("{}/fp16_{}:{}", model, text, rank % 4); };
    figures[name("train_step_time")] = rank == 5 ? 48 : 40;
    figures[name("inference_step_time_50")] = rank == 10 ? 12 : 10;
    figures[name("inference_step_time_99.9")] = rank % 13 == 0 ? 35 : 11;
  }
  EXPECT_THAT(judge(nodes).faults,
              ElementsAre(StartsWith("n1 GPU 1: training 20%"), StartsWith("n2 GPU 2: inference 20%")));
  box_.write("rules.yaml",
             rule_file({"r: {function: value, criteria: 'lambda x: x > 30', categories: C, metrics: "
                        "'bert_models/.*_99'}"}));
  EXPECT_EQ(judge(nodes, {.rules = load_rules(box_.path("rules.yaml"))}).verdict, Verdict::Faulty);
}

TEST_F(Training, ThePlanStatesTheEngine) {
  box_.write(
      "c.yaml",
      "superbench: {benchmarks: {bert_models: {enable: true, frameworks: [pytorch], models: [bert-base]}}}");
  EXPECT_THAT(box_.run("sb run -c c.yaml --dry-run").out, HasSubstr("(native engine)"));
}

/// Run folders as `sb run` writes them, of hosts with one GPU that train in pairs, twice.
class TrainingRun : public testing::Test {
 protected:
  TrainingRun() {
    run_.plan.hosts = {"h0", "h1", "h2", "h3"};
    run_.plan.steps = {{.name = model,
                        .benchmark = "pytorch-bert-base",
                        .arguments = {{"run_count", {"2"}}},
                        .grouping = Grouping::AcrossHosts}};
  }

  void train(int first, int second, double own_ms, double step_ms, double bits = right_bits,
             Purpose purpose = Purpose::Planned) {
    for (const int host : {first, second}) {
      Result result{.task = {.purpose = purpose}, .gpu = Gpu{.pci_id = "0000:3b:00.0"}};
      const double own = host == second ? own_ms : 40;
      for (const int run : {0, 1}) {
        result.readings.insert(result.readings.end(),
                               {{"fp16_train_compute_time", run, own},
                                {"fp16_train_wait_time", run, step_ms - own},
                                {"fp16_train_fingerprint", run, host == second ? bits : right_bits},
                                {"fp16_train_fingerprint_basis", run, basis}});
        if (host == first) {
          result.readings.push_back({"fp16_train_step_time", run, step_ms, Reporting::Once});
        }
      }
      journal_.push_back({host, result});
    }
    journal_.push_back({-1, Trial{.purpose = purpose, .hosts = {first, second}, .figure = step_ms}});
  }

  Judged judge(const Standards& standards = {}) {
    std::vector<NodeRecord> nodes(run_.plan.hosts.size());
    std::string journal;
    for (const Envelope& envelope : journal_) {
      journal += encode(envelope) + '\n';
      if (envelope.host >= 0) {
        add_to_record(nodes[envelope.host], envelope.message);
      }
    }
    Nodes summaries;
    std::string records;
    for (std::size_t host = 0; host < nodes.size(); ++host) {
      nodes[host].node = run_.plan.hosts[host];
      const Summary summary = summarize(run_.plan, nodes[host].results);
      summaries[nodes[host].node] = {summary.begin(), summary.end()};
      records += encode(nodes[host]) + '\n';
    }
    box_.write("run.json", encode(run_, 2));
    box_.write("journal.jsonl", journal);
    box_.write("nodes.jsonl", records);
    box_.write("results-summary.jsonl", json_lines(summaries));
    return judged(load_fleet(std::array{box_.path().string()}), standards);
  }

  Sandbox box_;
  RunRecord run_{.format_version = format_version, .state = RunState::Finished};
  std::vector<Envelope> journal_;
};

TEST_F(TrainingRun, EachGroupAnswersForItsOwnPace) {
  train(0, 3, 52, 56);
  train(1, 2, 40, 56);
  const Judged result = judge({.baseline = baseline_of({{metric("step_time"), 44}})});
  EXPECT_THAT(result.faults, ElementsAre(AllOf(StartsWith("h3 GPU 0 (0000:3b:00.0): training 30% slower"),
                                               HasSubstr("its group waits for it"))));
  EXPECT_THAT(result.doubts,
              Each(AllOf(testing::AnyOf(StartsWith("h1: "), StartsWith("h2: ")), HasSubstr("links"))));
  EXPECT_THAT(result.doubts, Not(IsEmpty()));
  EXPECT_EQ(load_baseline(box_.path()).figures.at(fmt::format("{}/0/fp16_train_compute_time", model)).value,
            40);
}

TEST_F(TrainingRun, WrongBitsAreNotLostWhenAStepRunsAgain) {
  train(0, 1, 40, 44);
  train(2, 3, 40, 44, wrong_bits);
  train(2, 3, 40, 44, right_bits, Purpose::Repeat);
  train(0, 1, 40, 44, wrong_bits, Purpose::Search);
  EXPECT_THAT(judge().faults, ElementsAre(StartsWith("h1 GPU 0 (0000:3b:00.0): corrupts data"),
                                          StartsWith("h3 GPU 0 (0000:3b:00.0): corrupts data")));
}

}  // namespace
}  // namespace sb::test
