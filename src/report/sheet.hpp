#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "diagnose/fleet.hpp"

namespace sb {

struct SheetCell {
  /// A number that is not finite is an empty cell.
  std::variant<double, bool, std::string> value = absent;
  /// It breaks a rule.
  bool is_bad = false;
};

enum class NumberStyle {
  AsItIs,
  /// All of the column's numbers are whole.
  Whole,
  Rounded,
  /// A share, shown in percent.
  Variance,
};

struct SheetColumn {
  std::string name;
  NumberStyle style = NumberStyle::AsItIs;
  /// Its key in the JSON file, where that differs.
  std::string_view json_key;
};

/// A table whose cells are worked out as they are written, so that a large one takes no memory.
struct Sheet {
  std::vector<SheetColumn> columns;
  std::size_t rows = 0;
  /// May be called from several threads at once.
  std::function<SheetCell(std::size_t row, std::size_t column)> cell;

  /// Gives whole numbers the style that prints them without a point.
  void find_whole_columns();
  /// `digits` is for Rounded and Variance.
  std::string text(std::size_t row, std::size_t column, int digits) const;
};

/// Every value of every node.
Sheet raw_sheet(const Fleet& fleet);

}  // namespace sb
