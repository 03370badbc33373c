#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

// YAML as a plain tree whose nodes know their file and line. Aliases and merge keys are already resolved.
// Everything here throws InputError with a location.
namespace sb::yaml {

enum class Kind { Null, Scalar, List, Map };

struct Node {
  Kind kind = Kind::Null;
  /// Its key in the map above; in a list, the list's key.
  std::string key;
  /// A scalar as written. The reader gives it a type, so `16:32` never becomes a base-60 number.
  std::string scalar;
  bool quoted = false;
  /// It, or a value inside it, defines an anchor.
  bool has_anchor = false;
  /// An override put it here.
  bool overridden = false;
  /// In file order.
  std::vector<Node> children;
  /// A map's member is located at its key.
  Location location;

  [[noreturn]] void fail(std::string_view cause) const;

  /// Null if the key is absent or its value is null.
  const Node* find(std::string_view name) const;
  const Node& at(std::string_view name) const;
  /// A map's members; none for null.
  const std::vector<Node>& members() const;
  /// Refuses any other key, naming the nearest.
  void allow_only(std::initializer_list<std::string> keys) const;

  /// A list's items; a lone value counts as a list of one, and null as an empty list.
  std::vector<Node> items() const;

  const std::string& text() const;
  std::vector<std::string> texts() const;
  /// Which of `names` its text is. `noun` says what they are, for the refusal.
  std::size_t choice(std::string_view noun, const std::vector<std::string>& names) const;
  bool flag() const;
  std::int64_t integer(std::int64_t minimum, std::int64_t maximum) const;
  double real() const;
};

inline constexpr std::size_t size_limit = 4 << 20;
inline constexpr std::size_t depth_limit = 64;
/// Counted after aliases are expanded.
inline constexpr std::size_t node_limit = 500'000;

/// What a node without its children counts for against `node_limit`. Long text counts as several values.
std::size_t weight_of(const Node& node);

/// `origin` names the text in messages.
Node parse(const std::string& text, const std::string& origin);
Node load(const std::filesystem::path& path);
std::string to_text(const Node& node);

/// Applies `a.b=value`: maps merge, all else replaces. A step may be a list's index, or `*` for every child.
/// False if a path through `*` found nothing to change.
bool apply_override(Node& root, const std::string& assignment);

/// Replaces each `${a.b}` with the value that it names. A shell's `${NAME}` stays, and so does `\${a.b}`.
void resolve_references(Node& root);

}  // namespace sb::yaml
