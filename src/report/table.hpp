#pragma once

#include <string>
#include <vector>

namespace sb {

/// Rows of cells; the first is the header.
using Table = std::vector<std::vector<std::string>>;

/// Columns padded with spaces, for a terminal.
std::string aligned_text(const Table& table);
std::string markdown_text(const Table& table);
std::string markdown_row(const std::vector<std::string>& cells);

}  // namespace sb
