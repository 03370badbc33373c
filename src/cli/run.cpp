#include <memory>

#include "cli/commands.hpp"
#include "cli/config_options.hpp"
#include "cli/verdict_options.hpp"
#include "config/hosts.hpp"
#include "os/environment.hpp"
#include "os/signals.hpp"
#include "report/plan_text.hpp"
#include "run/execute.hpp"
#include "run/run_folder.hpp"

namespace sb::cli {
namespace {

struct RunOptions {
  ConfigOptions config;
  VerdictOptions verdict;
  std::optional<std::string> host_list;
  bool dry_run = false;
  bool no_docker = false;
};

int run(const RunOptions& options) {
  const Config config = options.config.load();
  const std::vector<std::string> remote_hosts =
      options.host_list ? parse_host_list(*options.host_list) : std::vector<std::string>{};
  options.verdict.check();
  Plan plan = config.plan;
  plan.hosts = remote_hosts.empty() ? std::vector{os::hostname()} : remote_hosts;
  if (options.dry_run) {
    print(plan_text(config.secrets.masked(plan)));
    return 0;
  }

  os::catch_stop_signals();
  const std::filesystem::path path = options.config.output_folder();
  RunFolder folder(path, config.secrets.masked(plan), config.resolved_text);
  const std::unique_ptr<Cluster> cluster = remote_hosts.empty() ? connect_local() : connect_mpi(remote_hosts);
  execute(plan, *cluster, [&](const Envelope& envelope) { folder.record(envelope); });
  const int signal = os::stop_signal();
  folder.finish(signal == 0 ? RunState::Finished : RunState::Interrupted);

  return options.verdict.judge_run(path);
}

}  // namespace

void add_run(Command root) {
  const auto options = std::make_shared<RunOptions>();
  Command command =
      root.subcommand("run", "Run benchmarks on this machine or a cluster, and give the verdict");
  options->config.add_to(command);
  options->verdict.add_to(command);
  command.option("-l,--host-list", options->host_list, "Hosts, with commas between; by default this machine")
      .value_name("HOSTS");
  command.flag("--dry-run", options->dry_run, "Check the config and print the plan");
  command.flag("--no-docker", options->no_docker, "").hidden();
  command.on_run([options] { return run(*options); });
}

}  // namespace sb::cli
