#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace sb {

/// A user's pattern, in the syntax that Python and PCRE share. Throws InputError for a bad pattern, and for
/// a search that backtracks past a fixed limit.
class Regex {
 public:
  explicit Regex(std::string_view pattern);

  /// The first match anywhere in `text`, then what each group caught; a group that took no part is null.
  std::optional<std::vector<std::string_view>> search(std::string_view text) const;
  bool matches(std::string_view text) const { return search(text).has_value(); }

 private:
  std::string pattern_;
  std::shared_ptr<pcre2_real_code_8> code_;
};

/// `text` with each of `groups`, as a search of it gave them, replaced. One inside another goes with it.
std::string replace_groups(std::string_view text, std::span<const std::string_view> groups,
                           std::string_view replacement);

}  // namespace sb
