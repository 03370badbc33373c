#include "diagnose/rules/criterion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"

namespace sb {
namespace {

using enum Expression::Op;
using Op = Expression::Op;
using Value = Criterion::Value;
using Collection = Criterion::Collection;
using Shared = std::shared_ptr<const Collection>;

constexpr std::size_t step_limit = 1'000'000;

bool gives_truth(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  if (expression.op == Conditional || expression.op == Or || expression.op == And) {
    return gives_truth(operands.back()) && gives_truth(operands[operands.size() - 2]);
  }
  return (expression.op >= Not && expression.op <= In) || expression.op == Truth || expression.op == Bool ||
         expression.op == All || expression.op == Any;
}

void collect_labels(const Expression& expression, std::vector<std::string>& labels) {
  const std::vector<Expression>& operands = expression.operands;
  if (expression.op == Subscript && operands[0].op == Variable && operands[0].variable == 0 &&
      operands[1].op == Text) {
    labels.push_back(operands[1].text);
  }
  for (const Expression& operand : operands) {
    collect_labels(operand, labels);
  }
}

bool has_comprehension(const Expression& expression) {
  return expression.op == Comprehension || std::ranges::any_of(expression.operands, has_comprehension);
}

double as_number(const Value& value) {
  if (const double* number = std::get_if<double>(&value)) {
    return *number;
  }
  throw CriterionError("a text, list or map stands where a number is needed");
}

Shared as_collection(const Value& value) {
  if (const Shared* collection = std::get_if<Shared>(&value)) {
    return *collection;
  }
  throw CriterionError("a single value stands where a list or map is needed");
}

bool is_true(const Value& value) {
  if (const Shared* collection = std::get_if<Shared>(&value)) {
    return !(*collection)->values.empty();
  }
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr ? !text->empty() : std::get<double>(value) != 0;
}

bool are_equal(const Value& left, const Value& right) {
  if (std::holds_alternative<Shared>(left) || std::holds_alternative<Shared>(right)) {
    throw CriterionError("lists and maps cannot be compared");
  }
  return left == right;
}

Value list_of(std::vector<Value> values) {
  return std::make_shared<const Collection>(Collection{.values = std::move(values)});
}

Value element_of(const Collection& collection, const Value& key) {
  const auto size = static_cast<double>(collection.values.size());
  if (const double* index = std::get_if<double>(&key); index != nullptr && !collection.is_map) {
    if (*index != std::floor(*index) || *index < -size || *index >= size) {
      throw CriterionError(fmt::format("a list has no item {}", *index));
    }
    return collection.values[static_cast<std::size_t>(*index < 0 ? *index + size : *index)];
  }
  const auto* text = std::get_if<std::string_view>(&key);
  const std::string_view name = text != nullptr ? *text : "";
  const auto found = std::ranges::find(collection.keys, name);
  if (found == collection.keys.end()) {
    throw CriterionError(fmt::format("there is no key '{}'", name));
  }
  return collection.values[found - collection.keys.begin()];
}

double finite(double value) {
  if (!std::isfinite(value)) {
    throw CriterionError("division by zero, or a result that is no real number");
  }
  return value;
}

double arithmetic(Op op, double left, double right) {
  switch (op) {
    case Add:
      return left + right;
    case Subtract:
      return left - right;
    case Multiply:
      return left * right;
    case Divide:
      return left / right;
    case Power:
      return std::pow(left, right);
    default:
      double rest = std::fmod(left, right);
      rest += rest != 0 && (rest < 0) != (right < 0) ? right : 0;
      return op == Modulo ? rest : std::round((left - rest) / right);
  }
}

/// Numbers and truths have paths of their own, since most criteria run on millions of values.
class Evaluator {
 public:
  explicit Evaluator(const Value& argument) : argument_(argument) {}

  bool truth(const Expression& at) {
    const std::vector<Expression>& in = at.operands;
    switch (at.op) {
      case Less:
        return number(in[0]) < number(in[1]);
      case LessOrEqual:
        return number(in[0]) <= number(in[1]);
      case Greater:
        return number(in[0]) > number(in[1]);
      case GreaterOrEqual:
        return number(in[0]) >= number(in[1]);
      case Equal:
      case NotEqual:
        return are_equal(value(in[0]), value(in[1])) == (at.op == Equal);
      case In:
        return std::ranges::any_of(
            items(in[1]), [item = value(in[0])](const Value& other) { return are_equal(item, other); });
      case Not:
      case Bool:
        return truth(in[0]) == (at.op == Bool);
      case All:
        return std::ranges::all_of(items(in[0]), is_true);
      case Any:
        return std::ranges::any_of(items(in[0]), is_true);
      default:
        return is_true(value(at));
    }
  }

