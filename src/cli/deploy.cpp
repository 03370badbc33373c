#include "run/deploy.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/host_options.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/signals.hpp"

namespace sb::cli {
namespace {

struct DeployOptions {
  HostOptions hosts;
  std::string output_dir;
  bool no_image_pull = false;
};

int deploy_to(const HostOptions& options) {
  const std::vector<Host> hosts = options.hosts();
  const ClusterSettings settings = options.settings();
  os::catch_stop_signals();
  const auto troubles = deploy(hosts, settings);
  std::size_t ready = 0;
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    if (troubles[host]) {
      warn(fmt::format("{}: {}", hosts[host].name, *troubles[host]));
    } else {
      ++ready;
    }
  }
  print(fmt::format("sb {} is ready on {} of {}\n", version(), ready, counted(hosts.size(), "host")));
  return ready == hosts.size() ? 0 : could_not_tell;
}

}  // namespace

void add_deploy(Command root) {
  const auto options = std::make_shared<DeployOptions>();
  Command command = root.subcommand("deploy", "Copy sb to the hosts; it needs no root");
  options->hosts.add_to(command);
  command.option("--output-dir", options->output_dir, "").hidden();
  command.flag("--no-image-pull", options->no_image_pull, "").hidden();
  command.on_run([options] { return deploy_to(options->hosts); });
}

}  // namespace sb::cli
