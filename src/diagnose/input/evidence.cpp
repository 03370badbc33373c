#include "diagnose/input/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/regex.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "diagnose/input/json_parser.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;
using Element = simdjson::simdjson_result<simdjson::dom::element>;

constexpr std::size_t fewest_samples = 8;

template <class Value>
Value value_or(const Element& element, Value fallback) {
  Value value;
  return element.get(value) == simdjson::SUCCESS ? value : fallback;
}

/// None if it is no array.
std::vector<simdjson::dom::element> items_of(const Element& element) {
  std::vector<simdjson::dom::element> items;
  if (simdjson::dom::array array; element.get(array) == simdjson::SUCCESS) {
    for (const simdjson::dom::element item : array) {
      items.push_back(item);
    }
  }
  return items;
}

std::vector<double> samples_in(const Element& series) {
  std::vector<double> samples;
  for (const simdjson::dom::element item : items_of(series)) {
    if (double sample = 0; item.get(sample) == simdjson::SUCCESS && sample > 0) {
      samples.push_back(sample);
    }
  }
  return samples;
}

float lost_time(std::vector<double> paces, Better better) {
  if (paces.size() < fewest_samples) {
    return 0;
  }
  for (double& pace : paces) {
    pace = better == Better::Higher ? 1 / pace : pace;
  }
  const double typical = median(paces);
  double lost = 0;
  for (const double pace : paces) {
    lost += std::max(0.0, pace - typical);
  }
  return static_cast<float>(lost / paces.size() / mean(paces));
}

bool is_glimpse(const Element& quality) {
  constexpr double shortest_seconds = 0.05;
  constexpr double widest_spread = 0.1;
  const double samples = value_or(quality["samples"], 0.0);
  return samples > 0 && samples < fewest_samples &&
         (value_or(quality["seconds"], 0.0) < shortest_seconds ||
          value_or(quality["spread"], 0.0) > widest_spread);
}

std::string throttling_in(const Element& conditions) {
  std::vector<std::string> reasons;
  for (const simdjson::dom::element reason : items_of(conditions["throttle_reasons"])) {
    reasons.emplace_back(value_or<std::string_view>(Element(simdjson::dom::element(reason)), ""));
  }
  return reasons.empty() ? ""
                         : fmt::format("the GPU ran at {:.0f} MHz, {:.0f} W and {:.0f} C, held back by {}",
                                       value_or(conditions["sm_clock_mhz"], 0.0),
                                       value_or(conditions["power_watts"], 0.0),
                                       value_or(conditions["temperature_celsius"], 0.0), join(reasons, ", "));
}

class EvidenceReader : public ObjectReader {
 public:
  EvidenceReader(const fs::path& path, Fleet& whole) : json(path.string()), fleet(whole) {}

  void commit() override {
    for (auto& [column, steadiness] : std::exchange(found_, {})) {
      fleet.columns[column].set_evidence(std::move(steadiness));
    }
  }

 protected:
  /// Where a reading stands.
  struct Origin {
    int node = 0;
    std::string_view step;
    std::int64_t rank = 0;
    std::int64_t run = 0;
  };

  std::optional<int> column_of(const Origin& origin, std::string_view metric) const {
    const std::string plain = fmt::format("{}/{}", origin.step, metric);
    const std::string repeated = fmt::format("{}/{}/{}", origin.step, origin.run, metric);
    for (const std::string& name : {fmt::format("{}:{}", plain, origin.rank), plain,
                                    fmt::format("{}:{}", repeated, origin.rank), repeated}) {
      const auto column = fleet.find_column(name);
      if (column && !std::isnan(fleet.columns[*column].at(origin.node))) {
        return column;
      }
    }
    return std::nullopt;
  }

  void add(const Origin& origin, std::string_view metric, Steadiness steadiness,
           std::vector<double> samples) {
    if (const auto column = column_of(origin, metric)) {
      steadiness.node = origin.node;
      steadiness.lost_time = lost_time(std::move(samples), fleet.columns[*column].meaning.better);
      found_.emplace_back(*column, std::move(steadiness));
    }
  }

  JsonParser json;
  Fleet& fleet;

 private:
  std::vector<std::pair<int, Steadiness>> found_;
};

class JournalReader : public EvidenceReader {
 public:
  JournalReader(const fs::path& path, const Plan& plan, std::span<const int> nodes, Fleet& whole)
      : EvidenceReader(path, whole), plan_(plan), nodes_(nodes) {}

  void parse(const JsonObject& object) override {
    const simdjson::dom::object message = json.parse(object);
    const auto type = value_or<std::string_view>(message["type"], "");
    located(json.at(object.line), "corrupt", [&] {
      if (type == "result") {
        add_result(message);
      } else if (type == "trial" && value_or<std::string_view>(message["purpose"], "") != "search") {
        add_team(message);
      }
    });
  }

  void commit() override {
    EvidenceReader::commit();
    std::ranges::copy(std::exchange(prints_, {}), std::back_inserter(fleet.other_prints));
    fleet.teams.merge(teams_);
    teams_.clear();
  }

 private:
  template <class Item>
  static const Item& in_plan(std::span<const Item> items, const Element& position) {
    const auto found = value_or<std::uint64_t>(position, items.size());
    if (found >= items.size()) {
      throw InputError("its host or step is not in the plan of run.json");
    }
    return items[found];
  }

