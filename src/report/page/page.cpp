#include "report/page/page.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "report/page/assets.hpp"
#include "report/page/page_data.hpp"
#include "report/sheet_text.hpp"
#include "report/terminal.hpp"

namespace sb {

void write_page(const Fleet& fleet, const Standards& standards, const Diagnosis& diagnosis, Sheet sheet,
                int digits, os::OutputFile& file) {
  // A browser takes seconds over a larger table, even a hidden one.
  constexpr std::size_t most_cells_shown = 50'000;
  if (sheet.rows * sheet.columns.size() > most_cells_shown) {
    const auto details = std::ranges::find(sheet.columns, "Defective Details", &SheetColumn::name);
    sheet.columns.erase(details + 1, sheet.columns.end());
  }
  const std::map<std::string_view, std::string> texts = {
      {"style", std::string(page_assets::style)},
      {"script", std::string(page_assets::script)},
      {"verdict", std::string(to_string(diagnosis.verdict()))},
      {"verdict_code", std::to_string(static_cast<int>(diagnosis.verdict()))},
      {"tally", tally_text(fleet, diagnosis)},
      {"rests_on", diagnosis.rests_on.empty() ? "nothing" : html_escaped(join(diagnosis.rests_on, "; "))}};

  std::string_view rest = page_assets::html;
  for (std::size_t open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const std::size_t close = rest.find("}}", open);
    const std::string_view name = rest.substr(open + 2, close - open - 2);
    file.write(rest.substr(0, open));
    if (name == "table") {
      write_html(sheet, digits, file);
    } else if (name == "data") {
      write_page_data(fleet, standards, diagnosis, file);
    } else {
      file.write(texts.at(name));
    }
    rest.remove_prefix(close + 2);
  }
  file.write(rest);
}

}  // namespace sb
