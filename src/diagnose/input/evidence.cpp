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
  EvidenceReader(const fs::path& path, Fleet& fleet) : json(path.string()), fleet_(fleet) {}

  void commit() override {
    for (auto& [column, steadiness] : std::exchange(found_, {})) {
      fleet_.columns[column].evidence.push_back(std::move(steadiness));
    }
  }

 protected:
  void add(std::string_view step, std::int64_t run, std::string_view metric, std::int64_t rank,
           Steadiness steadiness, std::vector<double> samples) {
    const std::string plain = fmt::format("{}/{}", step, metric);
    const std::string repeated = fmt::format("{}/{}/{}", step, run, metric);
    for (const std::string& name :
         {fmt::format("{}:{}", plain, rank), plain, fmt::format("{}:{}", repeated, rank), repeated}) {
      const auto column = fleet_.find_column(name);
      if (column && !std::isnan(fleet_.columns[*column].at(steadiness.node))) {
        steadiness.lost_time = lost_time(std::move(samples), fleet_.columns[*column].meaning.better);
        found_.emplace_back(*column, std::move(steadiness));
        return;
      }
    }
  }

  JsonParser json;

 private:
  Fleet& fleet_;
  std::vector<std::pair<int, Steadiness>> found_;
};

class JournalReader : public EvidenceReader {
 public:
  JournalReader(const fs::path& path, const Plan& plan, std::span<const int> nodes, Fleet& fleet)
      : EvidenceReader(path, fleet), plan_(plan), nodes_(nodes) {}

  void parse(const JsonObject& object) override {
    const simdjson::dom::object message = json.parse(object);
    if (value_or<std::string_view>(message["type"], "") != "result" ||
        value_or<std::string_view>(message["task"]["purpose"], "") == "search") {
      return;
    }
    const auto host = value_or<std::uint64_t>(message["host"], nodes_.size());
    const auto step = value_or<std::uint64_t>(message["task"]["step"], plan_.steps.size());
    if (host >= nodes_.size() || step >= plan_.steps.size()) {
      throw InputError(json.at(object.line), "this result's host or step is not in the plan of run.json");
    }
    for (const simdjson::dom::element reading : items_of(message["readings"])) {
      if (const Element evidence = reading["evidence"]; evidence.error() == simdjson::SUCCESS) {
        add(plan_.steps[step].name, value_or<std::int64_t>(reading["run"], 0),
            value_or<std::string_view>(reading["metric"], ""),
            value_or<std::int64_t>(message["task"]["rank"], 0),
            {.node = nodes_[host],
             .spread = static_cast<float>(value_or(evidence["quality"]["spread"], 0.0)),
             .error = static_cast<float>(value_or(evidence["quality"]["error"], 0.0)),
             .is_glimpse = is_glimpse(evidence["quality"]),
             .throttling = throttling_in(evidence["conditions"])},
            samples_in(evidence["series"]));
      }
    }
  }

 private:
  const Plan& plan_;
  std::span<const int> nodes_;
};

class SeriesReader : public EvidenceReader {
 public:
  SeriesReader(const fs::path& path, int node, std::int64_t rank, Fleet& fleet)
      : EvidenceReader(path, fleet), node_(node), rank_(rank) {}

  void parse(const JsonObject& object) override {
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
          const Steadiness steadiness{node_, spread,
                                      2 * spread / std::sqrt(static_cast<float>(samples.size()))};
          add(value_or<std::string_view>(result["name"], ""), run, metric, rank_, steadiness,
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
        read_objects(path, [&] {
          return std::make_unique<SeriesReader>(path, node, parse_integer(rank->at(1)), fleet);
        });
      } catch (const InputError& error) {
        // SuperBench leaves such a file when a rank crashes, and its summary goes on without that rank.
        fleet.nodes[node].problems.push_back(
            {Severity::Unverified, fmt::format("has a result that cannot be read: {}", error.what()),
             "Run that benchmark again."});
      }
    }
  }
}

}  // namespace sb
