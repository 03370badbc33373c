#include "report/workbook.hpp"

#include <fmt/core.h>
#include <xlsxwriter.h>

#include <array>
#include <memory>

#include "core/error.hpp"
#include "diagnose/input/json_text.hpp"
#include "report/output_file.hpp"

namespace sb {
namespace {

constexpr std::size_t most_columns = 16'384;
constexpr std::size_t most_rows = 1'048'575;
constexpr std::size_t longest_text = 32'000;

void check(lxw_error error) {
  if (error != LXW_NO_ERROR) {
    throw std::runtime_error(fmt::format("cannot write the Excel file: {}", lxw_strerror(error)));
  }
}

std::string cell_text(std::string_view text) {
  return valid_utf8(text.size() > longest_text ? fmt::format("{}...", text.substr(0, longest_text)) : text);
}

class Workbook {
 public:
  Workbook(const std::filesystem::path& path, bool is_streamed) : is_streamed_(is_streamed) {
    lxw_workbook_options options{.constant_memory = static_cast<std::uint8_t>(is_streamed)};
    book_.reset(workbook_new_opt(path.c_str(), &options));
    check(book_ ? LXW_NO_ERROR : LXW_ERROR_MEMORY_MALLOC_FAILED);
    // A fixed date, so that the same input gives the same bytes.
    lxw_doc_properties properties{.created = 946'684'800};
    workbook_set_properties(book_.get(), &properties);
    header_ = workbook_add_format(book_.get());
    format_set_bold(header_);
    format_set_align(header_, LXW_ALIGN_VERTICAL_CENTER);
    for (const bool is_bad : {false, true}) {
      for (const bool is_variance : {false, true}) {
        lxw_format* format = number_format(is_bad, is_variance) = workbook_add_format(book_.get());
        format_set_num_format(format, is_variance ? "0.00%" : "General");
        if (is_bad) {
          format_set_font_color(format, 0x9C0006);
          format_set_bg_color(format, 0xFFC7CE);
        }
      }
    }
    number_format(false, false) = nullptr;
  }

  void add(const Worksheet& source) {
    const Sheet& sheet = source.sheet;
    lxw_worksheet* page = workbook_add_worksheet(book_.get(), source.name.c_str());
    check(page != nullptr ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    worksheet_set_column(page, 0, source.is_outline ? 1 : 0, 24, nullptr);
    const lxw_row_t first_row = source.is_outline ? 0 : 1;
    if (!source.is_outline) {
      worksheet_freeze_panes(page, 1, 1);
      for (std::size_t column = 1; column < sheet.columns.size(); ++column) {
        check(
            worksheet_write_string(page, 0, column, cell_text(sheet.columns[column].name).c_str(), header_));
      }
    }
    for (lxw_row_t row = 0; row < sheet.rows; ++row) {
      for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
        write(page, first_row + row, column, sheet.cell(row, column), sheet.columns[column].style);
      }
    }
    if (source.is_outline && !is_streamed_) {
      merge_first_column(page, sheet);
    }
  }

  void close() { check(workbook_close(book_.release())); }

 private:
  lxw_format*& number_format(bool is_bad, bool is_variance) {
    return numbers_.at((is_bad ? 2 : 0) + (is_variance ? 1 : 0));
  }

  void merge_first_column(lxw_worksheet* page, const Sheet& sheet) {
    for (lxw_row_t first = 0, last = 0; first < sheet.rows; first = ++last) {
      while (last + 1 < sheet.rows && sheet.cell(last + 1, 0).value == sheet.cell(first, 0).value) {
        ++last;
      }
      if (last > first) {
        check(worksheet_merge_range(page, first, 0, last, 0, cell_text(sheet.text(first, 0, 0)).c_str(),
                                    header_));
      }
    }
  }

  void write(lxw_worksheet* page, lxw_row_t row, lxw_col_t column, const SheetCell& cell, NumberStyle style) {
    if (const auto* text = std::get_if<std::string_view>(&cell.value)) {
      check(worksheet_write_string(page, row, column, cell_text(*text).c_str(),
                                   column == 0 ? header_ : nullptr));
    } else if (const bool* flag = std::get_if<bool>(&cell.value)) {
      check(worksheet_write_boolean(page, row, column, *flag ? 1 : 0, nullptr));
    } else if (const double number = std::get<double>(cell.value); std::isfinite(number)) {
      check(worksheet_write_number(page, row, column, number,
                                   number_format(cell.is_bad, style == NumberStyle::Variance)));
    }
  }

  bool is_streamed_;
  std::unique_ptr<lxw_workbook, void (*)(lxw_workbook*)> book_{nullptr, lxw_workbook_free};
  lxw_format* header_ = nullptr;
  std::array<lxw_format*, 4> numbers_{};
};

}  // namespace

void write_workbook(const std::filesystem::path& path, const std::vector<Worksheet>& worksheets) {
  for (const Worksheet& worksheet : worksheets) {
    if (worksheet.sheet.columns.size() > most_columns || worksheet.sheet.rows > most_rows) {
      throw InputError({path.string()},
                       fmt::format("Excel holds at most {} columns and {} rows; choose another format",
                                   most_columns, most_rows));
    }
  }
  OutputFile file(path);
  // A streamed workbook takes little memory, but cannot go back to merge rows.
  constexpr std::size_t most_cells_in_memory = 500'000;
  const Sheet& largest = worksheets.front().sheet;
  Workbook book(file.draft(), largest.rows * largest.columns.size() > most_cells_in_memory);
  for (const Worksheet& worksheet : worksheets) {
    book.add(worksheet);
  }
  book.close();
  file.finish();
}

}  // namespace sb
