#include "benchmarks/network/parameters.hpp"

#include "core/error.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"

namespace sb::network {

void check_expression(std::string_view text) {
  expand(text, {{"LOCAL_RANK", "1"}});
}

void check_message_size(std::string_view text) {
  if (parse_bytes(text) > 1 << 30) {
    throw InputError("a message has at most 1G");
  }
}

Parameter iterations_parameter() {
  return {.name = "iters",
          .type = ValueType::Integer,
          .help = "Messages to time; unset samples until the figure is sure.",
          .minimum = 1};
}

Parameter timeout_parameter() {
  return {.name = "timeout",
          .type = ValueType::Real,
          .fallback = "10",
          .help = "Seconds without progress after which a transfer has failed.",
          .minimum = 0.01};
}

std::vector<Parameter> with_pattern_parameters(std::vector<Parameter> own, std::string default_pattern) {
  own.insert(own.end(), {
                            {.name = "pattern",
                             .fallback = std::move(default_pattern),
                             .help = "Which hosts meet in each round.",
                             .choices = {"ring", "one-to-many", "many-to-one"}},
                        });
  return own;
}

}  // namespace sb::network
