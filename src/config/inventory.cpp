#include "config/inventory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/shell_words.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

using Settings = InventoryBuilder::Settings;

constexpr int depth_limit = 64;
/// Of hosts, their places in groups and their variables, once ranges and inheritance are worked out.
constexpr std::size_t mebibyte_limit = 256;

/// About what keeping `text` in a map takes.
std::size_t bytes_to_keep(std::string_view text) {
  constexpr std::size_t overhead = 128;
  return overhead + text.size();
}

std::size_t bytes_to_keep(const Settings& settings) {
  std::size_t bytes = 0;
  for (const auto& [name, variable] : settings) {
    bytes += bytes_to_keep(variable.value) + variable.location.file.size();
  }
  return bytes;
}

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

/// Takes the user, the port or the address out of `pattern`. Variables win over these.
void take_login(std::string& pattern, const Location& location, Settings& settings) {
  if (const std::size_t sign = pattern.find('@'); sign != std::string::npos) {
    settings.insert({"ansible_user", {pattern.substr(0, sign), location}});
    pattern.erase(0, sign + 1);
  }
  const std::size_t colon = pattern.find_last_not_of("0123456789");
  if (std::ranges::count(pattern, ':') > 1 && pattern.find('[') == std::string::npos) {
    settings.insert({"ansible_host", {pattern, location}});
    // In a metric's name a colon stands before a rank.
    std::ranges::replace_if(pattern, [](char letter) { return letter == ':' || letter == '%'; }, '_');
  } else if (colon != std::string::npos && pattern[colon] == ':') {
    settings.insert({"ansible_port", {pattern.substr(colon + 1), location}});
    pattern.resize(colon);
  }
}

}  // namespace

InventoryBuilder::InventoryBuilder(std::string file)
    : file_(std::move(file)),
      bytes_(mebibyte_limit << 20,
             fmt::format("its hosts, groups and variables expand past the limit of {} MiB", mebibyte_limit)) {
}

void InventoryBuilder::add_hosts(const std::string& group, std::string pattern, const Settings& written,
                                 const Location& location) {
  Settings settings;
  for (const auto& [key, variable] : written) {
    put(settings, key, variable);
  }
  take_login(pattern, location, settings);
  declare(group);
  for (const std::string& name : located(location, "host", [&] { return expand_host_names(pattern); })) {
    bytes_.spend(bytes_to_keep(name) + bytes_to_keep(group) + bytes_to_keep(settings), location);
    const auto [found, is_new] = position_of_.emplace(name, members_.size());
    Member& member = is_new ? members_.emplace_back(Member{name, location}) : members_[found->second];
    member.groups.insert(group);
    for (const auto& [key, variable] : settings) {
      member.settings[key] = variable;
    }
    if (members_.size() > host_limit) {
      throw InputError(location, fmt::format("names more than the limit of {} hosts", host_limit));
    }
  }
}

void InventoryBuilder::add_child(const std::string& group, const std::string& child,
                                 const Location& location) {
  bytes_.spend(bytes_to_keep(group), location);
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

int InventoryBuilder::depth_of(const std::string& group, std::map<std::string, int>& depths, int steps) {
  if (steps > depth_limit) {
    throw InputError({file_}, fmt::format("the group '{}' is its own child, or is nested over {} deep", group,
                                          depth_limit));
  }
  bytes_.spend(bytes_to_keep(group) + bytes_to_keep(groups_.at(group).settings), {file_});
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
Settings InventoryBuilder::inherited_settings(const std::set<std::string>& groups) {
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

Inventory InventoryBuilder::build() {
  for (const auto& [name, group] : groups_) {
    if (group.undeclared_at) {
      throw InputError(*group.undeclared_at, fmt::format("there is no group '{}'", name));
    }
  }
  if (members_.empty()) {
    throw InputError({file_}, "names no host");
  }
  Inventory inventory;
  std::map<std::set<std::string>, Settings> by_groups;
  for (const Member& member : members_) {
    const auto [inherited, is_new] = by_groups.emplace(member.groups, Settings{});
    if (is_new) {
      inherited->second = inherited_settings(member.groups);
    }
    Settings settings = member.settings;
    settings.insert(inherited->second.begin(), inherited->second.end());
    bytes_.spend(bytes_to_keep(settings), {file_});
    if (const auto password = settings.extract("ansible_password")) {
      inventory.warnings = {to_string(password.mapped().location) +
                            ": the password is not used; sb needs a key"};
    }
    Host& host = inventory.hosts.emplace_back(Host{.name = member.name, .location = member.location});
    for (const auto& setting : settings) {
      located(setting.second.location, setting.first,
              [&] { apply(setting.first, setting.second.value, host); });
    }
    bytes_.spend(host.login.ssh_arguments.size() * sizeof(std::string), {file_});
  }
  return inventory;
}

}  // namespace sb
