#include <fmt/core.h>

#include <cstdlib>
#include <memory>

#include "cli/commands.hpp"
#include "cli/duration.hpp"
#include "cli/local_probe.hpp"
#include "diagnose/diagnosis.hpp"
#include "report/health_text.hpp"

namespace sb::cli {
namespace {

struct CheckOptions {
  std::string timeout = "4s";
  bool readings = false;
};

int check(const CheckOptions& options) {
  const Seconds timeout = duration_of("--timeout", options.timeout);
  const std::unique_ptr<Cluster> cluster = connect_local();
  const std::optional<Hello> hello = ask(*cluster, {}, timeout);
  Hardware hardware = hello ? hello->hardware : Hardware{};
  if (!hello) {
    hardware.problems.push_back({Severity::Unverified,
                                 fmt::format("the GPU driver gave no answer in {} s", timeout.count()),
                                 "Turn on persistence mode; if it is on, the driver may be stuck."});
  } else if (hardware.gpus.empty() && hardware.health.ports.empty() &&
             verdict_from(hardware.problems) == Verdict::Healthy) {
    hardware.problems.push_back({Severity::Unverified, "no GPU or InfiniBand port was found"});
  }
  print(health_text(hardware) + (options.readings ? readings_text(hardware.health) : ""));
  const auto exit_code = static_cast<int>(verdict_from(hardware.problems));
  if (!hello) {
    // A worker that is stuck in the driver is not worth waiting for; its keeper goes on trying to end it.
    std::_Exit(exit_code);
  }
  return exit_code;
}

}  // namespace

void add_check(Command root) {
  const auto options = std::make_shared<CheckOptions>();
  Command command = root.subcommand("check", "Read this machine's health counters, without loading it");
  command.option("--timeout", options->timeout, "How long the driver may take").value_name("TIME");
  command.flag("--readings", options->readings, "Also print every reading");
  command.on_run([options] { return check(*options); });
}

}  // namespace sb::cli
