#include "config/yaml.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/shell_words.hpp"
#include "core/text.hpp"

namespace sb::yaml {
namespace {

/// Reads a scalar with `parse`, which knows no location.
template <class Parse>
auto parsed(const Node& node, Parse parse) {
  const std::string& text = node.text();
  return located(node.location, node.key, [&] { return parse(text); });
}

}  // namespace

std::size_t weight_of(const Node& node) {
  constexpr std::size_t bytes_a_value = 64;
  return 1 + (node.key.size() + node.scalar.size()) / bytes_a_value;
}

void Node::fail(std::string_view cause) const {
  throw InputError(location, key.empty() ? std::string(cause) : fmt::format("{}: {}", key, cause));
}

const std::vector<Node>& Node::members() const {
  if (kind != Kind::Map && kind != Kind::Null) {
    fail("expected keys with values here, as in 'name: value'");
  }
  return children;
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(members(), name, &Node::key);
  return found == children.end() || found->kind == Kind::Null ? nullptr : &*found;
}

const Node& Node::at(std::string_view name) const {
  const Node* found = find(name);
  if (found == nullptr) {
    fail(fmt::format("the key '{}' is missing or empty", name));
  }
  return *found;
}

void Node::allow_only(std::initializer_list<std::string> keys) const {
  for (const Node& member : members()) {
    if (!contains(keys, member.key)) {
      throw InputError(member.location, unknown_name("key", member.key, keys));
    }
  }
}

std::vector<Node> Node::items() const {
  return kind == Kind::List || kind == Kind::Null ? children : std::vector{*this};
}

const std::string& Node::text() const {
  if (kind == Kind::Map && children.size() == 1 && is_variable_name(children.front().key) &&
      children.front().kind == Kind::Null) {
    fail(fmt::format("{{{}}} is a template's placeholder; fill it in, or quote it", children.front().key));
  }
  if (kind != Kind::Scalar) {
    fail(kind == Kind::Null ? "a value is missing" : "expected a single value here");
  }
  return scalar;
}

std::vector<std::string> Node::texts() const {
  std::vector<std::string> values;
  for (const Node& item : items()) {
    values.push_back(item.text());
  }
  return values;
}

std::size_t Node::choice(std::string_view noun, const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, text());
  if (found == names.end()) {
    fail(unknown_name(noun, text(), names));
  }
  return found - names.begin();
}

bool Node::flag() const {
  return parsed(*this, parse_flag);
}

double Node::real() const {
  return parsed(*this, parse_real);
}

std::int64_t Node::integer(std::int64_t minimum, std::int64_t maximum) const {
  const std::int64_t value = parsed(*this, parse_integer);
  if (value < minimum || value > maximum) {
    fail(fmt::format("{} is not between {} and {}", value, minimum, maximum));
  }
  return value;
}

}  // namespace sb::yaml
