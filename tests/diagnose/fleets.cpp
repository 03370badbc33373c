#include "tests/diagnose/fleets.hpp"

#include <fmt/core.h>

#include <array>
#include <random>

#include "core/text.hpp"
#include "diagnose/json_strings.hpp"
#include "diagnose/wording.hpp"

namespace sb::test {

Nodes healthy_nodes(int count, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution normal;
  Nodes nodes;
  for (int node = 0; node < count; ++node) {
    Metrics& figures = nodes[fmt::format("n{}", node)];
    const auto add = [&](const std::string& name, double typical, double scatter = 0.004) {
      figures[name] = typical * std::exp(scatter * normal(random));
    };
    for (int gpu = 0; gpu < 4; ++gpu) {
      add(fmt::format("gemm-flops/fp16_tc_flops:{}", gpu), 280'000);
      add(fmt::format("gemm-flops/fp64_tc_flops:{}", gpu), 19'000);
      add(fmt::format("mem-bw/h2d_bw:{}", gpu), 26);
      add(fmt::format("mem-bw/d2h_bw:{}", gpu), 25);
      add(fmt::format("mem-bw/return_code:{}", gpu), 0);
      add(fmt::format("kernel-launch/wall_time:{}", gpu), 0.0096, 0.02);
      add(fmt::format("ib-loopback/ib_write_bw_8388608:{}", gpu), 23);
      for (int step = 1; step < 4; ++step) {
        add(fmt::format("gpu-copy-bw/gpu{}_to_gpu{}_write_by_sm_bw", gpu, (gpu + step) % 4), 260);
      }
    }
    add("gpt_models/pytorch-gpt2-large/fp16_train_step_time", 190);
  }
  return nodes;
}

void scale(Metrics& figures, const std::string& text, double factor) {
  for (auto& [name, value] : figures) {
    value *= name.find(text) != std::string::npos ? factor : 1;
  }
}

std::string json_object(const Metrics& figures) {
  std::vector<std::string> members;
  for (const auto& [name, value] : figures) {
    members.push_back(fmt::format("{}: {}", json_string(name), value));
  }
  return fmt::format("{{{}}}", join(members, ", "));
}

std::string json_lines(const Nodes& nodes) {
  std::string text;
  for (const auto& [name, figures] : nodes) {
    text += fmt::format("{{\"node\": {}{}{}\n", json_string(name), figures.empty() ? "" : ", ",
                        json_object(figures).substr(1));
  }
  return text;
}

Fleet fleet_of(const Nodes& nodes) {
  Fleet fleet;
  for (const auto& [host, figures] : nodes) {
    const int node = fleet.add_node(host, "");
    for (const auto& [name, value] : figures) {
      fleet.set(node, fleet.column_named(name), value);
    }
  }
  return fleet;
}

Baseline baseline_of(const Metrics& figures) {
  Baseline baseline{.source = "base.json"};
  for (const auto& [name, value] : figures) {
    baseline.figures[name].value = value;
  }
  return baseline;
}

Judged judged(const Fleet& fleet, const Standards& standards) {
  const Diagnosis diagnosis = diagnose(fleet, standards);
  Judged result{diagnosis.verdict()};
  for (const Finding& finding : diagnosis.findings) {
    std::array{&result.notes, &result.doubts, &result.faults}
        .at(static_cast<std::size_t>(finding.problem.severity))
        ->push_back(sentence(finding, fleet));
  }
  return result;
}

Judged judged(const Nodes& nodes, const Standards& standards) {
  return judged(fleet_of(nodes), standards);
}

std::string rule_file(const std::vector<std::string>& rules) {
  return fmt::format("superbench:\n  rules:\n    {}\n", join(rules, "\n    "));
}

}  // namespace sb::test
