#include "core/version.hpp"

#include "cli/commands.hpp"

namespace sb::cli {

void add_version(Command root) {
  root.subcommand("version", "Print the version").on_run([] {
    print(std::string(version()) + '\n');
    return 0;
  });
}

}  // namespace sb::cli
