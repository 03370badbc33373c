#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace sb {

Table padded(Table table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  for (auto& row : table) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column].resize(widths[column], ' ');
    }
  }
  return table;
}

std::string aligned_text(const Table& table) {
  std::string text;
  for (const auto& row : padded(table)) {
    const std::string line = printable(join(row, "  "));
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string text;
  for (const std::string& cell : cells) {
    text += "| ";
    text += printable(cell.find('|') == std::string::npos ? cell : join(split(cell, '|'), "\\|"));
    text += ' ';
  }
  return text + "|\n";
}

std::string markdown_text(const Table& table) {
  std::string text;
  for (const auto& row : table) {
    text += markdown_row(row);
    if (&row == &table.front()) {
      text += markdown_row(std::vector<std::string>(row.size(), "---"));
    }
  }
  return text;
}

std::string csv_text(const Table& table) {
  std::string text;
  for (std::vector<std::string> row : table) {
    for (std::string& cell : row) {
      cell = printable(cell);
      const bool is_number = cell.find_first_not_of("0123456789.e+-") == std::string::npos &&
                             cell.find_first_of("+-", 1) >= cell.find('e');
      if (trim(cell).find_first_of("=+-@") == 0 && !is_number) {
        cell = fmt::format("'{}", cell);
      }
      if (cell.find_first_of(",\"") != std::string::npos) {
        cell = fmt::format("\"{}\"", join(split(cell, '"'), "\"\""));
      }
    }
    text += join(row, ",") + '\n';
  }
  return text;
}

}  // namespace sb
