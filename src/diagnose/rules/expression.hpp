#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sb {

/// A node of a criterion's syntax tree.
struct Expression {
  enum class Op {
    Number,
    Truth,
    Text,
    Variable,
    List,
    /// Operands: the item, the collection, and perhaps a condition. Each element in turn is the next
    /// variable.
    Comprehension,
    Subscript,
    /// Operands: the condition, then the two choices.
    Conditional,
    Or,
    And,
    Not,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    Negate,
    Abs,
    All,
    Any,
    Bool,
    Float,
    Int,
    Len,
    Max,
    Min,
    Round,
    Sum,
    Keys,
    Values,
  };

  Op op = Op::Number;
  double number = 0;
  std::string text;
  /// Variables are numbered from the lambda's parameter inwards.
  std::size_t variable = 0;
  std::vector<Expression> operands;
};

/// Parses `lambda name: expression` in the part of Python that docs/diagnosis.md lists. Throws InputError,
/// naming what it does not take.
Expression parse_lambda(std::string_view text);

}  // namespace sb
