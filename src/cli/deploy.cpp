#include "run/deploy.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/host_options.hpp"
#include "cli/passwords.hpp"
#include "core/error.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/signals.hpp"

namespace sb::cli {
namespace {

struct DeployOptions {
  HostOptions hosts;
  std::optional<std::string> docker_user;
  std::optional<std::string> docker_password;
  bool password_on_input = false;
  bool no_image_pull = false;
  std::string output_dir;
};

std::optional<RegistryLogin> registry_login(const DeployOptions& options) {
  if (options.docker_user.has_value() != (options.docker_password || options.password_on_input)) {
    throw InputError("--docker-username and --docker-password-stdin go together");
  }
  if (!options.docker_user) {
    return std::nullopt;
  }
  if (!options.hosts.image) {
    throw InputError("--docker-username is of use only with --docker-image");
  }
  RegistryLogin login{*options.docker_user,
                      options.password_on_input ? read_password() : *options.docker_password};
  if (login.user.empty() || login.password.empty()) {
    throw InputError("the registry's user name or password is empty");
  }
  return login;
}

int deploy(const DeployOptions& options) {
  const std::vector<Host> hosts = options.hosts.hosts();
  const ClusterSettings settings = options.hosts.settings();
  const std::optional<RegistryLogin> login = registry_login(options);
  os::catch_stop_signals();
  Troubles troubles(hosts.size());
  if (!settings.container) {
    troubles = copy_tree(hosts, settings);
  } else if (!options.no_image_pull) {
    troubles = pull_image(hosts, settings, login);
  }
  if (needs_mpi(hosts, settings)) {
    try_agents(hosts, settings, troubles);
  }

  Secrets secrets;
  secrets.note("password", login ? login->password : "");
  std::size_t ready = 0;
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    if (troubles[host]) {
      warn(fmt::format("{}: {}", hosts[host].name, secrets.masked(*troubles[host])));
    } else {
      ++ready;
    }
  }
  print(fmt::format("sb {} is ready on {} of {}{}\n", version(), ready, counted(hosts.size(), "host"),
                    settings.container ? ", for sb run -i " + settings.container->image : ""));
  return ready == hosts.size() ? 0 : could_not_tell;
}

}  // namespace

void add_deploy(Command root) {
  const auto options = std::make_shared<DeployOptions>();
  Command command = root.subcommand("deploy", "Bring sb or its image to the hosts, and try it there");
  options->hosts.add_to(command);
  command.option("--docker-username", options->docker_user, "For the image's registry").value_name("USER");
  command.flag("--docker-password-stdin", options->password_on_input,
               "Read that user's password from standard input");
  command.flag("--no-image-pull", options->no_image_pull, "The hosts have the image already");
  command.option("--docker-password", options->docker_password, "").hidden();
  command.option("--output-dir", options->output_dir, "").hidden();
  command.on_run([options] { return deploy(*options); });
}

}  // namespace sb::cli
