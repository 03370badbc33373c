#include "cli/report_options.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "diagnose/input/load.hpp"
#include "diagnose/wording.hpp"
#include "run/run_folder.hpp"

namespace sb::cli {

void ReportOptions::add_to(Command command, const std::string& default_folder) {
  command.option("results", inputs, "Run folders or result files").value_name("PATH");
  command.option("-d,--data-file", data_file, "The same, as SuperBench takes it").value_name("PATH");
  command.option("--output-dir", output_dir, "Where to write; by default " + default_folder)
      .value_name("DIR");
}

void ReportOptions::add_rounding_to(Command command) {
  command.option("--decimal-place-value", digits, "Decimals, or significant digits below 1; 0 keeps all")
      .value_name("N");
}

Fleet ReportOptions::load() const {
  constexpr int most_digits = 17;
  if (digits < 0 || digits > most_digits) {
    throw InputError("--decimal-place-value must be between 0 and 17");
  }
  std::vector<std::string> paths = inputs;
  if (data_file) {
    paths.insert(paths.begin(), *data_file);
  }
  if (paths.empty()) {
    throw InputError("name the results to read: a run folder, or a results-summary.jsonl");
  }
  return load_fleet(paths);
}

std::filesystem::path ReportOptions::output_folder() const {
  return output_dir ? std::filesystem::path(*output_dir) : make_default_folder();
}

int warn_of(const std::vector<Problem>& problems) {
  int exit_code = 0;
  for (const Problem& problem : problems) {
    warn(std::string(trim(sentence("", problem) + ' ' + problem.advice)));
    exit_code = problem.severity == Severity::Note ? exit_code : could_not_tell;
  }
  return exit_code;
}

}  // namespace sb::cli
