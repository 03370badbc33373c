#include "core/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/core.h>
#include <pcre2.h>

#include <array>

#include "core/error.hpp"

namespace sb {
namespace {

constexpr std::uint32_t backtracking_limit = 100'000;

PCRE2_SPTR bytes_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

[[noreturn]] void fail(std::string_view pattern, int error) {
  std::array<char, 256> cause{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(cause.data()), cause.size());
  throw InputError(fmt::format("the pattern '{}' cannot be used: {}", pattern, cause.data()));
}

template <class Handle>
auto owned(Handle* handle, void (*release)(Handle*)) {
  return std::unique_ptr<Handle, void (*)(Handle*)>(handle, release);
}

}  // namespace

Regex::Regex(std::string_view pattern) : pattern_(pattern) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(bytes_of(pattern), pattern.size(), 0, &error, &offset, nullptr), pcre2_code_free);
  if (!code_) {
    fail(pattern, error);
  }
  pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
}

std::optional<std::vector<std::string_view>> Regex::search(std::string_view text) const {
  const auto match = owned(pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
  const auto limits = owned(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  pcre2_set_match_limit(limits.get(), backtracking_limit);
  const int found = pcre2_match(code_.get(), bytes_of(text), text.size(), 0, 0, match.get(), limits.get());
  if (found == PCRE2_ERROR_NOMATCH) {
    return std::nullopt;
  }
  if (found < 0) {
    fail(pattern_, found);
  }
  std::vector<std::string_view> groups(pcre2_get_ovector_count(match.get()));
  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(match.get());
  for (std::string_view& group : groups) {
    if (ends[0] != PCRE2_UNSET) {
      group = text.substr(ends[0], ends[1] - ends[0]);
    }
    ends += 2;
  }
  return groups;
}

std::string replace_groups(std::string_view text, std::span<const std::string_view> groups,
                           std::string_view replacement) {
  std::string replaced;
  const char* rest = text.begin();
  for (const std::string_view group : groups) {
    if (group.data() != nullptr && group.begin() >= rest) {
      replaced.append(rest, group.begin()).append(replacement);
      rest = group.end();
    }
  }
  return replaced.append(rest, text.end());
}

}  // namespace sb
