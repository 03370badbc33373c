#pragma once

#include <optional>
#include <span>
#include <string>

#include "run/cluster.hpp"
#include "run/remote_script.hpp"

namespace sb {

/// Copies this tree to the hosts, and checks that it runs there. A host's earlier copy is replaced only by a
/// whole one.
Troubles copy_tree(std::span<const Host> hosts, const ClusterSettings& settings);

struct RegistryLogin {
  std::string user;
  std::string password;
};

/// Has each host pull the image of `settings`. The login is forgotten there afterwards.
Troubles pull_image(std::span<const Host> hosts, const ClusterSettings& settings,
                    const std::optional<RegistryLogin>& login);

/// Connects as a run would to each host that has had no trouble so far, and adds what goes wrong.
void try_agents(std::span<const Host> hosts, ClusterSettings settings, Troubles& troubles);

}  // namespace sb
