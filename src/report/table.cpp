#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace sb {

std::string aligned_text(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : table) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += fmt::format("{:<{}}", printable(row[column]), widths[column] + 2);
    }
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

}  // namespace sb
