#include <fmt/core.h>

#include <cstdio>
#include <memory>

#include "cli/commands.hpp"
#include "cli/report_options.hpp"
#include "cli/verdict_options.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "report/files.hpp"
#include "report/for_scripts.hpp"
#include "report/terminal.hpp"

namespace sb::cli {
namespace {

struct DiagnoseOptions {
  /// SuperBench's command always writes a file, and its users' scripts take defective nodes for a success.
  bool as_superbench = false;
  ReportOptions report;
  VerdictOptions verdict;
  std::optional<std::string> formats;
  std::string gpu_model;
  bool output_all = false;
  std::optional<std::string> faulty_hosts;
  std::optional<std::string> healthy_hosts;
};

std::vector<std::string> formats_of(const DiagnoseOptions& options) {
  if (!options.formats && !options.as_superbench && !options.report.output_dir) {
    return {};
  }
  std::vector<std::string> formats =
      split(options.formats.value_or(options.as_superbench ? "excel" : "html"), ',');
  for (const std::string& format : formats) {
    if (!contains(diagnosis_formats(), format)) {
      throw InputError(unknown_name("--output-file-format", format, diagnosis_formats()));
    }
  }
  return formats;
}

void write_list(const std::optional<std::string>& path, const std::string& hosts) {
  if (path == "-") {
    print(hosts);
  } else if (path) {
    os::replace_file(*path, hosts);
  }
}

int diagnose_command(const DiagnoseOptions& options) {
  const std::vector<std::string> formats = formats_of(options);
  if (options.faulty_hosts && options.faulty_hosts == options.healthy_hosts) {
    throw InputError("--faulty-hosts and --healthy-hosts must go to different places");
  }
  Standards standards = options.verdict.standards();
  standards.gpu_model = options.gpu_model;
  const Fleet fleet = options.report.load();
  const Diagnosis diagnosis = diagnose(fleet, standards);

  // The verdict comes first, so that it is not lost with a report that cannot be written.
  const bool lists_to_output = options.faulty_hosts == "-" || options.healthy_hosts == "-";
  const auto say = [&](const std::string& text) {
    if (lists_to_output) {
      std::fputs(text.c_str(), stderr);
    } else {
      print(text);
    }
  };
  say(verdict_text(fleet, diagnosis));
  write_list(options.faulty_hosts, hosts_text(fleet, diagnosis, Verdict::Faulty));
  write_list(options.healthy_hosts, hosts_text(fleet, diagnosis, Verdict::Healthy));
  const std::filesystem::path folder = formats.empty() ? "" : options.report.output_folder();
  for (const std::string& format : formats) {
    const ReportStyle style{format, options.report.digits, options.output_all};
    say(fmt::format("Report: {}\n", write_diagnosis(folder, fleet, standards, diagnosis, style).string()));
  }
  const bool only_the_run_counts = options.as_superbench && diagnosis.verdict() == Verdict::Faulty;
  return static_cast<int>(only_the_run_counts ? Diagnosis::verdict_from(diagnosis.findings_of(std::nullopt))
                                              : diagnosis.verdict());
}

void define(Command command, bool as_superbench) {
  const auto options = std::make_shared<DiagnoseOptions>();
  options->as_superbench = as_superbench;
  options->report.add_to(command, as_superbench ? "outputs/<date>_<time>" : "nowhere");
  options->verdict.add_to(command);
  command
      .option("--gpu-model", options->gpu_model, "For results that do not name it, as nvidia-smi prints it")
      .value_name("NAME");
  command
      .option("--output-file-format", options->formats,
              fmt::format("Any of {}, with commas between; by default {}", join(diagnosis_formats(), ", "),
                          as_superbench ? "excel" : "html"))
      .value_name("FORMATS");
  command.flag("--output-all", options->output_all, "Put every node and value into the table");
  options->report.add_rounding_to(command);
  command
      .option("--faulty-hosts", options->faulty_hosts,
              "Write the faulty hosts here, one a line; - prints them")
      .value_name("FILE");
  command.option("--healthy-hosts", options->healthy_hosts, "The same for the hosts that passed")
      .value_name("FILE");
  command.on_run([options] { return diagnose_command(*options); });
}

}  // namespace

void add_diagnose(Command root) {
  define(root.subcommand("diagnose", "Judge a run, and name the bad nodes and parts"), false);
}

void add_result_diagnosis(Command result) {
  define(
      result.subcommand("diagnosis", "As sb diagnose, but always write a report, and exit 0 on faulty nodes"),
      true);
}

}  // namespace sb::cli
