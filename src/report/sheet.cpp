#include "report/sheet.hpp"

#include "report/numbers.hpp"

namespace sb {

void Sheet::find_whole_columns() {
  constexpr double largest_exact = 0x1p53;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    bool is_whole = columns[column].style != NumberStyle::Variance;
    for (std::size_t row = 0; row < rows && is_whole; ++row) {
      const SheetCell found = cell(row, column);
      const double* number = std::get_if<double>(&found.value);
      is_whole = number != nullptr && (!std::isfinite(*number) ||
                                       (*number == std::floor(*number) && std::abs(*number) < largest_exact));
    }
    columns[column].style = is_whole ? NumberStyle::Whole : columns[column].style;
  }
}

std::string Sheet::text(std::size_t row, std::size_t column, int digits) const {
  const auto value = cell(row, column).value;
  if (const auto* text = std::get_if<std::string>(&value)) {
    return *text;
  }
  if (const bool* flag = std::get_if<bool>(&value)) {
    return *flag ? "True" : "False";
  }
  const double number = std::get<double>(value);
  if (!std::isfinite(number)) {
    return "N/A";
  }
  switch (columns[column].style) {
    case NumberStyle::Whole:
      return std::to_string(static_cast<std::int64_t>(number));
    case NumberStyle::Rounded:
      return float_text(rounded(number, digits));
    case NumberStyle::Variance:
      return float_text(rounded(100 * number, digits)) + '%';
    default:
      return float_text(number);
  }
}

Sheet raw_sheet(const Fleet& fleet) {
  Sheet sheet{.columns = {{"index"}}, .rows = fleet.nodes.size()};
  for (const Column& column : fleet.columns) {
    sheet.columns.push_back({column.name});
  }
  sheet.cell = [&fleet](std::size_t row, std::size_t column) {
    return column == 0 ? SheetCell{fleet.nodes[row].name}
                       : SheetCell{fleet.columns[column - 1].at(static_cast<int>(row))};
  };
  return sheet;
}

}  // namespace sb
