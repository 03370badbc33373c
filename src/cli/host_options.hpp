#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "config/host_choice.hpp"
#include "run/cluster.hpp"

namespace sb::cli {

/// The options that say which hosts to use, and how to reach them.
struct HostOptions {
  HostChoice choice;
  ClusterSettings cluster;
  std::string timeout = "20s";
  std::optional<std::string> password;
  std::optional<std::string> image;
  std::optional<std::string> docker_arguments;
  bool no_docker = false;

  void add_to(Command command);
  /// Also prints the inventory's warnings.
  std::vector<Host> hosts() const;
  ClusterSettings settings() const;
};

}  // namespace sb::cli
