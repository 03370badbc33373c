// Changes to a loaded tree: overrides from the command line, and references.

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "config/yaml.hpp"
#include "core/allowance.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"

namespace sb::yaml {
namespace {

/// Searching this many children for a key is about as much work as copying a value.
constexpr std::size_t children_a_value = 16;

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

Allowance edit_allowance(std::string_view edits) {
  return {2 * node_limit, fmt::format("with {} expanded, the file has over {} values", edits, node_limit)};
}

void mark_as_override(Node& node, const Location& location) {
  node.location = location;
  node.overridden = true;
  for (Node& child : node.children) {
    mark_as_override(child, location);
  }
}

std::size_t weight_of_tree(const Node& node) {
  std::size_t weight = weight_of(node);
  for (const Node& child : node.children) {
    weight += weight_of_tree(child);
  }
  return weight;
}

class Assigner {
 public:
  /// A path through `*` changes only what is there, so that it adds no key where that key has no meaning.
  void assign(Node& node, std::span<const std::string> path, const Node& value, bool may_add) {
    work_.spend(1 + node.children.size() / children_a_value, value.location);
    found_a_place_ |= path.empty();
    if (path.empty() && node.kind == Kind::Map && value.kind == Kind::Map) {
      for (const Node& member : value.children) {
        assign(node, {&member.key, 1}, member, true);
      }
    } else if (path.empty()) {
      replace(node, value);
    } else if (path.front() == "*") {
      for (Node& child : node.children) {
        assign(child, path.subspan(1), value, false);
      }
    } else if (Node* child = child_at(node, path.front())) {
      assign(*child, path.subspan(1), value, may_add);
    } else if (may_add && (node.kind == Kind::Map || node.kind == Kind::Null)) {
      node.kind = Kind::Map;
      node.children.push_back({.key = path.front(), .overridden = true, .location = value.location});
      assign(node.children.back(), path.subspan(1), value, true);
    } else if (may_add) {
      throw InputError(value.location, fmt::format("'{}' has no part '{}'", node.key, path.front()));
    }
  }

  bool found_a_place() const { return found_a_place_; }

 private:
  void replace(Node& node, const Node& value) {
    work_.spend(weight_of_tree(value), value.location);
    std::string key = std::move(node.key);
    node = value;
    node.key = std::move(key);
  }

  Allowance work_ = edit_allowance("this override");
  bool found_a_place_ = false;
};

/// No shell's variable has a dot in its name.
bool is_dotted(std::string_view path) {
  const std::size_t dot = path.find('.');
  return dot != std::string_view::npos && is_variable_name(path.substr(0, dot));
}

class Resolver {
 public:
  explicit Resolver(Node root) : root_(std::move(root)) {}

  void resolve(Node& node, std::size_t depth) {
    work_.spend(weight_of(node), node.location);
    if (depth > 2 * depth_limit) {
      node.fail("its ${...} references go round in a circle, or nest too deeply");
    }
    for (Node& child : node.children) {
      resolve(child, depth + 1);
    }
    for (std::size_t start = node.scalar.find("${"); start != std::string::npos;
         start = node.scalar.find("${", start + 1)) {
      const std::size_t end = node.scalar.find_first_of("{}", start + 2);
      const bool is_reference = end != std::string::npos && node.scalar[end] == '}' &&
                                (start == 0 || node.scalar[start - 1] != '\\');
      const Node* target =
          is_reference ? look_up(node, node.scalar.substr(start + 2, end - start - 2)) : nullptr;
      if (target == nullptr) {
        continue;
      }
      work_.spend(weight_of_tree(*target), node.location);
      Node value = *target;
      resolve(value, depth + 1);
      value.key = node.key;
      value.overridden |= node.overridden;
      if (start == 0 && end + 1 == node.scalar.size()) {
        node = std::move(value);
        return;
      }
      work_.spend(weight_of(node) + weight_of(value), node.location);
      node.scalar.replace(start, end + 1 - start, value.text());
    }
  }

 private:
  const Node* look_up(const Node& user, const std::string& path) {
    if (path.starts_with('.') || path.starts_with("oc.")) {
      user.fail(fmt::format(
          "${{{}}} is not evaluated; a reference names a key from the top, as in ${{superbench.var.x}}",
          split(path, ',').front()));
    }
    const Node* node = &root_;
    for (const std::string& step : steps_of(path)) {
      work_.spend(node->children.size() / children_a_value, user.location);
      const Node* child = child_at(*node, step);
      if (child == nullptr && (node != &root_ || is_dotted(path))) {
        user.fail(fmt::format("${{{}}} names nothing: there is no '{}' {}", path, step,
                              node == &root_ ? "at the top" : fmt::format("under '{}'", node->key)));
      }
      if (child == nullptr) {
        return nullptr;
      }
      node = child;
    }
    return node;
  }

  Node root_;
  Allowance work_ = edit_allowance("its ${...} references");
};

}  // namespace

bool apply_override(Node& root, const std::string& assignment) {
  const std::size_t sign = assignment.find('=');
  // Without a '=', what follows a blank may be a secret.
  const Location location{"-C " +
                          assignment.substr(0, sign == std::string::npos ? assignment.find(' ') : sign)};
  const std::vector<std::string> path = steps_of(std::string(trim(assignment.substr(0, sign))));
  if (sign == std::string::npos || contains(path, "") || path.size() > depth_limit) {
    throw InputError(location, "an override reads key.subkey=value");
  }
  Node value = parse(assignment.substr(sign + 1), location.file);
  mark_as_override(value, location);
  Assigner assigner;
  assigner.assign(root, path, value, true);
  return assigner.found_a_place();
}

void resolve_references(Node& root) {
  Resolver(root).resolve(root, 0);
}

}  // namespace sb::yaml
