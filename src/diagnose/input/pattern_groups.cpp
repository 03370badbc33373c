#include "diagnose/input/pattern_groups.hpp"

#include <fmt/core.h>

#include "core/regex.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb {

void read_pattern_groups(const std::filesystem::path& folder, Fleet& fleet) {
  static const Regex heading(R"(^benchmark_name: (\S+))");
  constexpr std::size_t size_limit = 256 << 20;
  const std::filesystem::path path = folder / "mpi_pattern.txt";
  if (!std::filesystem::exists(path)) {
    return;
  }
  std::string step;
  int round = 0;
  for (const std::string& line : os::read_lines(path, size_limit)) {
    if (const auto name = heading.search(line)) {
      step = name->at(1);
      round = 0;
    } else if (!trim(line).empty()) {
      int group = 0;
      for (const std::string& hosts : split(trim(line), ';')) {
        fleet.pattern_groups[fmt::format("{}/{}_{}", step, round, group++)] = split(hosts, ',');
      }
      ++round;
    }
  }
}

}  // namespace sb
