#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/completion.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/file_descriptor.hpp"

namespace sb::cli {
namespace {

/// Says which word was not understood, and what it may have meant.
std::string explain(const CLI::App& root, const CLI::ParseError& error) {
  const CLI::App* command = &root;
  std::string path = "sb";
  while (command->remaining().empty() && !command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    path += ' ' + command->get_name();
  }
  std::string cause = error.what();
  if (!command->remaining().empty()) {
    // What follows an '=' may be a password.
    const std::string word = split(command->remaining().front(), '=').front();
    std::vector<std::string> names;
    if (word.starts_with('-')) {
      std::ranges::transform(command->get_options(), std::back_inserter(names),
                             [](const CLI::Option* option) { return option->get_name(); });
      // Hidden options have none.
      std::erase(names, "");
    } else {
      std::ranges::transform(command->get_subcommands({}), std::back_inserter(names), &CLI::App::get_name);
    }
    cause = unknown_name(word.starts_with('-') ? "option" : "word", word, names);
  }
  return fmt::format("{}. See '{} --help'.", cause, path);
}

Outline::Option outline_of(const CLI::Option& option) {
  // Such as "-c,--config-file", and "TEXT:{quick,standard}".
  const std::string names = option.get_name(option.get_positional(), !option.get_positional());
  const std::vector<std::string> type = split(option.get_type_name(), '{');
  return {split(names, ','), option.get_description(), option.get_items_expected_min() > 0,
          type.size() > 1 ? split(split(type[1], '}').front(), ',') : std::vector<std::string>{}};
}

Outline outline_of(const CLI::App& command) {  // NOLINT(misc-no-recursion): commands nest.
  Outline outline{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_group().empty()) {
      outline.options.push_back(outline_of(*option));
    }
  }
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    outline.subcommands.push_back(outline_of(*subcommand));
  }
  return outline;
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::one_of(const std::vector<std::string>& choices) {
  option_->check(CLI::IsMember(choices));
  return *this;
}

Option& Option::value_name(const std::string& name) {
  option_->type_name(name);
  return *this;
}

Option& Option::hidden() {
  option_->group("");
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& help) {
  app_->require_subcommand(1);
  CLI::App* added = app_->add_subcommand(name, help);
  added->require_subcommand(0, 0);
  return {added, exit_code_};
}

Option Command::option(const std::string& names, std::string& value, const std::string& help) {
  return Option(app_->add_option(names, value, help)->capture_default_str());
}

Option Command::option(const std::string& names, std::optional<std::string>& value, const std::string& help) {
  return Option(app_->add_option_function<std::string>(
      names, [&value](const std::string& text) { value = text; }, help));
}

Option Command::option(const std::string& names, std::vector<std::string>& values, const std::string& help) {
  return Option(app_->add_option(names, values, help));
}

Option Command::option(const std::string& names, int& value, const std::string& help) {
  return Option(app_->add_option(names, value, help)->capture_default_str());
}

Option Command::option(const std::string& names, double& value, const std::string& help) {
  return Option(app_->add_option(names, value, help)->capture_default_str());
}

Option Command::flag(const std::string& names, bool& value, const std::string& help) {
  return Option(app_->add_flag(names, value, help));
}

void Command::on_run(std::function<int()> action) {
  app_->add_flag("--verbose,--debug,--only-show-errors")->group("");
  app_->callback([action = std::move(action), exit_code = exit_code_] { *exit_code = action(); });
}

int run_command_line(const std::vector<std::string>& words, const std::function<void(Command)>& define) {
  CLI::App root("Validates GPU clusters: which nodes can be trusted, and which part is wrong on the others.",
                "sb");
  root.footer("Exit codes: 0 healthy, 1 faulty, 2 could not tell.");
  root.set_version_flag("--version", std::string(version()));
  int exit_code = could_not_tell;
  try {
    define({&root, &exit_code});
    if (words.empty()) {
      std::fputs(root.help().c_str(), stderr);
      return could_not_tell;
    }
    if (words.front() == "--complete" && words.size() > 1) {
      print(completions(outline_of(root), std::span(words).subspan(1)));
      return 0;
    }
    root.parse(std::vector(words.rbegin(), words.rend()));
    return exit_code;
  } catch (const CLI::Success& request) {
    return root.exit(request);
  } catch (const CLI::ParseError& error) {
    warn(explain(root, error));
  } catch (const std::exception& error) {
    warn(error.what());
  }
  return could_not_tell;
}

void print(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  os::checked(written ? 0 : -1, "cannot write to standard output");
}

void warn(const std::string& text) {
  std::fputs(fmt::format("sb: {}\n", printable(text)).c_str(), stderr);
}

}  // namespace sb::cli
