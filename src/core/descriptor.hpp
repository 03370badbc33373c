#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

namespace sb {

class Arguments;

/// What one rank of a benchmark covers when the config gives no modes.
enum class Scope {
  Gpu,    ///< One rank for each GPU.
  Node,   ///< One rank for each host.
  Group,  ///< Ranks on all hosts work together: one for each GPU, or for each host if no GPU is used.
};

enum class WorkerKind { Host, Gpu };

enum class ValueType {
  Flag,
  Integer,
  Real,
  Bytes,
  Word,  ///< Text; in a list, spaces separate the items.
  Line,  ///< Text that is kept whole.
};

struct Parameter {
  std::string name;
  ValueType type = ValueType::Word;
  /// As a user would write it, with spaces between a list's items. Empty means unset.
  std::string fallback;
  std::string help;
  bool is_list = false;
  bool required = false;
  /// Lower case; the user's spelling may have any case.
  std::vector<std::string> choices;
  std::optional<double> minimum;
  std::optional<double> maximum;
  /// Throws InputError for an item that the type alone does not rule out.
  void (*check)(std::string_view item) = nullptr;
};

enum class Better { Higher, Lower, Neither };

/// How the ranks of one host share a metric in the summary.
enum class Reporting {
  EachRank,  ///< Suffixed with `:rank` where the host has several ranks.
  Once,      ///< One rank reports it, or its name already says which part it is about.
  Maximum,   ///< The largest value among the ranks.
};

/// What the diagnosis may conclude from a metric.
enum class MetricRole {
  Figure,            ///< It speaks of the rank that reports it.
  GroupPace,         ///< In a group it is the slowest rank's, and the first rank reports it for all.
  OwnWork,           ///< The part of a group's step that is this rank's own.
  Waiting,           ///< The part that it spends waiting for the others.
  Fingerprint,       ///< A hash, which is equal wherever the basis is.
  FingerprintBasis,  ///< A hash of all that may rightly change the fingerprint. Named after it, with
                     ///< `_basis`.
};

struct Metric {
  /// `{placeholders}` stand for the parts that vary, as in `{op}_{size}_busbw`.
  std::string name;
  std::string unit;
  Better better = Better::Higher;
  /// What a finding calls it, such as "host copies". Metrics with one subject share their causes.
  std::string subject;
  std::string help;
  Reporting reporting = Reporting::EachRank;
  MetricRole role = MetricRole::Figure;
};

/// A benchmark that differs from the others of its family only in its name and some defaults.
struct Variant {
  std::string name;
  std::map<std::string, std::string> defaults;
};

/// All that is known of a benchmark without running it.
struct Descriptor {
  std::string name;
  std::string summary;
  Scope scope = Scope::Node;
  WorkerKind worker = WorkerKind::Host;
  /// A host's GPUs share the thing measured, so they are tested in turn.
  bool one_at_a_time = false;
  /// Without a `timeout`, a rank that makes no progress for this long has hung.
  Seconds patience{300};
  std::vector<Parameter> parameters;
  std::vector<Metric> metrics;
  /// Throws InputError for parameters that contradict one another.
  void (*check)(const Arguments& arguments) = nullptr;
  /// Even in `local` mode it needs all hosts at once, unless the parameter of this name is set.
  std::string local_mode_spans_hosts_unless;
  /// Its data travels through MPI, so a mode's `mca` settings apply to it.
  bool takes_mca = false;
  /// What does the work, where the name suggests a framework. Results and the run's output state it.
  std::string engine;
  /// The catalogue lists these in its place.
  std::vector<Variant> variants;
  /// For a variant in the catalogue, the name of the descriptor that it came from.
  std::string family;
};

/// The parameters that every benchmark takes beside its own.
const std::vector<Parameter>& common_parameters();

/// Searches the benchmark's own parameters, then the common ones.
const Parameter* find_parameter(const Descriptor& benchmark, std::string_view name);
std::vector<std::string> parameter_names(const Descriptor& benchmark);

/// The first metric whose pattern fits `name`, which has no benchmark in front and no rank behind.
const Metric* find_metric(const Descriptor& benchmark, std::string_view name);

std::string_view to_string(Scope scope);
std::string_view to_string(Better better);
/// The type as users read it, such as "list of integers".
std::string describe_type(const Parameter& parameter);

}  // namespace sb
