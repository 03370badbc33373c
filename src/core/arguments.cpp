#include "core/arguments.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "core/error.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

constexpr std::size_t item_limit = 10'000;

std::int64_t whole_value(const Parameter& parameter, std::string_view item) {
  return parameter.type == ValueType::Bytes ? parse_bytes(item) : parse_integer(item);
}

void check_bounds(const Parameter& parameter, double value) {
  if (parameter.minimum && value < *parameter.minimum) {
    throw InputError(fmt::format("{} is below the minimum of {}", value, *parameter.minimum));
  }
  if (parameter.maximum && value > *parameter.maximum) {
    throw InputError(fmt::format("{} is above the maximum of {}", value, *parameter.maximum));
  }
}

std::string checked_item(const Parameter& parameter, std::string item) {
  switch (parameter.type) {
    case ValueType::Flag:
      item = parse_flag(item) ? "true" : "false";
      break;
    case ValueType::Integer:
    case ValueType::Bytes:
      check_bounds(parameter, static_cast<double>(whole_value(parameter, item)));
      break;
    case ValueType::Real:
      check_bounds(parameter, parse_real(item));
      break;
    case ValueType::Word:
    case ValueType::Line:
      break;
  }
  if (!parameter.choices.empty()) {
    item = lower_case(item);
    if (!contains(parameter.choices, item)) {
      throw InputError(fmt::format("{} (one of {})", unknown_name("value", item, parameter.choices),
                                   join(parameter.choices, ", ")));
    }
  }
  if (parameter.check != nullptr) {
    parameter.check(item);
  }
  return item;
}

}  // namespace

std::vector<std::string> checked_items(const Parameter& parameter, std::span<const std::string> written) {
  std::vector<std::string> items;
  for (const std::string& text : written) {
    const bool kept_whole = parameter.type == ValueType::Line;
    for (std::string& word : kept_whole ? std::vector{text} : split_words(text)) {
      items.push_back(checked_item(parameter, std::move(word)));
      if (items.size() > item_limit) {
        throw InputError(fmt::format("has more than the limit of {} values", item_limit));
      }
    }
  }
  if (!parameter.is_list && items.size() != 1) {
    throw InputError(fmt::format("takes one value, not {}", items.size()));
  }
  return items;
}

void check_arguments(const Descriptor& benchmark, const GivenArguments& given) {
  for (const Parameter& parameter : benchmark.parameters) {
    if (parameter.required && !given.contains(parameter.name)) {
      throw InputError(fmt::format("the parameter '{}' is required", parameter.name));
    }
  }
  if (benchmark.check != nullptr) {
    benchmark.check(Arguments(benchmark, given));
  }
}

Arguments::Arguments(const Descriptor& benchmark, GivenArguments given)
    : benchmark_(&benchmark), given_(std::move(given)) {}

const Parameter& Arguments::parameter(std::string_view name) const {
  const Parameter* found = find_parameter(*benchmark_, name);
  if (found == nullptr) {
    throw std::logic_error(fmt::format("{} has no parameter '{}'", benchmark_->name, name));
  }
  return *found;
}

bool Arguments::given(std::string_view name) const {
  return given_.contains(parameter(name).name);
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  const auto found = given_.find(name);
  return found != given_.end() ? found->second : split_words(parameter(name).fallback);
}

std::string Arguments::text(std::string_view name) const {
  return join(texts(name), " ");
}

bool Arguments::flag(std::string_view name) const {
  return text(name) == "true";
}

double Arguments::real(std::string_view name) const {
  return parse_real(text(name));
}

std::int64_t Arguments::integer(std::string_view name) const {
  return whole_value(parameter(name), text(name));
}

std::optional<std::int64_t> Arguments::optional_integer(std::string_view name) const {
  return texts(name).empty() ? std::nullopt : std::optional(integer(name));
}

std::vector<std::int64_t> Arguments::integers(std::string_view name) const {
  std::vector<std::int64_t> values;
  for (const std::string& item : texts(name)) {
    values.push_back(whole_value(parameter(name), item));
  }
  return values;
}

}  // namespace sb
