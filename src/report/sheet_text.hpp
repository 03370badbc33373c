#pragma once

#include <string>
#include <string_view>

#include "os/output_file.hpp"
#include "report/sheet.hpp"

// A sheet in each text format. The first column names the row.
namespace sb {

void write_json(const Sheet& sheet, os::OutputFile& file);
void write_json_lines(const Sheet& sheet, os::OutputFile& file);
void write_markdown(const Sheet& sheet, int digits, os::OutputFile& file);
/// A bare table element.
void write_html(const Sheet& sheet, int digits, os::OutputFile& file);

/// Users' text, so that no viewer takes it for markup.
std::string html_escaped(std::string_view text);
std::string markdown_escaped(std::string_view text);

}  // namespace sb
