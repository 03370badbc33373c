#include "report/page/page_data.hpp"

#include <fmt/format.h>
#include <yaml-cpp/binary.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/text.hpp"
#include "diagnose/host_groups.hpp"
#include "diagnose/json_strings.hpp"
#include "diagnose/judge/scatter.hpp"
#include "diagnose/parallel.hpp"

namespace sb {
namespace {

constexpr std::size_t most_values = 1'500'000;
constexpr std::size_t most_marks = 100'000;
constexpr std::size_t bins = 48;

/// Little-endian 32-bit floats in base64, as a JSON string.
std::string packed(std::span<const float> numbers) {
  return '"' +
         YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(numbers.data()), numbers.size_bytes()) +
         '"';
}

std::string number(double value) {
  return std::isfinite(value) ? fmt::format("{:.6g}", value) : "null";
}

std::string array_of(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ",\n"));
}

/// No name may end the script element that this stands in.
void write_in_script(const std::string& text, os::OutputFile& file) {
  file.write(join(split(text, '<'), "\\u003c"));
}

class PageData {
 public:
  PageData(const Fleet& fleet, const Standards& standards, const Diagnosis& diagnosis)
      : fleet_(fleet),
        standards_(standards),
        diagnosis_(diagnosis),
        cohorts_(fleet.cohorts()),
        shown_at_(fleet.columns.size(), -1) {
    for (int node = 0; node < fleet.node_count(); ++node) {
      is_faulty_.push_back(diagnosis.own_verdict_of(node) == Verdict::Faulty);
    }
    for (int position = 0; position < fleet.column_count(); ++position) {
      const Meaning& meaning = fleet.columns[position].meaning;
      if (meaning.hosts.empty() && meaning.pattern_group.empty() && !meaning.is_hash()) {
        shown_at_[position] = static_cast<int>(shown_.size());
        shown_.push_back(&fleet.columns[position]);
      }
      if (!contains(steps_, meaning.step)) {
        steps_.push_back(meaning.step);
      }
    }
  }

  std::string steps() const { return json_strings(steps_); }

  std::string nodes() const {
    std::vector<std::string> items;
    for (int node = 0; node < fleet_.node_count(); ++node) {
      const std::optional<Hardware>& hardware = fleet_.nodes[node].hardware;
      items.push_back(fmt::format("[{},{},{}]", json_string(fleet_.nodes[node].name),
                                  static_cast<int>(diagnosis_.verdict_of(node)),
                                  json_string(hardware && hardware->cores > 0 ? describe(*hardware) : "")));
    }
    return array_of(items);
  }

  void write_findings(os::OutputFile& file) const {
    const char* separator = "";
    for (const auto& [node, cause, problem, columns, by_rule] : diagnosis_.findings) {
      write_in_script(
          fmt::format("{}[{},{},{},{},{},{}]", std::exchange(separator, ",\n"), node.value_or(-1),
                      static_cast<int>(problem.severity), json_string(cause), json_string(problem.part),
                      json_string(problem.text), json_string(problem.advice)),
          file);
    }
  }

  std::string metrics() const {
    std::vector<std::string> items(shown_.size());
    parallel_for(items.size(), [&](std::size_t at) { items[at] = metric(*shown_[at]); });
    return array_of(items);
  }

  /// Node, metric and value of each figure that a finding stands on.
  std::string marks() const {
    std::vector<float> numbers;
    for (const Deviation& deviation : diagnosis_.deviations) {
      if (is_marked(deviation) && shown_at_[*deviation.column] >= 0 && numbers.size() < 3 * most_marks) {
        numbers.insert(numbers.end(),
                       {static_cast<float>(deviation.node), static_cast<float>(shown_at_[*deviation.column]),
                        static_cast<float>(fleet_.columns[*deviation.column].at(deviation.node))});
      }
    }
    return packed(numbers);
  }

