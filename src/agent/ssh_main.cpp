// sb-ssh [OPTION...] sb-host-N COMMAND...
//
// mpirun takes one remote shell for all hosts. This one gives each host its own: see core/frames.hpp.

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/frames.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"
#include "os/process.hpp"

int main(int count, char** arguments) {
  try {
    const std::vector<std::string> words(arguments + 1, arguments + count);
    const auto alias =
        std::ranges::find_if(words, [](const std::string& word) { return word.starts_with(sb::host_alias); });
    if (alias == words.end()) {
      throw std::runtime_error("it is started by sb, not by hand");
    }
    const sb::Variables environment = sb::os::environment();
    std::vector<std::string> command = sb::split_words(
        environment.at(std::string(sb::remote_shell_variable) + alias->substr(sb::host_alias.size())));
    const std::string line = sb::join({alias + 1, words.end()}, " ");
    const std::string& container = environment.at(std::string(sb::container_variable));
    command.push_back(container.empty() ? line : container + ' ' + sb::shell_quoted(line));
    sb::os::become(std::move(command));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sb-ssh: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
