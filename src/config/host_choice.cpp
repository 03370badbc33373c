#include "config/host_choice.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "os/environment.hpp"

namespace sb {
namespace {

/// None in a prolog, and none under srun, where each task is there to check its own node.
std::vector<std::string> allocated_nodes(const Variables& environment) {
  const std::string step = value_of("SLURM_STEP_ID", environment);
  // The shell that salloc opens is a step too, with a reserved number near 2^32.
  const bool is_task = !step.empty() && !step.starts_with("429496729") && !step.starts_with('-');
  if (is_task || environment.contains("SLURM_SCRIPT_CONTEXT")) {
    return {};
  }
  return located({"environment"}, "SLURM_JOB_NODELIST",
                 [&] { return expand_host_names(value_of("SLURM_JOB_NODELIST", environment)); });
}

std::string own_name(const HostChoice& choice, const Variables& environment) {
  for (const std::string& name : {choice.node_name.value_or(""), value_of("SB_NODE_NAME", environment),
                                  value_of("SLURMD_NODENAME", environment)}) {
    if (!name.empty()) {
      located({"--node-name"}, "this machine's name", [&] { check_host_name(name); });
      return name;
    }
  }
  return os::hostname();
}

bool is_loopback(const Host& host) {
  return (host.name == "localhost" || host.name == "127.0.0.1") && host.login.address.empty() &&
         !host.login.port;
}

}  // namespace

Inventory choose_hosts(const HostChoice& choice, const Variables& environment) {
  const std::vector<std::string> allocation = allocated_nodes(environment);
  Inventory inventory;
  std::vector<Host>& hosts = inventory.hosts;
  if (choice.file) {
    inventory = read_host_file(*choice.file);
  } else if (choice.list) {
    hosts = parse_host_list(*choice.list);
  } else if (allocation.empty() || allocation == std::vector{value_of("SLURMD_NODENAME", environment)}) {
    hosts = {{"localhost"}};
  } else {
    std::ranges::transform(allocation, std::back_inserter(hosts),
                           [](const auto& name) { return Host{name}; });
  }
  if (choice.user) {
    located({"--host-username"}, "user", [&] { check_user_name(*choice.user); });
  }

  const std::set<std::string> allocated(allocation.begin(), allocation.end());
  for (Host& host : hosts) {
    Login& login = host.login;
    login.user = login.user.empty() ? choice.user.value_or("") : login.user;
    login.private_key = login.private_key.empty() ? choice.private_key.value_or("") : login.private_key;
    if (is_loopback(host)) {
      host.connection = Connection::Local;
    } else if (host.connection == Connection::Ssh && login == Login{} && allocated.contains(host.name)) {
      host.connection = Connection::Slurm;
    }
  }
  const bool only_here = hosts.size() == 1 && hosts.front().connection == Connection::Local;
  if (choice.node_name && !only_here) {
    throw InputError("--node-name is for a run on this machine alone; other hosts go by their listed names");
  }
  if (only_here && (choice.node_name || is_loopback(hosts.front()))) {
    hosts.front().name = own_name(choice, environment);
  }
  return inventory;
}

}  // namespace sb
