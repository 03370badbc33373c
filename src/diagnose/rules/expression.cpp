#include "diagnose/rules/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

using enum Expression::Op;
using Op = Expression::Op;

constexpr std::size_t length_limit = 2000;
constexpr int depth_limit = 64;
/// A chained comparison repeats its middle operand, so a short text can grow into a large tree.
constexpr std::size_t size_limit = 5000;

struct Spelling {
  std::string_view word;
  Op op;
  std::size_t most_arguments = 1;
};

constexpr auto comparisons = std::to_array<Spelling>({{"<", Less},
                                                      {"<=", LessOrEqual},
                                                      {">", Greater},
                                                      {">=", GreaterOrEqual},
                                                      {"==", Equal},
                                                      {"!=", NotEqual},
                                                      {"in", In}});
constexpr auto ors = std::to_array<Spelling>({{"or", Or}});
constexpr auto ands = std::to_array<Spelling>({{"and", And}});
constexpr auto sums = std::to_array<Spelling>({{"+", Add}, {"-", Subtract}});
constexpr auto products =
    std::to_array<Spelling>({{"*", Multiply}, {"/", Divide}, {"//", FloorDivide}, {"%", Modulo}});
constexpr auto methods = std::to_array<Spelling>({{"values", Values}, {"keys", Keys}});
constexpr auto functions = std::to_array<Spelling>({{"abs", Abs},
                                                    {"all", All},
                                                    {"any", Any},
                                                    {"bool", Bool},
                                                    {"float", Float},
                                                    {"int", Int},
                                                    {"len", Len},
                                                    {"list", Keys},
                                                    {"max", Max, size_limit},
                                                    {"min", Min, size_limit},
                                                    {"round", Round, 2},
                                                    {"sum", Sum}});

