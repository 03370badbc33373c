#include "run/mpirun_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/frames.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/environment.hpp"
#include "os/install_tree.hpp"
#include "run/remote_shell.hpp"

namespace sb {
namespace {

/// Runs the agent of the deployed tree, else of the tree at the front end's path. mpirun hands a rank its
/// arguments as they are, so no value passes through a shell as code.
constexpr const char* agent_finder = R"(refusal=$1 folder=$2 own=$3
shift 3
case $folder in /*) ;; *) folder=$HOME/$folder ;; esac
for tree in "$folder/sb-$1" "$own"; do
  if [ -x "$tree/libexec/sb/sb-agent" ]; then exec "$tree/libexec/sb/sb-agent" "$@"; fi
done
echo "${refusal}sb is missing there: it is in neither $folder/sb-$1 nor $own")";

/// Slurm ends a step's processes when its first one ends, and Open MPI's daemon goes into the background.
constexpr const char* step_holder = R"(eval "$0" && exec sleep infinity)";

Variables mpi_environment(const ClusterSettings& settings) {
  Variables environment = os::environment_with_path();
  // As defaults only, so that a site's own OMPI_MCA_ variables win.
  for (const auto& [name, value] : Variables{
           // Control traffic must not depend on the fabric under test.
           {"pml", "ob1"},
           {"btl", "tcp,self"},
           // Each component that is left out shortens the start.
           {"coll", "basic,libnbc"},
           {"rtc", "^hwloc"},
           // sb, not a scheduler's plugin, says which rank goes where. Hosts need no access to one another.
           {"plm", "rsh"},
           {"ras", "^slurm,gridengine,tm,lsf"},
           {"plm_rsh_no_tree_spawn", "1"},
           {"routed", "direct"},
           {"regx", "naive"},
           {"orte_keep_fqdn_hostnames", "1"},
           {"orte_allowed_exit_without_sync", "1"},
           {"orte_enable_recovery", "1"},
           // A daemon that is cut off before its agent has started notices only by these.
           {"oob_tcp_keepalive_time", "20"},
           {"oob_tcp_keepalive_intvl", "10"},
           {"odls_base_sigkill_timeout", "0"},
       }) {
    environment.emplace("OMPI_MCA_" + name, value);
  }
  // Container images set this to do without ssh, and Open MPI 4.1 then crashes on any other host.
  if (environment["OMPI_MCA_plm"] == "isolated") {
    environment["OMPI_MCA_plm"] = "rsh";
  }
  // Kubernetes' MPI Operator sets one, and mpirun would then refuse every host that is not in it.
  environment["OMPI_MCA_orte_default_hostfile"] = "none";
  if (!settings.control_network.empty()) {
    environment["OMPI_MCA_btl_tcp_if_include"] = environment["OMPI_MCA_oob_tcp_if_include"] =
        settings.control_network;
  }
  return environment;
}

/// What mpirun is to call the hosts. If any is not reached by plain ssh, `environment` sends all through
/// sb-ssh.
std::string host_argument(std::span<const Host> hosts, std::span<const int> chosen,
                          const std::optional<Container>& container, Variables& environment) {
  const bool own_logins =
      container || std::ranges::any_of(chosen, [&](int host) {
        return hosts[host].connection == Connection::Slurm || hosts[host].login != Login{};
      });
  std::vector<std::string> names;
  for (const int number : chosen) {
    const Host& host = hosts[number];
    const bool beside_mpirun = host.connection == Connection::Local && !container;
    if (beside_mpirun || !own_logins) {
      names.push_back(beside_mpirun ? "localhost" : host.name);
      continue;
    }
    std::vector<std::string> shell = remote_shell(host, environment);
    if (host.connection == Connection::Slurm) {
      shell.emplace_back(step_holder);
    }
    environment[fmt::format("{}{}", remote_shell_variable, number)] = shell_line(shell);
    names.push_back(fmt::format("{}{}", host_alias, number));
  }
  if (own_logins) {
    // Found by PATH, since the setting is split at spaces. The daemons get the setting too, and exit unless
    // they find one of its programs, though they never run it.
    environment["OMPI_MCA_plm_rsh_agent"] = "sb-ssh : sh";
    environment["PATH"] += ':' + os::helper_path("").string();
    environment["OMPI_MCA_if_base_do_not_resolve"] = "1";
  }
  environment[std::string(container_variable)] = container ? container_line(*container) : "";
  return join(names, ",");
}

/// Slurm sets it for each node. An empty list or a UUID means something only on this machine.
bool forwards_visible_gpus(const Variables& environment) {
  const auto visible = environment.find("CUDA_VISIBLE_DEVICES");
  return visible != environment.end() && !visible->second.empty() && !environment.contains("SLURM_JOB_ID") &&
         visible->second.find_first_not_of("0123456789,") == std::string::npos;
}

os::Command mpirun_command(std::span<const Host> hosts, std::span<const int> chosen,
                           const ClusterSettings& settings, const std::vector<std::string>& first_program,
                           const std::vector<std::string>& role) {
  os::Command command{.words = {"mpirun", "--allow-run-as-root", "--bind-to", "none", "--oversubscribe",
                                "--mca", "rmaps", "seq"},
                      .environment = mpi_environment(settings),
                      .linger = true};
  const std::string tree = settings.container ? std::string(tree_in_image) : os::install_root().string();
  std::vector<std::string>& words = command.words;
  words.insert(words.end(), first_program.begin(), first_program.end());
  if (forwards_visible_gpus(command.environment)) {
    words.insert(words.end(), {"-x", "CUDA_VISIBLE_DEVICES"});
  }
  words.insert(words.end(), {"--host", host_argument(hosts, chosen, settings.container, command.environment),
                             "-n", std::to_string(chosen.size()), "/bin/sh", "-c", agent_finder, "sb",
                             std::string(refusal_mark), settings.install_dir, tree, std::string(version())});
  words.insert(words.end(), role.begin(), role.end());
  return command;
}

}  // namespace

os::Command launch_command(std::span<const Host> hosts, std::span<const int> chosen,
                           const ClusterSettings& settings, Seconds lease) {
  std::vector<std::string> role = {"host", std::to_string(lease.count()), settings.run_name};
  std::ranges::transform(chosen, std::back_inserter(role), [](int host) { return std::to_string(host); });
  // The relay runs here, so that losing any one host cuts off no other.
  return mpirun_command(hosts, chosen, settings,
                        {"--host", "localhost", "-n", "1", os::helper_path("sb-agent"),
                         std::string(version()), "relay", std::to_string(getpid()), ":"},
                        role);
}

os::Command probe_command(const Host& host, const ClusterSettings& settings) {
  return mpirun_command({&host, 1}, std::vector{0}, settings, {}, {"probe"});
}

}  // namespace sb
