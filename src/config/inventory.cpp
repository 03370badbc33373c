#include "config/inventory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/shell_words.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

using Settings = InventoryBuilder::Settings;

constexpr int depth_limit = 64;
/// A host counts once for each group that lists it.
constexpr std::size_t mention_limit = 10 * host_limit;

/// Ansible has older names for most of its variables.
std::string current_name(const std::string& name) {
  static const std::map<std::string, std::string> renamed = {
      {"ansible_ssh_host", "ansible_host"},     {"ansible_ssh_user", "ansible_user"},
      {"ansible_ssh_port", "ansible_port"},     {"ansible_ssh_private_key_file", "ansible_private_key_file"},
      {"ansible_ssh_pass", "ansible_password"}, {"ansible_ssh_password", "ansible_password"}};
  return renamed.contains(name) ? renamed.at(name) : name;
}

void apply(const std::string& name, const std::string& value, Host& host) {
  Login& login = host.login;
  if (value.find("{{") != std::string::npos) {
    throw InputError("templates are not evaluated; write the value itself");
  }
  if (name == "ansible_host") {
    check_address(login.address = value);
  } else if (name == "ansible_user") {
    check_user_name(login.user = value);
  } else if (name == "ansible_port") {
    constexpr int highest_port = 65535;
    if (parse_integer(value) < 1 || parse_integer(value) > highest_port) {
      throw InputError(fmt::format("{} is no port", value));
    }
    login.port = static_cast<int>(parse_integer(value));
  } else if (name == "ansible_private_key_file") {
    login.private_key = value;
  } else if (name != "ansible_connection") {
    std::ranges::move(split_words(value), std::back_inserter(login.ssh_arguments));
  } else if (value == "local") {
    host.connection = Connection::Local;
  } else if (value != "ssh" && value != "smart" && value != "paramiko") {
    throw InputError(unknown_name("connection", value, std::vector<std::string>{"ssh", "local"}));
  }
}

bool is_of_use(const std::string& name) {
  static const std::vector<std::string> names = {
      "ansible_host",       "ansible_user",     "ansible_port",           "ansible_private_key_file",
      "ansible_connection", "ansible_password", "ansible_ssh_extra_args", "ansible_ssh_common_args"};
  return contains(names, name);
}

void put(Settings& settings, const std::string& name, InventoryBuilder::Variable variable) {
  if (is_of_use(current_name(name))) {
    settings[current_name(name)] = std::move(variable);
  }
}

}  // namespace

void InventoryBuilder::add_hosts(const std::string& group, std::string pattern, Settings settings,
                                 const Location& location) {
  if (const std::size_t sign = pattern.find('@'); sign != std::string::npos) {
    settings.emplace("ansible_user", Variable{pattern.substr(0, sign), location});
    pattern.erase(0, sign + 1);
  }
  if (const std::size_t colon = pattern.find_last_not_of("0123456789");
      colon != std::string::npos && pattern[colon] == ':') {
    settings.emplace("ansible_port", Variable{pattern.substr(colon + 1), location});
    pattern.resize(colon);
  }
  declare(group);
  for (const std::string& name : located(location, "host", [&] { return expand_host_names(pattern); })) {
    const auto [found, is_new] = position_of_.emplace(name, members_.size());
    Member& member = is_new ? members_.emplace_back(Member{name}) : members_[found->second];
    member.groups.insert(group);
    for (const auto& [key, variable] : settings) {
      put(member.settings, key, variable);
    }
    if (members_.size() > host_limit || ++mentions_ > mention_limit) {
      throw InputError(location, fmt::format("passes the limit of {} hosts, or of {} places in groups",
                                             host_limit, mention_limit));
    }
  }
}

void InventoryBuilder::add_child(const std::string& group, const std::string& child,
                                 const Location& location) {
  declare(group);
  mention(child, location).parents.insert(group);
}

void InventoryBuilder::set(const std::string& group, const std::string& name, Variable variable) {
  Group& owner = mention(group, variable.location);
  put(owner.settings, name, std::move(variable));
}

void InventoryBuilder::declare(const std::string& group) {
  groups_[group].undeclared_at.reset();
}

InventoryBuilder::Group& InventoryBuilder::mention(const std::string& group, const Location& location) {
  return groups_.emplace(group, Group{.undeclared_at = location}).first->second;
}

int InventoryBuilder::depth_of(const std::string& group, std::map<std::string, int>& depths,
                               int steps) const {
  if (steps > depth_limit) {
    throw InputError(fmt::format("'{}' is its own child, or is nested over {} deep", group, depth_limit));
  }
  if (!depths.contains(group)) {
    int depth = 1;
    for (const std::string& parent : groups_.at(group).parents) {
      depth = std::max(depth, depth_of(parent, depths, steps + 1) + 1);
    }
    depths[group] = depth;
  }
  return depths[group];
}

/// As in Ansible, a child group wins over its parents, and among equals the last by name.
Settings InventoryBuilder::inherited_settings(const std::set<std::string>& groups) const {
  std::map<std::string, int> depths = {{"all", 0}};
  for (const std::string& group : groups) {
    depth_of(group, depths, 0);
  }
  std::set<std::pair<int, std::string>, std::greater<>> strongest_first;
  for (const auto& [group, depth] : depths) {
    strongest_first.emplace(depth, group);
  }
  Settings settings;
  for (const auto& [depth, group] : strongest_first) {
    settings.merge(Settings(groups_.at(group).settings));
  }
  return settings;
}

Inventory InventoryBuilder::build(const std::string& file) const {
  for (const auto& [name, group] : groups_) {
    if (group.undeclared_at) {
      throw InputError(*group.undeclared_at, fmt::format("there is no group '{}'", name));
    }
  }
  if (members_.empty()) {
    throw InputError({file}, "names no host");
  }
  Inventory inventory;
  std::map<std::set<std::string>, Settings> by_groups;
  for (const Member& member : members_) {
    const auto [inherited, is_new] = by_groups.emplace(member.groups, Settings{});
    if (is_new) {
      inherited->second = located({file}, "group", [&] { return inherited_settings(member.groups); });
    }
    Settings settings = member.settings;
    settings.insert(inherited->second.begin(), inherited->second.end());
    if (const auto password = settings.extract("ansible_password")) {
      inventory.warnings = {to_string(password.mapped().location) +
                            ": the password is not used; sb needs a key"};
    }
    Host& host = inventory.hosts.emplace_back(Host{member.name});
    for (const auto& setting : settings) {
      located(setting.second.location, setting.first,
              [&] { apply(setting.first, setting.second.value, host); });
    }
  }
  return inventory;
}

}  // namespace sb
