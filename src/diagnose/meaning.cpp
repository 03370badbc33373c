#include "diagnose/meaning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "benchmarks/catalogue.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"
#include "diagnose/known_names.hpp"

namespace sb {
namespace {

using Kind = Part::Kind;

template <class Integer = int>
std::optional<Integer> number_in(std::string_view digits) {
  Integer number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() && number >= 0 ? std::optional(number) : std::nullopt;
}

/// Takes the text up to the next `/` off the front of `rest`; empty if there is no `/`.
std::string_view take_segment(std::string_view& rest) {
  const std::size_t slash = rest.find('/');
  const std::string_view segment = rest.substr(0, slash == std::string_view::npos ? 0 : slash);
  rest.remove_prefix(slash + 1);
  return segment;
}

/// Fills in the names, and gives the benchmark and the metric's own name.
std::pair<std::string_view, std::string_view> split_name(std::string_view name, Meaning& meaning) {
  std::string_view rest = without_rank(name);
  if (rest.size() < name.size()) {
    meaning.rank = number_in(name.substr(rest.size() + 1));
  }
  meaning.step = take_segment(rest);
  std::string_view benchmark = benchmark_of(name);
  if ((benchmark.ends_with("_models") || benchmark == "model-benchmarks") &&
      rest.find('/') != std::string_view::npos) {
    benchmark = take_segment(rest);
    meaning.step += fmt::format("/{}", benchmark);
  }
  if (std::string_view after_run = rest; number_in(take_segment(after_run))) {
    rest = after_run;
  }
  meaning.plain_name = meaning.step.empty() ? std::string(rest) : fmt::format("{}/{}", meaning.step, rest);
  meaning.generic_name = fmt::format("{}/{}", benchmark, rest);
  return {benchmark, rest};
}

void take_declaration(const Descriptor& descriptor, std::string_view metric, Meaning& meaning) {
  const Metric* declared = find_metric(descriptor, metric);
  if (declared == nullptr || meaning.role == Role::ReturnCode) {
    return;
  }
  meaning.better = declared->better;
  meaning.unit = declared->unit;
  meaning.subject = declared->subject;
  meaning.declared = declared->role;
  meaning.is_ranks_own = declared->role != MetricRole::GroupPace && !metric.starts_with("deterministic_") &&
                         std::ranges::count(descriptor.metrics, MetricRole::GroupPace, &Metric::role) > 0;
  if (meaning.role == Role::Unknown && meaning.better == Better::Neither) {
    meaning.role = Role::Setting;
  }
}

void find_group(std::string_view name, Meaning& meaning) {
  static const Regex pair(
      R"(^(?:ib|tcp)-(?!loop|conn).*/(?:[a-z_]+_\d+_\d+:\d+_[a-z]+)?.*?_((?:\d+_)?\d+:(.+?)(?::\d+)?)$)");
  static const Regex pattern(R"(/[a-z]+_(\d+_\d+):\d+_[a-z]+$)");
  static const Regex call(R"(^tcp-connectivity[^/]*/(.+)_(?:successed|failed|success|time)_[a-z]+)");
  if (const auto group = pattern.search(name)) {
    meaning.pattern_group = group->at(1);
    meaning.family = replace_groups(name, std::span(*group).subspan(1), "*");
  } else if (const auto ends = pair.search(name)) {
    meaning.hosts = ends->at(2);
    meaning.family = replace_groups(name, std::span(*ends).subspan(1, 1), "*");
  } else if (const auto callee = call.search(name)) {
    meaning.hosts = callee->at(1);
  }
  meaning.of_group = !meaning.hosts.empty() || !meaning.family.empty() || name.starts_with("gpcnet-");
}

void find_part(std::string_view name, Kind kind_of_rank, Meaning& meaning) {
  // In these cases of nvbandwidth the matrix has one row, and only the column is a GPU.
  static const Regex one_row(R"(^nvbandwidth.*/(?:device_local|all_to_one|one_to_all).*_gpu0_gpu(\d+)_)");
  static const Regex link(R"([/_]gpu(\d+)_(?:to_|and_)?gpu(\d+)_)");
  static const Regex gpu(R"([/_]gpu_?(\d+)_)");
  static const Regex nic(R"(^ib-loopback.*_(?:ib|Avg_)(\d+)(?:_bw|:|$))");
  static const Regex disk(R"(^disk-benchmark[^/]*/(?:\d+/)?(.+?)_(?:seq|rand)_)");
  static const Regex numa(R"(_numa_(\d+)_(\d+)_)");
  Part& part = meaning.part;
  const std::string_view unranked = without_rank(name);
  const auto found = [&](const Regex& regex, Kind kind) {
    const auto groups = regex.search(unranked);
    if (groups) {
      part = {kind, number_in(groups->at(1)).value_or(0), number_in(groups->back()).value_or(0)};
      part.name = kind == Kind::Disk ? groups->at(1) : "";
      meaning.family = replace_groups(unranked, std::span(*groups).subspan(1), "*");
    }
    return groups.has_value();
  };
  if (!found(one_row, Kind::Gpu) && found(link, Kind::GpuLink) && part.index == part.peer) {
    part.kind = Kind::Gpu;
    meaning.family += " local";
  } else if (part.kind != Kind::Node || found(gpu, Kind::Gpu) || found(nic, Kind::Nic) ||
             found(disk, Kind::Disk)) {
    meaning.depends_on_place =
        part.kind == Kind::GpuLink || part.kind == Kind::Disk || name.find("numa") != std::string_view::npos;
  } else if (found(numa, Kind::Numa)) {
    meaning.family.clear();
  } else if (meaning.rank && kind_of_rank != Kind::Node) {
    part = {kind_of_rank, *meaning.rank, *meaning.rank};
    meaning.family = fmt::format("{}:*", unranked);
    // This old benchmark ran a rank for each GPU under each NUMA node.
    meaning.depends_on_place = name.starts_with("gpu-sm-copy-bw");
  }
}

void find_size(std::string_view name, Meaning& meaning) {
  static const Regex sweep(
      R"(^(?|[nr]ccl-.*/[a-z]+_(?:\d+_\d+:)?(\d+)_(?:busbw|algbw|time)|ib-loopback.*/(?i:ib)_[a-z]+_(?:bw_)?(\d+)))");
  // A small message times the host and the protocol more than the link.
  constexpr std::int64_t small_below = 1 << 20;
  constexpr std::int64_t small_collective_below = 32 << 20;
  if (const auto groups = sweep.search(name)) {
    meaning.bytes = number_in<std::int64_t>(groups->at(1)).value_or(0);
    meaning.curve = replace_groups(name, std::span(*groups).subspan(1), "{size}");
    if (meaning.bytes < small_below) {
      meaning.scatter = usual_scatter::tail;
    } else if (meaning.bytes < small_collective_below && !name.starts_with("ib-")) {
      meaning.scatter = usual_scatter::jittery;
    }
  }
}

}  // namespace

std::optional<double> Meaning::success() const {
  if (role == Role::PassFlag) {
    return 1;
  }
  return role == Role::ReturnCode || role == Role::ErrorCount ? std::optional(0.0) : std::nullopt;
}

std::string_view without_rank(std::string_view name) {
  const std::size_t colon = name.rfind(':');
  return colon != std::string_view::npos && number_in(name.substr(colon + 1)) ? name.substr(0, colon) : name;
}

std::string_view benchmark_of(std::string_view name) {
  return name.substr(0, name.find_first_of("/:"));
}

Meaning meaning_of(std::string_view name) {
  static const Regex percentile(R"((time|throughput|times|lat)_(9[\d.]+|99%)$)");
  static const Regex two_decimals("^[nr]ccl-.*bw$");
  Meaning meaning;
  const auto [benchmark, metric] = split_name(name, meaning);
  const std::string generic = lower_case(meaning.generic_name);
  const KnownName& known = known_name(generic);
  meaning.role = role_by_name(generic);
  meaning.better = known.better == Better::Neither ? direction_by_name(generic) : known.better;
  meaning.unit = known.unit;
  meaning.subject = known.subject.empty() ? benchmark : known.subject;
  meaning.advice = known.advice;
  meaning.scatter = percentile.matches(generic) ? usual_scatter::tail : known.scatter;
  meaning.resolution = two_decimals.matches(generic) ? 0.01 : 0;

  if (benchmark == "command") {
    meaning.subject = meaning.step;
  } else if (const Descriptor* descriptor = find_benchmark(benchmark)) {
    take_declaration(*descriptor, metric, meaning);
  }
  if (meaning.role == Role::Unknown && meaning.better != Better::Neither) {
    meaning.role = Role::Figure;
  }
  if (meaning.role != Role::Figure) {
    meaning.better = Better::Neither;
    meaning.unit = meaning.role == Role::Setting ? meaning.unit : "";
  }
  // One hiccup makes a tail. Stalls that matter show in the series of the step time itself.
  if (percentile.matches(generic) && generic.find("inference") != std::string::npos &&
      benchmark != "command") {
    meaning.role = Role::Setting;
  }
  meaning.marks_failure =
      !generic.ends_with("_ratio") && (benchmark != "command" || meaning.role != Role::Unknown);

  find_group(name, meaning);
  if (!meaning.of_group) {
    const bool rank_is_no_part =
        meaning.role == Role::ReturnCode && (known.rank != Kind::Gpu || known.subject.empty());
    find_part(name, rank_is_no_part ? Kind::Rank : known.rank, meaning);
  }
  find_size(name, meaning);
  return meaning;
}

}  // namespace sb
