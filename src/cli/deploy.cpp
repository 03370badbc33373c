#include "cli/commands.hpp"

namespace sb::cli {

void add_deploy(Command /*root*/) {}

}  // namespace sb::cli