 private:
  double number(const Expression& at) {
    const std::vector<Expression>& in = at.operands;
    switch (at.op) {
      case Number:
      case Truth:
        return at.number;
      case Variable:
        return as_number(variable(at));
      case Negate:
        return -number(in[0]);
      case Abs:
        return std::abs(number(in[0]));
      case Float:
        return number(in[0]);
      case Int:
        return std::trunc(number(in[0]));
      case Round:
        return rounded(number(in[0]), in.size() > 1 ? number(in[1]) : 0);
      case Len:
        return static_cast<double>(as_collection(value(in[0]))->values.size());
      case Sum:
      case Min:
      case Max:
        return reduced(at);
      default:
        return at.op >= Add && at.op <= Power ? finite(arithmetic(at.op, number(in[0]), number(in[1])))
                                              : as_number(value(at));
    }
  }

  Value value(const Expression& at) {
    const std::vector<Expression>& in = at.operands;
    switch (at.op) {
      case Text:
        return std::string_view(at.text);
      case Variable:
        return variable(at);
      case List:
        return list(at);
      case Comprehension:
        return comprehension(at);
      case Subscript:
        return element_of(*as_collection(value(in[0])), value(in[1]));
      case Conditional:
        return value(in[truth(in[0]) ? 1 : 2]);
      case Or:
      case And: {
        Value left = value(in[0]);
        return is_true(left) == (at.op == Or) ? left : value(in[1]);
      }
      case Keys:
        return list_of(items(in[0]));
      case Values:
        return list_of(within_limit(as_collection(value(in[0]))->values));
      default:
        return at.op != Truth && gives_truth(at) ? static_cast<double>(truth(at)) : number(at);
    }
  }

  const Value& variable(const Expression& at) const {
    return at.variable == 0 ? argument_ : elements_[at.variable - 1];
  }

  static double rounded(double value, double digits) {
    // Ten to a power is inexact below zero, and the wider type keeps 2.675 from rounding up.
    const long double scale = std::pow(10.0L, std::abs(digits));
    return finite(static_cast<double>(digits < 0 ? std::nearbyint(value / scale) * scale
                                                 : std::nearbyint(value * scale) / scale));
  }

  std::vector<Value> within_limit(std::vector<Value> values) {
    steps_ += values.size();
    if (steps_ > step_limit) {
      throw CriterionError(fmt::format("it takes more than the limit of {} steps", step_limit));
    }
    return values;
  }

  /// What Python's `for` would visit.
  std::vector<Value> items(const Expression& at) {
    const Shared collection = as_collection(value(at));
    return within_limit(collection->is_map
                            ? std::vector<Value>(collection->keys.begin(), collection->keys.end())
                            : collection->values);
  }

  Value list(const Expression& at) {
    std::vector<Value> values;
    values.reserve(at.operands.size());
    for (const Expression& operand : at.operands) {
      values.push_back(value(operand));
    }
    return list_of(std::move(values));
  }

  Value comprehension(const Expression& at) {
    std::vector<Value> values;
    for (const Value& element : items(at.operands[1])) {
      elements_.push_back(element);
      if (at.operands.size() < 3 || truth(at.operands[2])) {
        values.push_back(value(at.operands[0]));
      }
      elements_.pop_back();
    }
    return list_of(std::move(values));
  }

  double reduced(const Expression& at) {
    std::vector<double> numbers;
    std::ranges::transform(items(at.operands[0]), std::back_inserter(numbers), as_number);
    if (at.op == Sum) {
      return std::accumulate(numbers.begin(), numbers.end(), 0.0);
    }
    if (numbers.empty()) {
      throw CriterionError("min() or max() of no values");
    }
    return at.op == Min ? std::ranges::min(numbers) : std::ranges::max(numbers);
  }

  const Value& argument_;
  std::vector<Value> elements_;
  std::size_t steps_ = 0;
};

}  // namespace

Criterion::Criterion(std::string text)
    : text_(std::move(text)), body_(parse_lambda(text_)), has_loops_(has_comprehension(body_)) {
  if (!gives_truth(body_)) {
    throw InputError("must give true or false, as a comparison does");
  }
}

std::vector<std::string> Criterion::labels() const {
  std::vector<std::string> labels;
  collect_labels(body_, labels);
  return labels;
}

bool Criterion::is_met(double x) const {
  return is_met(Value(x));
}

bool Criterion::is_met(const Value& label) const {
  return Evaluator(label).truth(body_);
}

}  // namespace sb
