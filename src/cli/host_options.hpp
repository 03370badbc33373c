#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "config/host_choice.hpp"
#include "core/error.hpp"
#include "os/environment.hpp"
#include "run/budget.hpp"
#include "run/cluster.hpp"

namespace sb::cli {

/// The options that say which hosts to use, and how to reach them.
struct HostOptions {
  HostChoice choice;
  ClusterSettings cluster;
  std::string timeout = "20s";
  std::optional<std::string> password;
  bool no_docker = false;

  void add_to(Command command) {
    command.option("-f,--host-file", choice.file, "An Ansible inventory or an MPI hostfile")
        .value_name("FILE");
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
        .option("--install-dir", cluster.install_dir,
                "Where sb deploy puts sb on a host, from its home folder")
        .value_name("DIR");
    command.option("--host-password", password, "").hidden();
    command.flag("--no-docker", no_docker, "").hidden();
  }

  /// Also prints the inventory's warnings.
  std::vector<Host> hosts() const {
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

  ClusterSettings settings() const {
    if (cluster.install_dir.empty()) {
      throw InputError("--install-dir is empty");
    }
    if (!cluster.control_network.empty()) {
      located({"--control-network"}, "network", [&] { check_networks(cluster.control_network); });
    }
    ClusterSettings settings = cluster;
    settings.host_timeout = located({"--host-timeout"}, "time", [&] { return parse_duration(timeout); });
    return settings;
  }
};

}  // namespace sb::cli
