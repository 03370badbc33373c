// Between YAML text and the tree.

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/null.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "config/yaml.hpp"
#include "core/allowance.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::yaml {
namespace {

/// Gives each member of a map once: its own keys win over merged ones, and earlier merges over later.
std::vector<Node> merged_members(std::vector<Node> written) {
  std::map<std::string, int> line_of;
  for (const Node& member : written) {
    if (const auto [first, is_new] = line_of.emplace(member.key, member.location.line);
        !is_new && member.key != "<<") {
      member.fail(fmt::format("this key is already set on line {}", first->second));
    }
  }
  std::vector<Node> members;
  for (Node& member : written) {
    if (member.key != "<<") {
      members.push_back(std::move(member));
      continue;
    }
    for (const Node& source : member.items()) {
      std::ranges::copy_if(source.members(), std::back_inserter(members),
                           [&](const Node& merged) { return line_of.emplace(merged.key, 0).second; });
    }
  }
  return members;
}

/// yaml-cpp takes the end of the text for a closing quote. A quote that is left open swallows this comment.
constexpr const char* last_line = "# the end of the text, as sb marks it";

Allowance node_allowance() {
  return {node_limit, fmt::format("with its aliases expanded, the file has over {} values", node_limit)};
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string origin) : origin_(std::move(origin)) {}

  Node take_root() { return root_ ? std::move(*root_) : Node{.location = {origin_}}; }
  const std::vector<std::string>& anchor_names() const { return anchor_names_; }

  /// yaml-cpp finds one empty document after another in front of a stray ',' or ']'.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      throw InputError(at(mark), "not valid YAML: a stray character");
    }
  }
  void OnDocumentEnd() override {}
  void OnAnchor(const YAML::Mark& /*mark*/, const std::string& name) override {
    anchor_names_.push_back(name);
  }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.location = at(mark)}, anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (value.find(last_line) != std::string::npos) {
      throw InputError(at(mark), "the quote that opens here is never closed");
    }
    if (value.find('\0') != std::string::npos) {
      throw InputError(at(mark), "a value cannot hold a NUL character");
    }
    add({.kind = Kind::Scalar, .scalar = value, .quoted = tag != "?", .location = at(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw InputError(at(mark), "this alias stands inside the value that it names");
    }
    count(found->second, at(mark), open_.size());
    Node copy = found->second;
    copy.location = at(mark);
    copy.has_anchor = false;
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::List, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::Map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    /// A map's key that waits for its value.
    std::optional<Node> key;
  };

  Location at(const YAML::Mark& mark) const { return {origin_, mark.line + 1}; }

  /// Counts a tree that is about to be copied against the limits.
  void count(const Node& node, const Location& location, std::size_t depth) {
    nodes_.spend(weight_of(node), location);
    if (depth > depth_limit) {
      throw InputError(location, fmt::format("nested deeper than the limit of {}", depth_limit));
    }
    for (const Node& child : node.children) {
      count(child, location, depth + 1);
    }
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({{.kind = kind, .location = at(mark)}, anchor});
    count({}, at(mark), open_.size());
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.node.kind == Kind::Map) {
      closed.node.children = merged_members(std::move(closed.node.children));
    }
    add(std::move(closed.node), closed.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    count(anchor == YAML::NullAnchor ? Node{} : node, node.location, open_.size());
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = node;
      node.has_anchor = true;
    }
    if (open_.empty()) {
      set_root(std::move(node));
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == Kind::Map && !parent.key) {
      if (node.kind != Kind::Scalar) {
        node.fail("a key must be plain text; a value that starts with '{' needs quotes");
      }
      parent.key = std::move(node);
      return;
    }
    if (parent.key) {
      name_member(node, *parent.key);
      parent.key.reset();
    }
    parent.node.has_anchor |= node.has_anchor;
    parent.node.children.push_back(std::move(node));
  }

  void name_member(Node& node, const Node& key) {
    node.key = key.scalar;
    node.location = key.location;
    if (node.kind == Kind::List) {
      for (Node& item : node.children) {
        count({.key = node.key}, key.location, 0);
        item.key = node.key;
      }
    }
  }

  void set_root(Node node) {
    if (node.kind != Kind::Null) {
      if (root_) {
        node.fail("a second YAML document starts here; a file holds one");
      }
      root_ = std::move(node);
    }
  }

  std::string origin_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::vector<std::string> anchor_names_;
  std::optional<Node> root_;
  Allowance nodes_ = node_allowance();
  std::optional<int> document_start_;
};

