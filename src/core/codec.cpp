#include "core/codec.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/messages.hpp"
#include "core/records.hpp"

namespace sb {
namespace {

std::size_t position_of(const Json& name, std::span<const char* const> names) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) {
    throw InputError("unknown value " + dump(name));
  }
  return found - names.begin();
}

}  // namespace

// Names go in the enumerators' order. Unlike the library's macro, this one refuses a name that it does not
// know, where that one would read it as the first enumerator: a pass.
#define SB_JSON_ENUM(Type, ...)                                            \
  inline void to_json(Json& json, Type value) {                            \
    json = std::array{__VA_ARGS__}.at(static_cast<std::size_t>(value));    \
  }                                                                        \
  inline void from_json(const Json& json, decltype(Type{})& value) {       \
    value = static_cast<Type>(position_of(json, std::array{__VA_ARGS__})); \
  }

SB_JSON_ENUM(Severity, "note", "unverified", "fault")
SB_JSON_ENUM(StopReason, "sure", "time_cap", "as_asked")
SB_JSON_ENUM(Reporting, "each_rank", "once", "maximum")
SB_JSON_ENUM(Outcome, "passed", "left_out", "not_run", "failed", "timed_out", "crashed", "node_lost",
             "abandoned", "interrupted")
SB_JSON_ENUM(PatternType, "all-nodes", "pair-wise", "k-batch", "topo-aware")
SB_JSON_ENUM(Purpose, "planned", "repeat", "search")
SB_JSON_ENUM(TrialOutcome, "passed", "failed", "spoiled", "not_run")
SB_JSON_ENUM(Grouping, "none", "within_host", "across_hosts")
SB_JSON_ENUM(RunState, "running", "finished", "interrupted")

SB_JSON(Problem, severity, text, advice, part)
SB_JSON(Gpu, index, model, uuid, pci_id, serial, vbios, memory_bytes)
SB_JSON(PartHealth, part, kind, readings)
SB_JSON(Health, uptime, gpus, ports)
SB_JSON(Hardware, hostname, kernel, cpu_model, cores, numa_nodes, memory_bytes, gpu_driver, gpus, firmware,
        health, problems)

SB_JSON(Quality, samples, iterations, seconds, spread, error, stall_share, stop)
SB_JSON(Conditions, sm_clock_mhz, power_watts, temperature_celsius, throttle_reasons)
SB_JSON(Evidence, quality, bytes_processed, bytes_per_second, flops, share_of_peak, conditions, series)
SB_JSON(Reading, metric, run, value, reporting, evidence)
SB_JSON(TaskId, step, round, rank, purpose)
SB_JSON(MonitorSample, time, values)
SB_JSON(Result, task, outcome, return_code, started, ended, gpu, readings, problems, monitor)

SB_JSON(Pattern, type, batch, numbered, ibnetdiscover, ibstat, min_distance, max_distance)
SB_JSON(Monitor, sample_duration, sample_interval)
SB_JSON(Step, entry, name, benchmark, arguments, unavailable, optional, grouping, pattern, ranks_per_host,
        first_rank, parallel, prefix, env, timeout_seconds, monitor, needed_seconds)
SB_JSON(Plan, hosts, steps, wants_system_info, screens_hosts, budget_seconds)
SB_JSON(Position, local_rank, local_size, group_rank, group_size, node_rank, node_count, host, first_host,
        pattern_group, is_remnant)
SB_JSON(Task, id, step, position, gpu_uuid)
SB_JSON(Binding, cpu_nodes, memory_nodes)

SB_JSON(RunRecord, format_version, sb_version, state, started, ended, plan, command, directory, has_secrets)
SB_JSON(NodeRecord, node, hardware, problems, results)

SB_JSON(Assignment, tasks)
SB_JSON(Gathered, task, payloads)
SB_JSON(Cancel, outcome, return_code, reason)
SB_JSON(Hello, version, hardware, adapter_guids, system_info)
SB_JSON(Probe, earlier, system_info)
SB_JSON(SystemInfo, text)
SB_JSON(Started, task)
SB_JSON(Output, task, text)
SB_JSON(Arrived, task, payload)
SB_JSON(Lost, reason, host_to_blame)
SB_JSON(Job, task, binding, variables)
SB_JSON(Done, outcome, return_code)
SB_JSON(Notice, text)
SB_JSON(Excused, task, reason)
SB_JSON(Trial, step, round, purpose, group, hosts, outcome, blamed, metric, figure)
SB_JSON(StepEnded, step)

namespace {

/// In the order of Message's alternatives.
constexpr std::array message_types = {"probe",          "assignment", "gathered", "cancel",  "hello",
                                      "started",        "output",     "arrived",  "lost",    "heartbeat",
                                      "result",         "job",        "gpu",      "reading", "problem",
                                      "done",           "notice",     "excused",  "trial",   "step_ended",
                                      "monitor_sample", "system_info"};
static_assert(message_types.size() == std::variant_size_v<Message>);

template <std::size_t Index = 0>
void read_alternative(const Json& json, std::size_t index, Message& message) {
  if constexpr (Index < std::variant_size_v<Message>) {
    if (index != Index) {
      read_alternative<Index + 1>(json, index, message);
    } else if constexpr (std::is_empty_v<std::variant_alternative_t<Index, Message>>) {
      message.emplace<Index>();
    } else {
      json.get_to(message.emplace<Index>());
    }
  }
}

}  // namespace

inline void to_json(Json& json, const Message& message) {
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (!std::is_empty_v<Body>) {
          json = body;
        }
      },
      message);
  json["type"] = message_types.at(message.index());
}

inline void from_json(const Json& json, Message& message) {
  read_alternative(json, position_of(json.at("type"), message_types), message);
}

inline void to_json(Json& json, const Envelope& envelope) {
  to_json(json, envelope.message);
  json["host"] = envelope.host;
}

inline void from_json(const Json& json, Envelope& envelope) {
  get_value(json.at("host"), envelope.host);
  from_json(json, envelope.message);
}

template <class Value>
std::string encode(const Value& value, int indent) {
  Json json;
  to_json(json, value);
  return dump(json, indent);
}

template <class Value>
Value decode(std::string_view text) {
  try {
    Value value;
    from_json(Json::parse(text), value);
    return value;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(std::string(cause.substr(cause.find("] ") + 2)));
  }
}

template std::string encode(const Message&, int);
template std::string encode(const Envelope&, int);
template std::string encode(const RunRecord&, int);
template std::string encode(const NodeRecord&, int);
template std::string encode(const Evidence&, int);
template std::string encode(const Result&, int);
template Message decode(std::string_view);
template Envelope decode(std::string_view);
template RunRecord decode(std::string_view);
template NodeRecord decode(std::string_view);

}  // namespace sb
