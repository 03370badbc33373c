#include "cli/host_options.hpp"

#include <filesystem>

#include "cli/duration.hpp"
#include "core/error.hpp"
#include "os/environment.hpp"

namespace sb::cli {
namespace {

std::optional<Container> container_of(const HostOptions& options) {
  if (options.docker_arguments && !options.image) {
    throw InputError("--docker-args is of use only with --docker-image");
  }
  if (!options.image || options.no_docker) {
    return std::nullopt;
  }
  located({"--docker-image"}, "name", [&] { check_image_name(*options.image); });
  return Container{*options.image, located({"--docker-args"}, "words", [&] {
                     return split_words(options.docker_arguments.value_or(""));
                   })};
}

}  // namespace

void HostOptions::add_to(Command command) {
  command.option("-f,--host-file", choice.file, "An Ansible inventory or an MPI hostfile").value_name("FILE");
  command
      .option("-l,--host-list", choice.list,
              "As in a,b,gpu[01-64]; by default the Slurm allocation, or else this machine")
      .value_name("HOSTS");
  command.option("--host-username", choice.user, "For ssh, where the inventory names no user")
      .value_name("USER");
  command.option("--private-key", choice.private_key, "For ssh, where the inventory names no key")
      .value_name("FILE");
  command.option("--host-timeout", timeout, "How long a host gets to answer a new connection")
      .value_name("TIME");
  command
      .option("--control-network", cluster.control_network,
              "The interface or subnet for sb's own traffic, as in eth0 or 10.0.0.0/16")
      .value_name("NETWORK");
  command
      .option("--install-dir", cluster.install_dir, "Where sb deploy puts sb on a host, from its home folder")
      .value_name("DIR");
  command.option("-i,--docker-image", image, "Work in a container of this image on each host")
      .value_name("IMAGE");
  command.option("--docker-args", docker_arguments, "More for docker run, as in '-v /data:/data'")
      .value_name("WORDS");
  command.flag("--no-docker", no_docker, "Use no container, as by default");
  command.option("--host-password", password, "").hidden();
}

std::vector<Host> HostOptions::hosts() const {
  if (password) {
    throw InputError("--host-password is not supported; use --private-key or an ssh agent");
  }
  if (choice.private_key && !std::filesystem::exists(*choice.private_key)) {
    throw InputError({*choice.private_key}, "there is no such key file");
  }
  Inventory inventory = choose_hosts(choice, os::environment());
  for (const std::string& warning : inventory.warnings) {
    warn("warning: " + warning);
  }
  return std::move(inventory.hosts);
}

ClusterSettings HostOptions::settings() const {
  if (cluster.install_dir.empty()) {
    throw InputError("--install-dir is empty");
  }
  if (!cluster.control_network.empty()) {
    located({"--control-network"}, "network", [&] { check_networks(cluster.control_network); });
  }
  ClusterSettings settings = cluster;
  settings.host_timeout = duration_of("--host-timeout", timeout);
  settings.container = container_of(*this);
  return settings;
}

}  // namespace sb::cli