std::vector<std::string_view> tokens_of(std::string_view text) {
  static const Regex token(
      R"(^(?:(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|"[^"\\]*"|'[^'\\]*'|[<>=!:]=|\*\*|//|<<|>>|[\x80-\xff]+|.))");
  std::vector<std::string_view> tokens;
  for (text = trim(text); !text.empty() && text.front() != '#';
       text = trim(text.substr(tokens.back().size()))) {
    tokens.push_back(token.search(text)->front());
  }
  return tokens;
}

bool is_name(std::string_view token) {
  return !token.empty() &&
         (std::isalpha(static_cast<unsigned char>(token.front())) != 0 || token.front() == '_');
}

template <class... Operands>
Expression make(Op op, Operands... operands) {
  Expression made{.op = op};
  (made.operands.push_back(std::move(operands)), ...);
  return made;
}

std::size_t size_of(const Expression& expression) {
  std::size_t size = 1;
  for (const Expression& operand : expression.operands) {
    size += size_of(operand);
  }
  return size;
}

/// Names are bound once all is parsed, since a comprehension's item comes before its variable.
void bind(Expression& expression, std::vector<std::string>& scope) {
  if (expression.op == Variable) {
    const auto found = std::ranges::find(scope.rbegin(), scope.rend(), expression.text);
    if (found == scope.rend()) {
      throw InputError(unknown_name("name", expression.text, scope));
    }
    expression.variable = scope.rend() - found - 1;
  }
  for (Expression& operand : expression.operands) {
    const bool sees_element = expression.op == Comprehension && &operand != &expression.operands[1];
    if (sees_element) {
      scope.push_back(expression.text);
    }
    bind(operand, scope);
    scope.resize(scope.size() - (sees_element ? 1 : 0));
  }
}

/// One method for each level of Python's precedence, from the loosest.
class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokens_of(text)) {}

  Expression lambda() {
    if (!accept("lambda")) {
      throw InputError("must start with 'lambda', as in 'lambda x: x < -0.05'");
    }
    std::vector<std::string> scope = {name()};
    expect(":");
    Expression body = conditional();
    if (!peek().empty()) {
      refuse("the end");
    }
    bind(body, scope);
    return body;
  }

 private:
  using Level = Expression (Parser::*)();

  std::string_view peek() const { return at_ < tokens_.size() ? tokens_[at_] : ""; }

  bool accept(std::string_view word) {
    const bool found = peek() == word;
    at_ += found ? 1 : 0;
    return found;
  }

  const Spelling* accept(std::span<const Spelling> spellings) {
    const auto found = std::ranges::find(spellings, peek(), &Spelling::word);
    return found != spellings.end() && accept(found->word) ? &*found : nullptr;
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    if (peek().starts_with("\xC2\xA0")) {
      throw InputError("has a no-break space; type a plain one in its place");
    }
    throw InputError(peek().empty()
                         ? fmt::format("ends where {} was expected", expected)
                         : fmt::format("'{}' is not supported here; expected {}", peek(), expected));
  }

  void expect(std::string_view word) {
    if (!accept(word)) {
      refuse(fmt::format("'{}'", word));
    }
  }

  std::string name() {
    if (!is_name(peek()) || peek() == "lambda") {
      refuse("a name");
    }
    return std::string(tokens_[at_++]);
  }

  Expression nested(Level level) {
    if (++depth_ > depth_limit) {
      throw InputError(fmt::format("is nested deeper than the limit of {}", depth_limit));
    }
    Expression inner = (this->*level)();
    --depth_;
    return inner;
  }

  Expression from_left(std::span<const Spelling> spellings, Level tighter) {
    Expression left = (this->*tighter)();
    while (const Spelling* spelling = accept(spellings)) {
      left = make(spelling->op, std::move(left), (this->*tighter)());
    }
    return left;
  }

  Expression conditional() {
    Expression chosen = disjunction();
    if (!accept("if")) {
      return chosen;
    }
    Expression condition = disjunction();
    expect("else");
    return make(Conditional, std::move(condition), std::move(chosen), nested(&Parser::conditional));
  }

  Expression disjunction() { return from_left(ors, &Parser::conjunction); }
  Expression conjunction() { return from_left(ands, &Parser::negation); }
  Expression negation() { return accept("not") ? make(Not, nested(&Parser::negation)) : comparison(); }

  Expression comparison() {
    Expression left = sum();
    std::optional<Expression> chain;
    for (;;) {
      const bool negated = accept("not");
      if (negated && peek() != "in") {
        refuse("'in'");
      }
      const Spelling* spelling = accept(comparisons);
      if (spelling == nullptr) {
        return chain ? std::move(*chain) : std::move(left);
      }
      Expression right = sum();
      Expression link = make(spelling->op, std::move(left), right);
      link = negated ? make(Not, std::move(link)) : std::move(link);
      chain = chain ? make(And, std::move(*chain), std::move(link)) : std::move(link);
      if (size_of(*chain) > size_limit) {
        throw InputError(fmt::format("has more terms than the limit of {}", size_limit));
      }
      left = std::move(right);
    }
  }

  Expression sum() { return from_left(sums, &Parser::product); }
  Expression product() { return from_left(products, &Parser::signed_term); }

  Expression signed_term() {
    if (const Spelling* sign = accept(sums)) {
      return make(sign->op == Add ? Float : Negate, nested(&Parser::signed_term));
    }
    Expression base = suffixed();
    return accept("**") ? make(Power, std::move(base), nested(&Parser::signed_term)) : std::move(base);
  }

  Expression suffixed() {
    Expression value = atom();
    for (;;) {
      if (accept("[")) {
        value = make(Subscript, std::move(value), nested(&Parser::conditional));
        expect("]");
      } else if (accept(".")) {
        const Spelling* method = accept(methods);
        if (method == nullptr) {
          refuse("values() or keys()");
        }
        expect("(");
        expect(")");
        value = make(method->op, std::move(value));
      } else {
        return value;
      }
    }
  }

  Expression atom() {
    const std::string_view token = peek();
    if (accept("(")) {
      std::vector<Expression> items = items_until(")");
      const bool is_tuple = items.size() != 1 || tokens_[at_ - 2] == ",";
      return is_tuple ? Expression{.op = List, .operands = std::move(items)} : std::move(items.front());
    }
    if (accept("[")) {
      std::vector<Expression> items = items_until("]");
      return ended_with_comprehension_ ? std::move(items.front())
                                       : Expression{.op = List, .operands = std::move(items)};
    }
    if (accept("True") || accept("False")) {
      return {.op = Truth, .number = token == "True" ? 1.0 : 0.0};
    }
    if (token.size() > 1 && (token.front() == '"' || token.front() == '\'') && accept(token)) {
      return {.op = Text, .text = std::string(token.substr(1, token.size() - 2))};
    }
    if (token.find_first_of("0123456789.") == 0 && token != "." && accept(token)) {
      return {.op = Number, .number = parse_real(join(split(token, '_'), ""))};
    }
    if (!is_name(token)) {
      refuse("a value");
    }
    const bool is_call = at_ + 1 < tokens_.size() && tokens_[at_ + 1] == "(";
    return is_call ? call() : Expression{.op = Variable, .text = name()};
  }

  Expression call() {
    const Spelling* function = accept(functions);
    if (function == nullptr) {
      refuse("one of abs, all, any, bool, float, int, len, list, max, min, round and sum");
    }
    expect("(");
    std::vector<Expression> arguments = items_until(")");
    if (arguments.empty() || arguments.size() > function->most_arguments) {
      throw InputError(
          fmt::format("{}() cannot take {}", function->word, counted(arguments.size(), "argument")));
    }
    if (arguments.size() > 1 && function->op != Round) {
      return make(function->op, Expression{.op = List, .operands = std::move(arguments)});
    }
    return {.op = function->op, .operands = std::move(arguments)};
  }

  /// Values with commas between, or one comprehension.
  std::vector<Expression> items_until(std::string_view closing) {
    std::vector<Expression> items;
    bool is_comprehension = false;
    while (peek() != closing) {
      items.push_back(nested(&Parser::conditional));
      is_comprehension = items.size() == 1 && accept("for");
      if (is_comprehension) {
        items.front() = comprehension(std::move(items.front()));
      }
      if (is_comprehension || !accept(",")) {
        break;
      }
    }
    expect(closing);
    ended_with_comprehension_ = is_comprehension;
    return items;
  }

  Expression comprehension(Expression item) {
    std::string variable = name();
    expect("in");
    Expression made = make(Comprehension, std::move(item), nested(&Parser::disjunction));
    made.text = std::move(variable);
    if (accept("if")) {
      made.operands.push_back(nested(&Parser::disjunction));
    }
    return made;
  }

  std::vector<std::string_view> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool ended_with_comprehension_ = false;
};

}  // namespace

Expression parse_lambda(std::string_view text) {
  if (text.size() > length_limit) {
    throw InputError(fmt::format("is longer than the limit of {} bytes", length_limit));
  }
  return Parser(text).lambda();
}

}  // namespace sb