std::string explain(const YAML::Exception& error, const std::string& text, const TreeBuilder& builder) {
  const std::vector<std::string> lines = split(text, '\n');
  const std::string line =
      error.mark.line >= 0 && error.mark.line < std::ssize(lines) ? lines[error.mark.line] : "";
  const std::size_t star = line.find('*', std::max(error.mark.column, 0));
  if (error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR) && star != std::string::npos) {
    const std::string name = line.substr(star + 1, line.find_first_of(" \t\r,]}", star) - star - 1);
    return unknown_name("alias", name, builder.anchor_names());
  }
  if (line.find('\t') < line.find_first_not_of(" \t")) {
    return "this line is indented with a tab; YAML takes only spaces";
  }
  if (line.starts_with("```")) {
    return "this is the fence of a Markdown block; take it out";
  }
  return "not valid YAML: " + error.msg;
}

bool is_control(unsigned char letter) {
  return letter < ' ' && letter != '\t' && letter != '\r';
}

/// yaml-cpp takes these characters for text, and so reads another document than the one that its writer sees.
void refuse_invisible_mistakes(const std::string& text, const std::string& origin) {
  const std::vector<std::string> lines = split(text, '\n');
  for (int number = 0; number < std::ssize(lines); ++number) {
    const std::string_view line = lines[number];
    if (std::ranges::any_of(line, is_control)) {
      throw InputError({origin, number + 1},
                       "this line is UTF-16, or has a control character; save the file as UTF-8 text");
    }
    if (line.find('\r') < line.size() - 1) {
      throw InputError({origin, number + 1}, "a line ends in CR alone; save the file with LF or CRLF");
    }
    const std::size_t space = line.find("\u00a0");
    const std::size_t text_start = std::min(line.find_first_of("#'\""), line.find(": "));
    if (space < text_start) {
      throw InputError({origin, number + 1}, "this line has a no-break space; type a plain one in its place");
    }
  }
}

void emit(YAML::Emitter& out, const Node& node) {
  if (node.kind == Kind::Null) {
    out << YAML::Null;
  } else if (node.kind == Kind::Scalar) {
    out << (node.quoted ? YAML::DoubleQuoted : YAML::Auto) << node.scalar;
  } else {
    const bool is_map = node.kind == Kind::Map;
    out << (is_map ? YAML::BeginMap : YAML::BeginSeq);
    for (const Node& child : node.children) {
      if (is_map) {
        out << child.key;
      }
      emit(out, child);
    }
    out << (is_map ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

Node parse(const std::string& text, const std::string& origin) {
  if (text.size() > size_limit) {
    throw InputError({origin}, fmt::format("is larger than YAML's limit of {} MiB", size_limit >> 20));
  }
  // yaml-cpp holds a whole line of brackets in memory before it reports the first.
  node_allowance().spend(std::ranges::count(text, '[') + std::ranges::count(text, '{'), {origin});
  refuse_invisible_mistakes(text, origin);
  std::istringstream stream(fmt::format("{}{}{}\n", text, text.ends_with('\n') ? "" : "\n", last_line));
  TreeBuilder builder(origin);
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
  } catch (const YAML::Exception& error) {
    const auto last = static_cast<int>(std::ranges::count(text, '\n'));
    throw InputError({origin, std::min(error.mark.line, last) + 1}, explain(error, text, builder));
  }
  return builder.take_root();
}

Node load(const std::filesystem::path& path) {
  return parse(os::read_file(path, size_limit), path.string());
}

std::string to_text(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return std::string(out.c_str()) + '\n';
}

}  // namespace sb::yaml
