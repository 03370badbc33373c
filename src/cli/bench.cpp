#include "cli/commands.hpp"

namespace sb::cli {

void add_bench(Command /*root*/) {}

}  // namespace sb::cli
