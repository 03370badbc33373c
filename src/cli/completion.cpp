#include "cli/completion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "benchmarks/catalogue.hpp"
#include "core/text.hpp"

namespace sb::cli {
namespace {

/// Each with its help.
using Candidates = std::map<std::string, std::string>;

const Outline::Option* option_named(const Outline& command, std::string_view name) {
  const auto found = std::ranges::find_if(
      command.options, [&](const Outline::Option& option) { return contains(option.names, name); });
  return found == command.options.end() ? nullptr : &*found;
}

Candidates candidates_for(const Outline& command, const std::string& word, const std::string& word_before) {
  Candidates candidates;
  const Outline::Option* open = word_before.starts_with('-') ? option_named(command, word_before) : nullptr;
  if (open != nullptr && open->takes_value) {
    std::ranges::for_each(open->choices, [&](const std::string& choice) { candidates[choice] = ""; });
  } else if (word.starts_with('-')) {
    for (const Outline::Option& option : command.options) {
      candidates[option.names.back()] = option.help;
    }
  } else if (option_named(command, "benchmark") != nullptr) {
    for (const Descriptor& benchmark : catalogue()) {
      candidates[benchmark.name] = benchmark.summary;
    }
  } else {
    for (const Outline& subcommand : command.subcommands) {
      candidates[subcommand.name] = subcommand.help;
    }
  }
  return candidates;
}

}  // namespace

std::string completions(const Outline& root, std::span<const std::string> words) {
  const Outline* command = &root;
  std::string word_before;
  for (const std::string& word : words.first(words.size() - 1)) {
    const auto found = std::ranges::find(command->subcommands, word, &Outline::name);
    command = found == command->subcommands.end() ? command : &*found;
    // Bash makes a word of the '=' in --level=quick.
    word_before = word == "=" ? word_before : word;
  }
  std::string lines;
  for (const auto& [candidate, help] : candidates_for(*command, words.back(), word_before)) {
    if (candidate.starts_with(words.back())) {
      lines += fmt::format("{}\t{}\n", candidate, help);
    }
  }
  return lines;
}

}  // namespace sb::cli
