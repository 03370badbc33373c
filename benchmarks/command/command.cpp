#include "core/descriptor.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

void check_not_blank(std::string_view line) {
  if (trim(line).empty()) {
    throw InputError("is empty, and would pass without checking anything");
  }
}

}  // namespace

Descriptor describe_command() {
  return {
      .name = "command",
      .summary = "Runs your own check under sb's supervision; its exit status is the return code.",
      .patience = Seconds(3600),
      .parameters = {{.name = "run",
                      .type = ValueType::Line,
                      .help = "Given to sh -c, with PROC_RANK and the other rank variables set.",
                      .required = true,
                      .check = check_not_blank}},
      .metrics = {{.name = "{name}",
                   .better = Better::Neither,
                   .subject = "your check",
                   .help =
                       "Each number of the JSON object on the last line of its output, if there is one."}},
  };
}

}  // namespace sb
