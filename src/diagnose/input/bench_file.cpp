#include "diagnose/input/bench_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/files.hpp"

namespace sb {
namespace {

constexpr const char* format_key = "sb_bench_format";

std::string column_name(const std::string& benchmark, const Json& row) {
  std::vector<std::string> settings;
  for (const auto& axis : row.at("axes").items()) {
    settings.push_back(axis.key() + '=' + axis.value().get<std::string>());
  }
  std::string annotation = join(settings, ",");
  std::ranges::replace(annotation, '/', '_');
  return fmt::format("{}{}{}/{}{}{}", benchmark, annotation.empty() ? "" : ":", annotation,
                     row.contains("run") ? fmt::format("{}/", row["run"].get<int>()) : "",
                     row.at("metric").get<std::string>(),
                     row.contains("gpu") ? fmt::format(":{}", row["gpu"].get<int>()) : "");
}

void add_rows(const Json& document, const std::string& source, Fleet& fleet) {
  if (document.at(format_key).get<int>() > format_version) {
    throw InputError("a later sb wrote it");
  }
  const int node = fleet.add_node(document.at("node"), source);
  for (const Json& row : document.at("rows")) {
    if (row.contains("metric")) {
      const int column = fleet.column_named(column_name(document.at("benchmark"), row));
      fleet.set(node, column, row.at("value"));
      if (row.contains("noise")) {
        fleet.columns[column].evidence.push_back(
            {node, row["noise"], row.at("error"), row.at("stall_share")});
      }
    } else if (row.at("status") != "note") {
      fleet.nodes[node].problems.push_back(
          {row["status"] == "failed" ? Severity::Fault : Severity::Unverified, row.at("reason")});
    }
  }
}

}  // namespace

bool is_bench_file(const std::filesystem::path& path) {
  // A pipe can be read only once.
  std::string start(64, ' ');
  if (std::filesystem::is_regular_file(path)) {
    std::ifstream(path).read(start.data(), std::ssize(start));
  }
  return start.find(format_key) != std::string::npos;
}

void read_bench_file(const std::filesystem::path& path, Fleet& fleet) {
  const std::string text = os::read_file(path, 256 << 20);
  located({path}, "cannot be read", [&] {
    try {
      add_rows(Json::parse(text), path, fleet);
    } catch (const Json::exception& error) {
      throw InputError(error.what());
    }
  });
}

}  // namespace sb