  /// By step, then node: the mean speed over the expected one. A step with a finding has the negative of its
  /// worst speed, minus 1.
  std::string heat() const {
    const std::size_t nodes = fleet_.nodes.size();
    std::vector<float> cells(steps_.size() * nodes);
    parallel_for(steps_.size(), [&](std::size_t step) {
      mean_speeds(steps_[step], std::span(cells).subspan(step * nodes, nodes));
    });
    each_fault([&](const std::string& step, int node, double speed) {
      if (step_of(step) < steps_.size()) {
        float& cell = cells[step_of(step) * nodes + node];
        const auto marked = static_cast<float>(-1 - speed);
        cell = cell < 0 ? std::max(cell, marked) : marked;
      }
    });
    return packed(cells);
  }

  /// For each kind of figure between two hosts: the hosts and the value of each. A sweep's largest sizes,
  /// which say the most about a link, come first.
  std::string pairs() const {
    std::map<std::tuple<std::int64_t, Better, std::string_view>,
             std::pair<std::string_view, std::vector<float>>>
        families;
    for (const Column& column : fleet_.columns) {
      const Meaning& meaning = column.meaning;
      const bool is_figure = meaning.of_group && meaning.role == Role::Figure;
      if (const std::vector<int> hosts = is_figure ? hosts_behind(column, fleet_) : std::vector<int>{};
          hosts.size() == 2) {
        auto& [unit, numbers] = families[{-meaning.bytes, meaning.better, meaning.family}];
        unit = meaning.unit;
        numbers.insert(numbers.end(), {static_cast<float>(hosts[0]), static_cast<float>(hosts[1]),
                                       static_cast<float>(column.values.front())});
      }
    }
    std::vector<std::string> items;
    items.reserve(families.size());
    for (const auto& [key, family] : families) {
      const auto& [size, better, name] = key;
      items.push_back(fmt::format(R"({{"name":{},"unit":{},"lower":{},"cells":{}}})", json_string(name),
                                  json_string(family.first), better == Better::Lower, packed(family.second)));
    }
    return array_of(items);
  }