  void add_team(simdjson::dom::object trial) {
    std::vector<int> team;
    for (simdjson::dom::element host : items_of(trial["hosts"])) {
      team.push_back(in_plan(nodes_, simdjson::dom::element(host)));
    }
    if (!team.empty() && trial["figure"].is_number()) {
      teams_.try_emplace({in_plan<Step>(plan_.steps, trial["step"]).name, team.front()}, team);
    }
  }

  void add_result(simdjson::dom::object result) {
    Origin origin{in_plan(nodes_, result["host"]), in_plan<Step>(plan_.steps, result["task"]["step"]).name,
                  value_or<std::int64_t>(result["task"]["rank"], 0)};
    const bool is_search = value_or<std::string_view>(result["task"]["purpose"], "") == "search";
    const std::vector<simdjson::dom::element> readings = items_of(result["readings"]);
    for (const simdjson::dom::element reading : readings) {
      origin.run = value_or<std::int64_t>(reading["run"], 0);
      const auto metric = value_or<std::string_view>(reading["metric"], "");
      if (metric.ends_with("_fingerprint")) {
        add_print(origin, metric, readings);
      } else if (const Element evidence = reading["evidence"]; evidence.is_object() && !is_search) {
        add(origin, metric,
            {.spread = static_cast<float>(value_or(evidence["quality"]["spread"], 0.0)),
             .error = static_cast<float>(value_or(evidence["quality"]["error"], 0.0)),
             .is_glimpse = is_glimpse(evidence["quality"]),
             .throttling = throttling_in(evidence["conditions"])},
            samples_in(evidence["series"]));
      }
    }
  }

  /// The summary keeps one result of a step that ran again, and wrong bits must not go with the others.
  void add_print(const Origin& origin, std::string_view metric,
                 std::span<const simdjson::dom::element> readings) {
    const auto value_of = [&](std::string_view name) {
      const auto found = std::ranges::find_if(readings, [&](simdjson::dom::element reading) {
        return value_or<std::string_view>(reading["metric"], "") == name &&
               value_or<std::int64_t>(reading["run"], 0) == origin.run;
      });
      return found == readings.end() ? absent : value_or((*found)["value"], absent);
    };
    const std::optional<int> column = column_of(origin, metric);
    const Print print{origin.node, column.value_or(0), value_of(fmt::format("{}_basis", metric)),
                      value_of(metric)};
    if (column && fleet.columns[*column].meaning.is_hash() && std::isfinite(print.basis + print.value) &&
        print.value != fleet.columns[*column].at(origin.node)) {
      prints_.push_back(print);
    }
  }

  const Plan& plan_;
  std::span<const int> nodes_;
  std::vector<Print> prints_;
  decltype(Fleet::teams) teams_;
};

class SeriesReader : public EvidenceReader {
 public:
  SeriesReader(const fs::path& path, int node, std::int64_t rank, Fleet& whole)
      : EvidenceReader(path, whole), node_(node), rank_(rank) {}

  void parse(const JsonObject& object) override {
    if (object.text == "null") {
      throw InputError(json.at(object.line), "null stands for a benchmark that could not start");
    }
    const simdjson::dom::object result = json.parse(object);
    simdjson::dom::object raw_data;
    if (result["raw_data"].get(raw_data) != simdjson::SUCCESS) {
      return;
    }
    for (const auto [metric, runs] : raw_data) {
      std::int64_t run = 0;
      for (simdjson::dom::element series : items_of(simdjson::dom::element(runs))) {
        if (std::vector<double> samples = samples_in(simdjson::dom::element(series)); samples.size() > 1) {
          const auto spread = static_cast<float>(standard_deviation(samples) / mean(samples));
          const Steadiness steadiness{.spread = spread,
                                      .error = 2 * spread / std::sqrt(static_cast<float>(samples.size()))};
          add({node_, value_or<std::string_view>(result["name"], ""), rank_, run}, metric, steadiness,
              std::move(samples));
        }
        ++run;
      }
    }
  }

 private:
  int node_;
  std::int64_t rank_;
};

}  // namespace

void read_journal_evidence(const fs::path& journal, const Plan& plan, std::span<const int> nodes,
                           Fleet& fleet) {
  read_objects(journal, [&] { return std::make_unique<JournalReader>(journal, plan, nodes, fleet); });
}

void read_step_series(const fs::path& node_folder, int node, Fleet& fleet) {
  static const Regex rank_file(R"(/rank(\d{1,6})/results\.json$)");
  std::error_code no_such_folder;
  std::set<std::string> paths;
  for (const fs::path& path : fs::recursive_directory_iterator(node_folder / "benchmarks", no_such_folder)) {
    paths.insert(path.string());
  }
  for (const std::string& path : paths) {
    if (const auto rank = rank_file.search(path)) {
      try {
        if (fs::is_empty(path)) {
          throw InputError({path}, "is empty");
        }
        read_objects(path, [&] {
          return std::make_unique<SeriesReader>(path, node, parse_integer(rank->at(1)), fleet);
        });
      } catch (const InputError& error) {
        // SuperBench leaves such a file when a rank crashes or cannot start, and its summary goes on without
        // that rank.
        fleet.nodes[node].problems.push_back(
            {Severity::Unverified, fmt::format("has a result that cannot be read: {}", error.what()),
             "Run that benchmark again."});
      }
    }
  }
}

}  // namespace sb
