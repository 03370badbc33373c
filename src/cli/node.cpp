#include "cli/commands.hpp"

namespace sb::cli {

void add_node(Command /*root*/) {}

}  // namespace sb::cli
