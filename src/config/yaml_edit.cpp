// Changes to a loaded tree: overrides from the command line, and references.

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "config/yaml.hpp"
#include "core/text.hpp"

namespace sb::yaml {
namespace {

/// `a.b[0].c` and `a.b.0.c` are the same path.
std::vector<std::string> steps_of(std::string path) {
  std::erase(path, ']');
  std::ranges::replace(path, '[', '.');
  return split(path, '.');
}

template <class AnyNode>
AnyNode* child_at(AnyNode& node, const std::string& step) {
  for (AnyNode& child : node.children) {
    if (step == (node.kind == Kind::List ? std::to_string(&child - node.children.data()) : child.key)) {
      return &child;
    }
  }
  return nullptr;
}

void relocate(Node& node, const Location& location) {
  node.location = location;
  for (Node& child : node.children) {
    relocate(child, location);
  }
}

/// A path through `*` changes only what is there, so that it adds no key where that key has no meaning.
void assign(Node& node, std::span<const std::string> path, const Node& value, bool may_add) {
  if (path.empty() && node.kind == Kind::Map && value.kind == Kind::Map) {
    for (const Node& member : value.children) {
      assign(node, {&member.key, 1}, member, true);
    }
  } else if (path.empty()) {
    std::string key = std::move(node.key);
    node = value;
    node.key = std::move(key);
  } else if (path.front() == "*") {
    for (Node& child : node.children) {
      assign(child, path.subspan(1), value, false);
    }
  } else if (Node* child = child_at(node, path.front())) {
    assign(*child, path.subspan(1), value, may_add);
  } else if (may_add && (node.kind == Kind::Map || node.kind == Kind::Null)) {
    node.kind = Kind::Map;
    node.children.push_back({.key = path.front(), .location = value.location});
    assign(node.children.back(), path.subspan(1), value, true);
  } else if (may_add) {
    throw InputError(value.location, fmt::format("'{}' has no part '{}'", node.key, path.front()));
  }
}

class Resolver {
 public:
  explicit Resolver(const Node& root) : root_(root) {}

  void resolve(Node& node, std::size_t depth) {
    spend(node, 1, depth);
    for (Node& child : node.children) {
      resolve(child, depth + 1);
    }
    for (std::size_t start = node.scalar.find("${"); start != std::string::npos;
         start = node.scalar.find("${", start + 1)) {
      const std::size_t end = node.scalar.find_first_of("{}", start + 2);
      const Node* target =
          end == std::string::npos ? nullptr : look_up(node, node.scalar.substr(start + 2, end - start - 2));
      if (target == nullptr) {
        continue;
      }
      Node value = *target;
      resolve(value, depth + 1);
      value.key = node.key;
      if (start == 0 && end + 1 == node.scalar.size()) {
        node = std::move(value);
        return;
      }
      spend(node, 1 + (node.scalar.size() + value.scalar.size()) / 64, depth);
      node.scalar.replace(start, end + 1 - start, value.text());
    }
  }

 private:
  void spend(const Node& node, std::size_t work, std::size_t depth) {
    work_ += work;
    if (depth > 2 * depth_limit || work_ > 2 * node_limit) {
      node.fail("its ${...} references go round in a circle, or expand past the limits");
    }
  }

  const Node* look_up(const Node& user, const std::string& path) const {
    const Node* node = &root_;
    for (const std::string& step : steps_of(path)) {
      const Node* child = child_at(*node, step);
      if (child == nullptr && node != &root_) {
        user.fail(fmt::format("${{{}}} names nothing: there is no '{}' under '{}'", path, step, node->key));
      }
      if (child == nullptr) {
        return nullptr;
      }
      node = child;
    }
    return node;
  }

  const Node& root_;
  std::size_t work_ = 0;
};

}  // namespace

void apply_override(Node& root, const std::string& assignment) {
  const std::size_t sign = assignment.find('=');
  const Location location{"-C " + assignment.substr(0, sign)};
  const std::vector<std::string> path = steps_of(assignment.substr(0, sign));
  if (sign == std::string::npos || contains(path, "") || path.size() > depth_limit) {
    throw InputError(location, "an override reads key.subkey=value");
  }
  Node value = parse(assignment.substr(sign + 1), location.file);
  relocate(value, location);
  assign(root, path, value, true);
}

void resolve_references(Node& root) {
  const Node original = root;
  Resolver(original).resolve(root, 0);
}

}  // namespace sb::yaml
