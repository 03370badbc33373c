#include "diagnose/input/results_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <unordered_map>

#include "core/text.hpp"
#include "diagnose/input/json_parser.hpp"
#include "diagnose/json_strings.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;
using simdjson::dom::element;

constexpr const char* not_a_number =
    "is not a number; expected a flat object of metrics, as in results-summary.jsonl";

/// SuperBench writes small numbers into baselines as strings.
double number_in_text(std::string_view key, std::string_view text) {
  const std::string_view word = trim(text);
  double number = 0;
  if (const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
      error == std::errc() && end == word.end()) {
    return std::isfinite(number) ? number : garbled;
  }
  const Role role = meaning_of(key).role;
  if (!word.empty() && word != "N/A" && role != Role::Unknown && role != Role::Setting) {
    throw InputError(fmt::format("'{:.40}' {}", text, not_a_number));
  }
  return absent;
}

double other_value(std::string_view key, element value) {
  if (value.is_string()) {
    return number_in_text(key, value.get_string().value_unsafe());
  }
  if (value.is_bool()) {
    return value.get_bool().value_unsafe() ? 1 : 0;
  }
  if (!value.is_null()) {
    throw InputError(not_a_number);
  }
  return absent;
}

/// Empty for what is no name.
std::string host_in(element value) {
  if (value.is_string()) {
    return std::string(trim(value.get_string().value_unsafe()));
  }
  return value.is_int64() ? simdjson::minify(value) : "";
}

/// The name of a node whose file does not give one.
std::string name_from(const fs::path& path) {
  const fs::path folder = fs::absolute(path).lexically_normal().parent_path();
  return (path.stem() == "results-summary" && folder.has_filename() ? folder.filename() : path.stem())
      .string();
}

/// What the readers of one file share.
struct ResultsFile {
  NodesByHost nodes;
  /// It is a lone object without a `node` key: one node's results-summary.json, or a baseline.
  bool is_unnamed = false;
};

class SummaryReader : public ObjectReader {
 public:
  SummaryReader(const fs::path& path, Fleet& fleet, ResultsFile& file)
      : path_(path), json_(path.string()), fleet_(fleet), file_(file) {}

  void parse(const JsonObject& object) override {
    Row row{.line = object.line,
            .bytes = object.text.size(),
            .spans_lines = object.text.find('\n') != std::string_view::npos};
    Key* previous = &start_;
    for (const auto [name, value] : json_.parse(object)) {
      double number = 0;
      if (name == "node") {
        row.host = host_in(value);
        continue;
      }
      if (value.get(number) != simdjson::SUCCESS) {
        number = other_value_in(object, name, value);
      }
      // Nodes mostly list their metrics in one order, which spares a search for each name.
      if (previous->next == nullptr || previous->next->name != name) {
        previous->next = key_named(name);
        located(json_.at(object.line), "too large", [&] { check_metric_count(keys_.size()); });
      }
      previous = previous->next;
      if (!std::isnan(number)) {
        cells_.push_back({previous, number});
      }
    }
    row.end = cells_.size();
    rows_.push_back(std::move(row));
  }

  void commit() override {
    std::size_t at = 0;
    for (const Row& row : rows_) {
      try {
        const int node = add_node(row);
        for (; at < row.end; ++at) {
          Key& key = *cells_[at].key;
          key.column = key.column < 0 ? fleet_.column_named(key.name) : key.column;
          fleet_.set(node, key.column, cells_[at].value);
        }
      } catch (const InputError& error) {
        throw InputError(json_.at(row.line), error.what());
      }
    }
    rows_.clear();
    cells_.clear();
  }

 private:
  struct Key {
    std::string name;
    Key* next = nullptr;
    int column = -1;
  };
  struct Cell {
    Key* key;
    double value;
  };
  struct Row {
    int line = 0;
    std::size_t bytes = 0;
    bool spans_lines = false;
    std::optional<std::string> host;
    std::size_t end = 0;
  };

  double other_value_in(const JsonObject& object, std::string_view key, element value) const {
    try {
      return other_value(key, value);
    } catch (const InputError& error) {
      const std::size_t place = object.text.find(json_string(key));
      const std::string_view before = object.text.substr(0, place == std::string_view::npos ? 0 : place);
      throw InputError(json_.at(object.line + static_cast<int>(std::ranges::count(before, '\n'))),
                       fmt::format("{:.200}: {}", key, error.what()));
    }
  }

  Key* key_named(std::string_view name) {
    if (const auto found = key_by_name_.find(name); found != key_by_name_.end()) {
      return found->second;
    }
    Key& key = keys_.emplace_back(Key{std::string(name)});
    return key_by_name_[key.name] = &key;
  }

  int add_node(const Row& row) {
    const bool may_be_unnamed = file_.nodes.empty() && (row.spans_lines || path_.extension() != ".jsonl");
    if (file_.is_unnamed) {
      throw InputError("the object before this one has no 'node' key");
    }
    if (row.host ? row.host->empty() || printable(*row.host) != *row.host : !may_be_unnamed) {
      throw InputError("the key 'node' must give the node's name, as one line of text");
    }
    file_.is_unnamed = !row.host;
    if (file_.nodes.size() == 1 && fs::is_regular_file(path_)) {
      // The first line may be far longer than the rest, with the figures of all groups.
      const std::size_t lines = fs::file_size(path_) / row.bytes;
      fleet_.expect_nodes(fleet_.nodes.size() + lines + lines / 16);
    }
    const std::string host = row.host ? *row.host : name_from(path_);
    if (file_.nodes.contains(host)) {
      throw InputError(
          fmt::format("the node '{}' is in this file twice; keep each run in a file of its own", host));
    }
    return file_.nodes[host] = fleet_.add_node(host, path_.string());
  }

  const fs::path& path_;
  JsonParser json_;
  Fleet& fleet_;
  ResultsFile& file_;
  Key start_;
  std::deque<Key> keys_;
  std::unordered_map<std::string_view, Key*> key_by_name_;
  std::vector<Row> rows_;
  std::vector<Cell> cells_;
};

}  // namespace

NodesByHost read_results_file(const fs::path& path, Fleet& fleet) {
  ResultsFile file;
  read_objects(path, [&] { return std::make_unique<SummaryReader>(path, fleet, file); });
  if (file.nodes.empty()) {
    throw InputError({path.string(), 1}, "is empty");
  }
  return std::move(file.nodes);
}

int node_of(const std::string& host, NodesByHost& nodes, const fs::path& folder, Fleet& fleet) {
  const auto found = nodes.find(host);
  return found != nodes.end() ? found->second : (nodes[host] = fleet.add_node(host, folder.string()));
}

}  // namespace sb
