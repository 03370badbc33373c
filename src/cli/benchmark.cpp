#include <memory>

#include "benchmarks/catalogue.hpp"
#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"
#include "report/catalogue_text.hpp"

namespace sb::cli {
namespace {

std::vector<const Descriptor*> matching(const std::string& pattern) {
  const Regex regex("^(?:" + pattern + ")");
  std::vector<const Descriptor*> found;
  for (const Descriptor& benchmark : catalogue()) {
    if (regex.search(benchmark.name) || regex.search(config_name(benchmark.name))) {
      found.push_back(&benchmark);
    }
  }
  if (found.empty()) {
    throw InputError(unknown_name("benchmark", pattern, config_names()));
  }
  return found;
}

void add_listing(Command command, std::string (*text_of)(Benchmarks)) {
  const auto pattern = std::make_shared<std::string>();
  command.option("-n,--name", *pattern, "Only benchmarks whose name starts with this pattern")
      .value_name("REGEX");
  command.on_run([=] {
    print(text_of(matching(*pattern)));
    return 0;
  });
}

}  // namespace

void add_benchmark(Command root) {
  Command benchmark = root.subcommand("benchmark", "Describe the benchmarks");
  add_listing(benchmark.subcommand("list", "List the benchmarks"), benchmark_list_text);
  add_listing(benchmark.subcommand("list-parameters", "List their parameters and metrics"), parameters_text);
  add_listing(benchmark.subcommand("reference", "Print all of that as a Markdown page"), reference_page);
}

}  // namespace sb::cli
