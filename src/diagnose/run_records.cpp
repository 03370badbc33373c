#include "diagnose/run_records.hpp"

#include "core/codec.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb {

RunRecords read_run_records(const std::filesystem::path& folder) {
  constexpr std::size_t size_limit = std::size_t{4} << 30;
  const std::string run = os::read_file(folder / "run.json", size_limit);
  RunRecords records{located({folder / "run.json"}, "corrupt", [&] { return decode<RunRecord>(run); })};
  Location location{folder / "nodes.jsonl"};
  for (const std::string& line : split(os::read_file(location.file, size_limit), '\n')) {
    ++location.line;
    if (!trim(line).empty()) {
      records.nodes.push_back(located(location, "corrupt", [&] { return decode<NodeRecord>(line); }));
    }
  }
  return records;
}

}  // namespace sb
