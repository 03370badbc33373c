#include "run/results_json.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>

#include "core/codec.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "run/placement.hpp"

namespace sb {
namespace {

using OrderedJson = nlohmann::ordered_json;

bool logs_raw_data(const Step& step) {
  const auto found = step.arguments.find("log_raw_data");
  return found != step.arguments.end() && contains(found->second, "true");
}

OrderedJson utc(double unix_time) {
  if (unix_time == 0) {
    return nullptr;
  }
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(static_cast<std::time_t>(unix_time)));
}

OrderedJson result_object(const Step& step, const Result& result) {
  Json values = {{"return_code", {result.return_code}}};
  Json reductions = {{"return_code", nullptr}};
  Json raw_data = Json::object();
  Json measurements = Json::object();
  int runs = 0;
  for (Reading reading : result.readings) {
    runs = std::max(runs, reading.run + 1);
    values[reading.metric].push_back(reading.value);
    reductions[reading.metric] = reading.reporting == Reporting::Maximum ? Json("max") : Json();
    if (reading.evidence) {
      Json evidence = Json::parse(encode(*reading.evidence));
      if (!logs_raw_data(step)) {
        raw_data[reading.metric].push_back(std::move(evidence["series"]));
      }
      evidence.erase("series");
      measurements[reading.metric].push_back(std::move(evidence));
    }
  }
  OrderedJson object = {{"name", step.name},
                        {"type", step.name == step.entry ? "micro" : "model"},
                        {"run_count", result.outcome == Outcome::Passed ? std::max(runs, 1) : runs},
                        {"return_code", result.return_code},
                        {"start_time", utc(result.started)},
                        {"end_time", utc(result.ended)},
                        {"raw_data", raw_data},
                        {"result", values},
                        {"reduce_op", reductions},
                        {"measurements", measurements}};
  if (const std::string engine = engine_of(step); !engine.empty()) {
    object["engine"] = engine;
  }
  const Json ours =
      Json::parse(encode(Result{.outcome = result.outcome, .gpu = result.gpu, .problems = result.problems}));
  for (const char* key : {"outcome", "problems", "gpu"}) {
    if (ours.contains(key)) {
      object[key] = ours[key];
    }
  }
  return object;
}

}  // namespace

std::string results_json(const Plan& plan, std::span<const Result> results) {
  OrderedJson objects = OrderedJson::array();
  for (const Result& result : results) {
    objects.push_back(result_object(plan.steps.at(result.task.step), result));
  }
  return dump(objects, 2) + '\n';
}

std::string raw_data_log(const Plan& plan, std::span<const Result> results) {
  std::string text;
  for (const Result& result : results) {
    for (const Reading& reading : result.readings) {
      if (reading.evidence && logs_raw_data(plan.steps.at(result.task.step))) {
        text += fmt::format("metric:{}\nrawdata:[{}]\n\n", reading.metric,
                            fmt::join(reading.evidence->series, ", "));
      }
    }
  }
  return text;
}

std::string monitor_jsonl(std::span<const Result> results) {
  std::string text;
  for (const Result& result : results) {
    for (const MonitorSample& sample : result.monitor) {
      OrderedJson line = {{"time", utc(sample.time)}};
      line.update(OrderedJson(sample.values));
      text += dump(line) + '\n';
    }
  }
  return text;
}

std::string summary_json(const Summary& summary, const std::optional<std::string>& node) {
  std::vector<std::string> members;
  members.reserve(summary.size() + 1);
  for (const auto& [name, value] : summary) {
    members.push_back(fmt::format("{}: {}", dump(Json(name)), value));
  }
  if (!node) {
    return fmt::format("{{\n  {}\n}}\n", join(members, ",\n  "));
  }
  members.push_back(R"("node": )" + dump(Json(*node)));
  return fmt::format("{{{}}}\n", join(members, ", "));
}

}  // namespace sb
