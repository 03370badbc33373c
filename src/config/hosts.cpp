#include "config/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

constexpr std::size_t longest_name = 253;

void check_word(std::string_view word, std::string_view marks, std::string_view kind) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  const auto is_allowed = [&](char letter) {
    return is_plain(letter) || marks.find(letter) != std::string_view::npos;
  };
  if (word.empty() || word.size() > longest_name || word.front() == '-' || word.front() == '.' ||
      !std::ranges::all_of(word, is_allowed)) {
    throw InputError(fmt::format("'{}' is no {}", word.substr(0, longest_name), kind));
  }
}

void check_count(std::size_t count) {
  if (count > host_limit) {
    throw InputError(fmt::format("names more than the limit of {} hosts", host_limit));
  }
}

/// Adds the items of `7`, `001-064`, `01:16:2` or `a:f`. Numbers are as wide as the first is written.
void add_range(std::string_view range, std::vector<std::string>& items) {
  const bool is_ansible = range.find(':') != std::string_view::npos;
  const std::vector<std::string> parts = split(range, is_ansible ? ':' : '-');
  const std::string first = is_ansible && parts[0].empty() ? "0" : parts[0];
  const std::string& last = parts[std::min<std::size_t>(1, parts.size() - 1)];
  const auto is_letter = [](const std::string& text) {
    return text.size() == 1 && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
  };
  const bool letters = is_letter(first) && is_letter(last);
  const auto number = [](const std::string& text) {
    constexpr std::size_t most_digits = 9;
    const bool valid = !text.empty() && text.size() <= most_digits &&
                       text.find_first_not_of("0123456789") == std::string::npos;
    return valid ? std::stol(text) : -1;
  };
  const long from = letters ? static_cast<unsigned char>(first[0]) : number(first);
  const long to = letters ? static_cast<unsigned char>(last[0]) : number(last);
  const long stride = is_ansible && parts.size() == 3 ? number(parts[2]) : 1;
  if (parts.size() > (is_ansible ? 3 : 2) || from < 0 || to < from || stride < 1) {
    throw InputError(fmt::format("'[{}]' is no rising range such as [001-064], [01:16] or [a:f]", range));
  }
  check_count(items.size() + (to - from) / stride + 1);
  for (long item = from; item <= to; item += stride) {
    items.push_back(letters ? std::string(1, static_cast<char>(item))
                            : fmt::format("{:0{}}", item, first.size()));
  }
}

/// The texts that may stand at each place of a pattern.
std::vector<std::vector<std::string>> choices_in(std::string_view pattern) {
  std::vector<std::vector<std::string>> places;
  for (std::size_t count = 1; !pattern.empty(); check_count(count *= places.back().size())) {
    const bool is_range = pattern.starts_with('[');
    const std::size_t end = pattern.find(is_range ? ']' : '[');
    std::vector<std::string>& items = places.emplace_back();
    if (places.size() > longest_name) {
      throw InputError(fmt::format("a host name has at most {} characters", longest_name));
    }
    if (!is_range) {
      items.emplace_back(pattern.substr(0, std::min(end, longest_name + 1)));
    } else if (end == std::string_view::npos) {
      throw InputError("a '[' has no ']'");
    } else {
      for (const std::string& range : split(pattern.substr(1, end - 1), ',')) {
        add_range(trim(range), items);
      }
    }
    pattern.remove_prefix(std::min(is_range ? end + 1 : end, pattern.size()));
  }
  return places;
}

void add_names(std::span<const std::vector<std::string>> places, std::string& front,
               std::vector<std::string>& names) {
  if (places.empty()) {
    check_host_name(names.emplace_back(front));
    check_count(names.size());
    return;
  }
  const std::size_t length = front.size();
  for (const std::string& item : places.front()) {
    add_names(places.subspan(1), front += item, names);
    front.resize(length);
  }
}

}  // namespace

void check_host_name(std::string_view name) {
  check_word(name, ".-", "host name");
}

void check_user_name(std::string_view name) {
  check_word(name, ".-@", "user name");
}

void check_address(std::string_view address) {
  check_word(address, ".-:%", "address");
}

void check_networks(std::string_view networks) {
  check_word(networks, ".-:/,", "interface or subnet");
}

std::vector<std::string> expand_host_names(std::string_view list) {
  std::vector<std::string> names;
  bool in_range = false;
  for (std::size_t start = 0, end = 0; end <= list.size(); ++end) {
    if (end < list.size() && (in_range || (list[end] != ',' && list[end] != '\n'))) {
      in_range = list[end] == '[' || (in_range && list[end] != ']');
      continue;
    }
    if (const std::string_view pattern = trim(list.substr(start, end - start)); !pattern.empty()) {
      std::string front;
      add_names(choices_in(pattern), front, names);
    }
    start = end + 1;
  }
  return names;
}

std::vector<Host> parse_host_list(std::string_view list) {
  std::vector<Host> hosts;
  try {
    std::set<std::string> seen;
    for (std::string& name : expand_host_names(list)) {
      if (!seen.insert(name).second) {
        throw InputError(fmt::format("'{}' is listed twice", name));
      }
      hosts.push_back({std::move(name)});
    }
    if (hosts.empty()) {
      throw InputError("names no host");
    }
  } catch (const InputError& error) {
    throw InputError({"--host-list"}, error.what());
  }
  return hosts;
}

}  // namespace sb
