#include "benchmarks/network/parameters.hpp"

#include "benchmarks/parameters.hpp"
#include "core/arguments.hpp"
#include "core/error.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"

namespace sb::network {
namespace {

void check_expression(std::string_view text) {
  if (expand(text, {{"LOCAL_RANK", "1"}}).find_first_of("$`") != std::string::npos) {
    throw InputError("only $NAME, ${NAME} and $((arithmetic)) are expanded");
  }
}

}  // namespace

Parameter expression_parameter(std::string name, std::string fallback, std::string help) {
  return {.name = std::move(name),
          .type = ValueType::Line,
          .fallback = std::move(fallback),
          .help = std::move(help),
          .check = check_expression};
}

Parameter message_size_parameter(std::string fallback, std::string help) {
  return {.name = "msg_size",
          .type = ValueType::Bytes,
          .fallback = std::move(fallback),
          .help = std::move(help),
          .is_list = true,
          .minimum = 1,
          .maximum = 1 << 30};
}

Parameter iterations_parameter() {
  return timed_count("iters", "messages");
}

Parameter timeout_parameter(std::string fallback, std::string help) {
  return {.name = "timeout",
          .type = ValueType::Real,
          .fallback = std::move(fallback),
          .help = std::move(help),
          .minimum = 0.01,
          .maximum = 86400};
}

Parameter gid_parameter() {
  return {.name = "gid_index",
          .type = ValueType::Integer,
          .help = "The port's GID to use; unset means none on InfiniBand, and the most routable on RoCE.",
          .minimum = 0,
          .maximum = 255};
}

Parameter slow_below_parameter() {
  return {.name = "slow_below",
          .type = ValueType::Real,
          .fallback = "80",
          .help = "Percent of the group's usual bandwidth below which a part is faulty; 0 judges none.",
          .minimum = 0,
          .maximum = 100};
}

std::vector<Parameter> with_pattern_parameters(std::vector<Parameter> own, std::string default_pattern) {
  using enum ValueType;
  own.insert(
      own.end(),
      {{.name = "pattern",
        .fallback = std::move(default_pattern),
        .help = "Which hosts meet in each round.",
        .choices = {"one-to-one", "ring", "one-to-many", "many-to-one", "topo-aware"}},
       {.name = "config", .type = Line, .help = "A file of rounds such as 0,1;2,3, in place of a pattern."},
       {.name = "hostfile",
        .type = Line,
        .help = "A file that picks and numbers the hosts; unset means all."},
       {.name = "ibnetdiscover", .type = Line, .help = "For topo-aware: a file with that program's output."},
       {.name = "ibstat",
        .type = Line,
        .help = "For topo-aware: a file of the hosts' GUIDs; unset asks them."},
       {.name = "min_dist",
        .type = Integer,
        .fallback = "2",
        .help = "For topo-aware: fewest hops.",
        .minimum = 0,
        .maximum = 64},
       {.name = "max_dist",
        .type = Integer,
        .fallback = "6",
        .help = "For topo-aware: most hops.",
        .minimum = 0,
        .maximum = 64}});
  return own;
}

void check_pattern_parameters(const Arguments& arguments) {
  if (arguments.text("pattern") == "topo-aware" && !arguments.given("ibnetdiscover") &&
      !arguments.given("config")) {
    throw InputError("the pattern 'topo-aware' needs the parameter 'ibnetdiscover'");
  }
  if (arguments.integer("min_dist") > arguments.integer("max_dist")) {
    throw InputError("min_dist is above max_dist");
  }
}

}  // namespace sb::network
