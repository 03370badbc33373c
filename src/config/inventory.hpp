#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "config/hosts.hpp"
#include "core/allowance.hpp"

namespace sb {

/// Ansible's hosts, groups and variables, whichever syntax they came in. Throws InputError.
class InventoryBuilder {
 public:
  struct Variable {
    std::string value;
    Location location;
  };
  using Settings = std::map<std::string, Variable>;

  explicit InventoryBuilder(std::string file);

  /// `pattern` may hold ranges, `user@` in front and `:port` behind, or be an IPv6 address.
  void add_hosts(const std::string& group, std::string pattern, const Settings& written,
                 const Location& location);
  void add_child(const std::string& group, const std::string& child, const Location& location);
  void set(const std::string& group, const std::string& name, Variable variable);
  /// Makes the group known, even if it stays empty.
  void declare(const std::string& group);

  Inventory build();

 private:
  struct Group {
    Settings settings;
    std::set<std::string> parents;
    /// Where it was first used without being declared.
    std::optional<Location> undeclared_at;
  };
  struct Member {
    std::string name;
    Location location;
    Settings settings;
    std::set<std::string> groups;
  };

  Group& mention(const std::string& group, const Location& location);
  Settings inherited_settings(const std::set<std::string>& groups);
  int depth_of(const std::string& group, std::map<std::string, int>& depths, int steps);

  std::string file_;
  Allowance bytes_;
  std::map<std::string, Group> groups_{{"all", {}}, {"ungrouped", {}}};
  std::vector<Member> members_;
  std::map<std::string, std::size_t> position_of_;
};

}  // namespace sb
