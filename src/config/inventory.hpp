#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "config/hosts.hpp"
#include "core/error.hpp"

namespace sb {

/// Ansible's hosts, groups and variables, whichever syntax they came in. Throws InputError.
class InventoryBuilder {
 public:
  struct Variable {
    std::string value;
    Location location;
  };
  using Settings = std::map<std::string, Variable>;

  /// `pattern` may hold ranges, `user@` in front and `:port` behind.
  void add_hosts(const std::string& group, std::string pattern, Settings settings, const Location& location);
  void add_child(const std::string& group, const std::string& child, const Location& location);
  void set(const std::string& group, const std::string& name, Variable variable);
  /// Makes the group known, even if it stays empty.
  void declare(const std::string& group);

  Inventory build(const std::string& file) const;

 private:
  struct Group {
    Settings settings;
    std::set<std::string> parents;
    /// Where it was first used without being declared.
    std::optional<Location> undeclared_at;
  };
  struct Member {
    std::string name;
    Settings settings;
    std::set<std::string> groups;
  };

  Group& mention(const std::string& group, const Location& location);
  Settings inherited_settings(const std::set<std::string>& groups) const;
  int depth_of(const std::string& group, std::map<std::string, int>& depths, int steps) const;

  std::map<std::string, Group> groups_{{"all", {}}, {"ungrouped", {}}};
  std::vector<Member> members_;
  std::map<std::string, std::size_t> position_of_;
  std::size_t mentions_ = 0;
};

}  // namespace sb