  /// Every value of the nodes that are not healthy, then of the others, while the budget lasts.
  void write_values(os::OutputFile& file) const {
    std::vector<int> nodes(fleet_.nodes.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    std::ranges::sort(nodes, {}, [&](int node) {
      return std::pair(diagnosis_.own_verdict_of(node) == Verdict::Healthy, node);
    });
    nodes.resize(std::min(nodes.size(), most_values / std::max<std::size_t>(shown_.size(), 1)));
    std::vector<std::string> rows(nodes.size());
    parallel_for(rows.size(), [&](std::size_t at) {
      std::vector<float> values(shown_.size());
      std::ranges::transform(shown_, values.begin(),
                             [&](const Column* column) { return static_cast<float>(column->at(nodes[at])); });
      rows[at] = fmt::format(R"({}"{}":{})", at == 0 ? "" : ",\n", nodes[at], packed(values));
    });
    for (const std::string& row : rows) {
      file.write(row);
    }
  }

 private:
  /// The speed is 0 where there is none to tell.
  void each_fault(const std::function<void(const std::string& step, int node, double speed)>& visit) const {
    for (const Deviation& deviation : diagnosis_.deviations) {
      if (is_marked(deviation)) {
        const Column& column = fleet_.columns[*deviation.column];
        const double speed = speed_of(column.at(deviation.node), deviation.expected, column.meaning);
        visit(column.meaning.step, deviation.node,
              deviation.kind != Deviation::Kind::Stalls && speed > 0 ? speed : 0);
      }
    }
    for (int node = 0; node < fleet_.node_count(); ++node) {
      for (const TaskRecord& task : fleet_.nodes[node].tasks) {
        if (is_fault(task.outcome)) {
          visit(task.step->name, node, 0);
        }
      }
    }
    for (const Finding& finding : diagnosis_.findings) {
      for (const int column : finding.columns) {
        // These have findings and no deviations.
        const Meaning& meaning = fleet_.columns[column].meaning;
        if ((meaning.of_group || meaning.is_hash()) && finding.node &&
            finding.problem.severity == Severity::Fault) {
          visit(meaning.step, *finding.node, 0);
        }
      }
    }
  }

  bool is_marked(const Deviation& deviation) const {
    return deviation.column && deviation.counts && deviation.kind != Deviation::Kind::Unsure &&
           deviation.kind != Deviation::Kind::Lone && is_faulty_[deviation.node];
  }

  static double speed_of(double value, double expected, const Meaning& meaning) {
    return meaning.better == Better::Lower ? expected / value : value / expected;
  }

  std::size_t step_of(const std::string& name) const {
    return std::ranges::find(steps_, name) - steps_.begin();
  }

  double baseline_of(const Column& column) const {
    const Expectation* expected = standards_.in_baseline(column);
    return expected != nullptr ? expected->value : absent;
  }

  static double typical(const Column& column, std::span<const int> nodes) {
    const std::vector<double> values = sample_of(column, nodes);
    return values.empty() ? absent : typical_of(values, column.meaning.better);
  }

  void mean_speeds(const std::string& step, std::span<float> speeds) const {
    std::vector<int> counts(speeds.size());
    std::vector<bool> ran(speeds.size());
    for (const Column* column : shown_) {
      for (const Cohort& cohort :
           column->meaning.step == step ? std::span(cohorts_) : std::span<const Cohort>()) {
        const double expected =
            baseline_of(*column) > 0 ? baseline_of(*column) : typical(*column, cohort.nodes);
        const bool is_figure = column->meaning.role == Role::Figure && expected > 0;
        for (const int node : column->within(cohort.nodes)) {
          const double value = column->at(node);
          if (is_figure && value > 0 && value != garbled) {
            speeds[node] += static_cast<float>(speed_of(value, expected, column->meaning));
            ++counts[node];
          } else if (!std::isnan(value)) {
            ran[node] = true;
          }
        }
      }
    }
    for (std::size_t node = 0; node < speeds.size(); ++node) {
      const float without_figures = ran[node] ? 1 : std::numeric_limits<float>::quiet_NaN();
      speeds[node] = counts[node] > 0 ? speeds[node] / static_cast<float>(counts[node]) : without_figures;
    }
  }

  std::string metric(const Column& column) const {
    const Meaning& meaning = column.meaning;
    const std::vector<double> values = column.measurements();
    std::string text = fmt::format(
        R"({{"name":{},"unit":{},"better":"{}","step":{},"typical":{},"baseline":{})",
        json_string(column.name), json_string(meaning.unit), to_string(meaning.better), step_of(meaning.step),
        number(typical(column, cohorts_.front().nodes)), number(baseline_of(column)));
    if (!values.empty() && (meaning.role == Role::Figure || meaning.role == Role::Unknown)) {
      const auto [least, most] = std::ranges::minmax(values);
      std::array<int, bins> counts{};
      const double scale = std::isnormal(most - least) ? bins / (most - least) : 0;
      for (const double value : values) {
        ++counts.at(scale > 0 ? static_cast<std::size_t>(std::min<double>((value - least) * scale, bins - 1))
                              : bins / 2);
      }
      text += fmt::format(R"(,"least":{},"most":{},"counts":[{}])", number(least), number(most),
                          fmt::join(counts, ","));
    }
    if (meaning.part.kind == Part::Kind::GpuLink) {
      text += fmt::format(R"(,"link":[{},{},{}])", json_string(meaning.family), meaning.part.index,
                          meaning.part.peer);
    }
    if (!meaning.curve.empty() && meaning.better == Better::Higher) {
      text += fmt::format(R"(,"curve":[{},{}])", json_string(meaning.curve), meaning.bytes);
    }
    return text + '}';
  }

  const Fleet& fleet_;
  const Standards& standards_;
  const Diagnosis& diagnosis_;
  std::vector<Cohort> cohorts_;
  std::vector<std::string> steps_;
  /// All but the figures of pairs and groups, which are too many to list, and hashes.
  std::vector<const Column*> shown_;
  std::vector<int> shown_at_;
  std::vector<bool> is_faulty_;
};

}  // namespace

void write_page_data(const Fleet& fleet, const Standards& standards, const Diagnosis& diagnosis,
                     os::OutputFile& file) {
  const PageData data(fleet, standards, diagnosis);
  write_in_script(
      fmt::format(R"({{"nodes":{},"steps":{},"metrics":{},"marks":{},"heat":{},"pairs":{},"findings":[)",
                  data.nodes(), data.steps(), data.metrics(), data.marks(), data.heat(), data.pairs()),
      file);
  data.write_findings(file);
  file.write(R"(],"values":{)");
  data.write_values(file);
  file.write("}}");
}

}  // namespace sb
