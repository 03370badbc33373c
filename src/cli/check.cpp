#include "cli/commands.hpp"

namespace sb::cli {

void add_check(Command /*root*/) {}

}  // namespace sb::cli
