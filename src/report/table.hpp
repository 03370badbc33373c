#pragma once

#include <string>
#include <vector>

namespace sb {

/// Rows of cells; the first is the header.
using Table = std::vector<std::vector<std::string>>;

/// With spaces behind each cell, so that a column has one width.
Table padded(Table table);

/// For a terminal.
std::string aligned_text(const Table& table);
std::string markdown_text(const Table& table);
std::string markdown_row(const std::vector<std::string>& cells);

/// A cell that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_text(const Table& table);

}  // namespace sb
