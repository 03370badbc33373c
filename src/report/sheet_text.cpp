#include "report/sheet_text.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <utility>

#include "core/text.hpp"
#include "diagnose/json_strings.hpp"
#include "diagnose/parallel.hpp"
#include "report/numbers.hpp"
#include "report/table.hpp"

namespace sb {
namespace {

void write_rows(const Sheet& sheet, os::OutputFile& file,
                const std::function<std::string(std::size_t row)>& text_of) {
  std::vector<std::string> texts(sheet.rows);
  parallel_in_order(
      texts.size(), [&](std::size_t row) { texts[row] = text_of(row); },
      [&](std::size_t row) { file.write(std::exchange(texts[row], {})); });
}

std::string json_value(const Sheet& sheet, std::size_t row, std::size_t column) {
  const auto value = sheet.cell(row, column).value;
  if (const auto* text = std::get_if<std::string>(&value)) {
    return json_string(*text);
  }
  if (const bool* flag = std::get_if<bool>(&value)) {
    return *flag ? "true" : "false";
  }
  const double number = std::get<double>(value);
  if (!std::isfinite(number)) {
    return R"("N/A")";
  }
  if (sheet.columns[column].style == NumberStyle::Whole) {
    return sheet.text(row, column, 0);
  }
  // SuperBench keeps ten decimals; a larger number has no more than that.
  constexpr double scale = 1e10;
  return float_text(std::abs(number) * scale < 0x1p53
                        ? static_cast<double>(std::round(number * static_cast<long double>(scale))) / scale
                        : number);
}

}  // namespace

void write_json(const Sheet& sheet, os::OutputFile& file) {
  std::vector<std::string> keys;
  keys.reserve(sheet.columns.size());
  for (const SheetColumn& column : sheet.columns) {
    keys.push_back(fmt::format("{}\n        {}: ", keys.empty() ? "" : ",",
                               json_string(column.json_key.empty() ? column.name : column.json_key)));
  }
  file.write("[");
  write_rows(sheet, file, [&](std::size_t row) {
    std::string text = row == 0 ? "\n    {" : ",\n    {";
    for (std::size_t column = 0; column < keys.size(); ++column) {
      text.append(keys[column]).append(json_value(sheet, row, column));
    }
    return text.append("\n    }");
  });
  file.write(sheet.rows == 0 ? "]" : "\n]");
}

void write_json_lines(const Sheet& sheet, os::OutputFile& file) {
  std::vector<std::string> keys;
  keys.reserve(sheet.columns.size());
  for (const SheetColumn& column : sheet.columns) {
    keys.push_back(json_string(column.name) + ": ");
  }
  write_rows(sheet, file, [&](std::size_t row) {
    std::string text = "{";
    for (std::size_t column = 1; column < keys.size(); ++column) {
      text.append(keys[column]).append(json_value(sheet, row, column)).append(", ");
    }
    return text.append(keys.front()).append(json_value(sheet, row, 0)).append("}\n");
  });
}

void write_markdown(const Sheet& sheet, int digits, os::OutputFile& file) {
  std::vector<std::string> header;
  header.reserve(sheet.columns.size());
  for (const SheetColumn& column : sheet.columns) {
    header.push_back(markdown_escaped(column.name));
  }
  file.write(sheet.rows == 0 ? "" : markdown_text({header}));
  write_rows(sheet, file, [&](std::size_t row) {
    std::vector<std::string> cells(header.size());
    for (std::size_t column = 0; column < cells.size(); ++column) {
      cells[column] = markdown_escaped(sheet.text(row, column, digits));
    }
    return markdown_row(cells);
  });
}

void write_html(const Sheet& sheet, int digits, os::OutputFile& file) {
  file.write("<table>\n<thead>\n<tr>\n");
  for (const SheetColumn& column : sheet.columns) {
    file.write(fmt::format("<th>{}</th>\n", html_escaped(column.name)));
  }
  file.write("</tr>\n</thead>\n<tbody>\n");
  write_rows(sheet, file, [&](std::size_t row) {
    std::string text = "<tr>\n";
    for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
      text += fmt::format("<td>{}</td>\n", html_escaped(sheet.text(row, column, digits)));
    }
    return text + "</tr>\n";
  });
  file.write("</tbody>\n</table>\n");
}

std::string html_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const std::size_t special = std::string_view("&<>\"").find(letter);
    if (special == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += std::array{"&amp;", "&lt;", "&gt;", "&quot;"}.at(special);
    }
  }
  return escaped;
}

std::string markdown_escaped(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // Only what could open a tag or a link, or end a cell, so that criteria stay as they were written.
    const unsigned char next = at + 1 < text.size() ? text[at + 1] : ' ';
    const bool opens_tag =
        text[at] == '<' && (std::isalpha(next) != 0 || next == '/' || next == '!' || next == '?');
    const bool is_markup =
        opens_tag || (text[at] == ']' && next == '(') || (text[at] == '\\' && next == '|') || text[at] == '`';
    if (is_markup) {
      escaped += opens_tag ? "&lt;" : fmt::format("&#{};", static_cast<int>(text[at]));
    } else {
      escaped += text[at];
    }
  }
  return escaped;
}

}  // namespace sb
