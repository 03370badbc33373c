// The two syntaxes of an inventory. An MPI hostfile is an INI inventory without groups.

#include <fmt/core.h>

#include <algorithm>

#include "config/inventory.hpp"
#include "config/yaml.hpp"
#include "core/regex.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb {
namespace {

using Settings = InventoryBuilder::Settings;

bool is_blank(std::string_view line) {
  line = trim(line);
  return line.empty() || line.starts_with('#') || line.starts_with(';');
}

/// Cuts a comment off at a '#' that starts a word.
std::string_view without_comment(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (quote == 0 && line[i] == '#' && trim(line.substr(i - 1, 1)).empty()) {
      return trim(line.substr(0, i));
    }
    if (line[i] == quote) {
      quote = 0;
    } else if (quote == 0 && (line[i] == '"' || line[i] == '\'')) {
      quote = line[i];
    }
  }
  return line;
}

/// Errors do not quote the text, which may be part of a password.
std::pair<std::string, InventoryBuilder::Variable> read_assignment(std::string_view text,
                                                                   const Location& location) {
  const std::size_t sign = text.find('=');
  if (sign == std::string_view::npos || sign == 0) {
    throw InputError(location,
                     "expected name=value; a line holds one host, and a value with spaces needs quotes");
  }
  std::string_view value = trim(text.substr(sign + 1));
  if (value.size() > 1 && value.front() == value.back() && (value.front() == '"' || value.front() == '\'')) {
    value = value.substr(1, value.size() - 2);
  }
  return {std::string(trim(text.substr(0, sign))), {std::string(value), location}};
}

void read_host_line(std::string_view line, const std::string& group, const Location& location,
                    InventoryBuilder& builder) {
  std::vector<std::string> words;
  try {
    words = split_words(line);
  } catch (const InputError&) {
    throw InputError(location, "a quote is not closed");
  }
  Settings settings;
  for (std::size_t i = 1; i < words.size(); ++i) {
    auto [name, variable] = read_assignment(words[i], location);
    settings[name] = std::move(variable);
  }
  if (words.empty() || words.front().find('=') != std::string::npos) {
    throw InputError(location, "expected a host; a group's variables go under [group:vars]");
  }
  builder.add_hosts(group, words.front(), settings, location);
}

void read_ini(std::span<const std::string> lines, Location location, InventoryBuilder& builder) {
  const Regex heading(R"(^\[\s*([^:\]\s]+)(?::(vars|children|hosts))?\s*\]$)");
  std::string group = "ungrouped";
  std::string kind;
  for (const std::string& written : lines) {
    ++location.line;
    const std::string_view line = without_comment(trim(written));
    if (is_blank(line)) {
      continue;
    }
    if (const auto section = heading.search(line)) {
      group = section->at(1);
      kind = section->size() > 2 ? section->at(2) : "";
      if (kind != "vars") {
        builder.declare(group);
      }
    } else if (line.starts_with('[')) {
      throw InputError(location, "expected [group], [group:vars] or [group:children]");
    } else if (kind == "vars") {
      auto [name, variable] = read_assignment(line, location);
      builder.set(group, name, std::move(variable));
    } else if (kind == "children") {
      builder.add_child(group, std::string(line), location);
    } else {
      read_host_line(line, group, location, builder);
    }
  }
}

/// Lists and maps are other tools' variables.
Settings read_variables(const yaml::Node& node) {
  Settings settings;
  for (const yaml::Node& variable : node.members()) {
    if (variable.kind == yaml::Kind::Scalar) {
      settings[variable.key] = {variable.scalar, variable.location};
    }
  }
  return settings;
}

/// Names without variables may stand alone or in a list.
std::vector<yaml::Node> named_members(const yaml::Node& section) {
  if (section.kind == yaml::Kind::Map) {
    return section.members();
  }
  std::vector<yaml::Node> members;
  for (const yaml::Node& name : section.items()) {
    members.push_back({.key = name.text(), .location = name.location});
  }
  return members;
}

void read_yaml_group(const yaml::Node& group, InventoryBuilder& builder) {
  group.allow_only({"hosts", "vars", "children"});
  builder.declare(group.key);
  for (const yaml::Node& section : group.members()) {
    if (section.key == "vars") {
      for (auto& [name, variable] : read_variables(section)) {
        builder.set(group.key, name, std::move(variable));
      }
      continue;
    }
    for (const yaml::Node& member : named_members(section)) {
      if (section.key == "hosts") {
        builder.add_hosts(group.key, member.key, read_variables(member), member.location);
      } else {
        builder.add_child(group.key, member.key, member.location);
        read_yaml_group(member, builder);
      }
    }
  }
}

/// YAML inventories often have no extension, so the first line that says anything decides.
bool is_yaml(std::span<const std::string> lines) {
  const auto first = std::ranges::find_if_not(lines, is_blank);
  return first != lines.end() && Regex(R"(^\s*(---|%YAML|\{|[^\s=]+:(\s|$)))").search(*first);
}

}  // namespace

Inventory read_host_file(const std::filesystem::path& path) {
  constexpr std::size_t size_limit = 16 << 20;
  const std::vector<std::string> lines = os::read_lines(path, size_limit);
  if (lines.front().starts_with("#!")) {
    throw InputError({path.string()}, "is a program; save its hosts with 'ansible-inventory --list --yaml'");
  }
  InventoryBuilder builder(path.string());
  if (is_yaml(lines)) {
    const yaml::Node root = yaml::parse(join(lines, "\n"), path.string());
    for (const yaml::Node& group : root.members()) {
      read_yaml_group(group, builder);
    }
  } else {
    read_ini(lines, {path.string()}, builder);
  }
  return builder.build();
}

}  // namespace sb
