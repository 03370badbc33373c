#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "report/sheet.hpp"

namespace sb {

struct Worksheet {
  std::string name;
  Sheet sheet;
  /// No header, and equal neighbours in the first column are merged.
  bool is_outline = false;
};

/// Writes an Excel file, in which text is never a formula. Throws InputError past Excel's limits.
void write_workbook(const std::filesystem::path& path, const std::vector<Worksheet>& worksheets);

}  // namespace sb
