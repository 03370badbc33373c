#include "report/workbook.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>

#include "core/error.hpp"
#include "core/regex.hpp"
#include "diagnose/json_strings.hpp"
#include "report/sheet_text.hpp"
#include "report/zip_file.hpp"

// The parts of an Office Open XML workbook (ECMA-376) that a table needs. Spreadsheet libraries write one
// cell at a time on one thread, and a large fleet has ten million.
namespace sb {
namespace {

constexpr std::size_t most_columns = 16'384;
constexpr std::size_t most_rows = 1'048'575;
constexpr std::size_t longest_text = 32'000;

constexpr std::string_view declaration = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
constexpr std::string_view schemas = "http://schemas.openxmlformats.org";

/// In the order of `cellXfs` below.
enum class CellStyle { Plain, Variance, Bad, BadVariance, Heading };

constexpr std::string_view styles =
    R"(<fonts count="3"><font><sz val="11"/><name val="Calibri"/></font>)"
    R"(<font><sz val="11"/><color rgb="FF9C0006"/><name val="Calibri"/></font>)"
    R"(<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>)"
    R"(<fills count="3"><fill><patternFill patternType="none"/></fill>)"
    R"(<fill><patternFill patternType="gray125"/></fill>)"
    R"(<fill><patternFill patternType="solid"><fgColor rgb="FFFFC7CE"/></patternFill></fill></fills>)"
    R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
    R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
    R"(<cellXfs count="5"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>)"
    R"(<xf numFmtId="10" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>)"
    R"(<xf numFmtId="0" fontId="1" fillId="2" borderId="0" xfId="0" applyFont="1" applyFill="1"/>)"
    R"(<xf numFmtId="10" fontId="1" fillId="2" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1" )"
    R"(applyFill="1"/><xf numFmtId="0" fontId="2" fillId="0" borderId="0" xfId="0" applyFont="1" )"
    R"(applyAlignment="1"><alignment vertical="center"/></xf></cellXfs>)"
    R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>)";

std::string start_of(std::string_view root) {
  return fmt::format(
      R"({0}<{1} xmlns="{2}/spreadsheetml/2006/main" xmlns:r="{2}/officeDocument/2006/relationships">)",
      declaration, root, schemas);
}

std::string text_cell(std::string_view text, CellStyle style) {
  static const Regex not_in_xml(R"(\xEF\xBF[\xBE\xBF])");
  std::string valid =
      valid_utf8(text.size() > longest_text ? fmt::format("{}...", text.substr(0, longest_text)) : text);
  while (const auto found = not_in_xml.search(valid)) {
    valid = replace_groups(valid, *found, "?");
  }
  return fmt::format(R"(<c s="{}" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>)",
                     static_cast<int>(style), html_escaped(valid));
}

void append_row(const Sheet& sheet, std::size_t row, std::string& xml) {
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    const SheetCell cell = sheet.cell(row, column);
    if (const auto* text = std::get_if<std::string>(&cell.value)) {
      xml += text_cell(*text, column == 0 ? CellStyle::Heading : CellStyle::Plain);
    } else if (const bool* flag = std::get_if<bool>(&cell.value)) {
      xml += *flag ? R"(<c t="b"><v>1</v></c>)" : R"(<c t="b"><v>0</v></c>)";
    } else if (const double number = std::get<double>(cell.value); !std::isfinite(number)) {
      xml += "<c/>";
    } else {
      const bool is_variance = sheet.columns[column].style == NumberStyle::Variance;
      if (cell.is_bad || is_variance) {
        const CellStyle bad = is_variance ? CellStyle::BadVariance : CellStyle::Bad;
        xml += fmt::format(R"(<c s="{}">)", static_cast<int>(cell.is_bad ? bad : CellStyle::Variance));
      } else {
        xml += "<c>";
      }
      std::array<char, 48> value;
      xml.append(value.data(), fmt::format_to(value.data(), FMT_COMPILE("<v>{}</v></c>"), number));
    }
  }
}

std::string column_letters(std::size_t column) {
  return (column < 26 ? "" : column_letters(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

std::string head_of(const Worksheet& worksheet) {
  const Sheet& sheet = worksheet.sheet;
  const std::string start = start_of("worksheet") + fmt::format(R"(<dimension ref="A1:{}{}"/>)",
                                                                column_letters(sheet.columns.size() - 1),
                                                                sheet.rows + (worksheet.is_outline ? 0 : 1));
  if (worksheet.is_outline) {
    return start + R"(<cols><col min="1" max="2" width="24" customWidth="1"/></cols><sheetData>)";
  }
  std::string xml = start +
                    R"(<sheetViews><sheetView workbookViewId="0"><pane xSplit="1" ySplit="1" )"
                    R"(topLeftCell="B2" activePane="bottomRight" state="frozen"/></sheetView></sheetViews>)"
                    R"(<cols><col min="1" max="1" width="24" customWidth="1"/></cols>)"
                    R"(<sheetData><row r="1"><c/>)";
  for (std::size_t column = 1; column < sheet.columns.size(); ++column) {
    xml += text_cell(sheet.columns[column].name, CellStyle::Heading);
  }
  return xml + "</row>";
}

std::string merged_first_column(const Sheet& sheet) {
  std::string ranges;
  for (std::size_t first = 0, last = 0; first < sheet.rows; first = ++last) {
    while (last + 1 < sheet.rows && sheet.cell(last + 1, 0).value == sheet.cell(first, 0).value) {
      ++last;
    }
    ranges += last > first ? fmt::format(R"(<mergeCell ref="A{}:A{}"/>)", first + 1, last + 1) : "";
  }
  return ranges.empty() ? "" : fmt::format("<mergeCells>{}</mergeCells>", ranges);
}

void add_worksheet(const std::string& part, const Worksheet& worksheet, ZipFile& file) {
  constexpr std::size_t cells_a_piece = 20'000;
  const Sheet& sheet = worksheet.sheet;
  const std::size_t rows_a_piece = cells_a_piece / sheet.columns.size();
  const std::size_t pieces = 1 + sheet.rows / rows_a_piece;
  file.add(part, pieces, [&](std::size_t piece) {
    std::string xml = piece == 0 ? head_of(worksheet) : "";
    for (std::size_t row = piece * rows_a_piece; row < std::min((piece + 1) * rows_a_piece, sheet.rows);
         ++row) {
      xml += fmt::format(R"(<row r="{}">)", row + (worksheet.is_outline ? 1 : 2));
      append_row(sheet, row, xml);
      xml += "</row>";
    }
    if (piece + 1 == pieces) {
      xml +=
          fmt::format("</sheetData>{}</worksheet>", worksheet.is_outline ? merged_first_column(sheet) : "");
    }
    return xml;
  });
}

std::string content_type(std::string_view part, std::string_view type) {
  return fmt::format(
      R"(<Override PartName="/xl/{}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
      part, type);
}

std::string relationship(std::size_t number, std::string_view type, std::string_view target) {
  return fmt::format(
      R"(<Relationship Id="rId{}" Type="{}/officeDocument/2006/relationships/{}" Target="{}"/>)", number,
      schemas, type, target);
}

std::string relationships(std::string_view items) {
  return fmt::format(R"({}<Relationships xmlns="{}/package/2006/relationships">{}</Relationships>)",
                     declaration, schemas, items);
}

std::string part_of(std::size_t worksheet) {
  return fmt::format("worksheets/sheet{}.xml", worksheet + 1);
}

void add_contents(const std::vector<Worksheet>& worksheets, ZipFile& file) {
  std::string types = content_type("workbook.xml", "sheet.main") + content_type("styles.xml", "styles");
  std::string parts = relationship(worksheets.size() + 1, "styles", "styles.xml");
  std::string names;
  for (std::size_t at = 0; at < worksheets.size(); ++at) {
    types += content_type(part_of(at), "worksheet");
    parts += relationship(at + 1, "worksheet", part_of(at));
    names += fmt::format(R"(<sheet name="{0}" sheetId="{1}" r:id="rId{1}"/>)", worksheets[at].name, at + 1);
  }
  file.add("[Content_Types].xml",
           fmt::format(R"({}<Types xmlns="{}/package/2006/content-types"><Default Extension="rels" )"
                       R"(ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
                       R"(<Default Extension="xml" ContentType="application/xml"/>{}</Types>)",
                       declaration, schemas, types));
  file.add("_rels/.rels", relationships(relationship(1, "officeDocument", "xl/workbook.xml")));
  file.add("xl/_rels/workbook.xml.rels", relationships(parts));
  file.add("xl/workbook.xml",
           fmt::format("{}<bookViews><workbookView/></bookViews><sheets>{}</sheets></workbook>",
                       start_of("workbook"), names));
  file.add("xl/styles.xml", fmt::format("{}{}</styleSheet>", start_of("styleSheet"), styles));
}

}  // namespace

void write_workbook(const std::filesystem::path& path, const std::vector<Worksheet>& worksheets) {
  for (const Worksheet& worksheet : worksheets) {
    if (worksheet.sheet.columns.size() > most_columns || worksheet.sheet.rows > most_rows) {
      throw InputError({path.string()},
                       fmt::format("Excel holds at most {} columns and {} rows; choose another format",
                                   most_columns, most_rows));
    }
  }
  ZipFile file(path);
  add_contents(worksheets, file);
  for (std::size_t at = 0; at < worksheets.size(); ++at) {
    add_worksheet("xl/" + part_of(at), worksheets[at], file);
  }
  file.finish();
}

}  // namespace sb
