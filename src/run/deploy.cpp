#include "run/deploy.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/version.hpp"
#include "os/environment.hpp"
#include "os/install_tree.hpp"
#include "os/memory_file.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"

namespace sb {
namespace {

/// Hosts that share a home folder may run it at the same time, so each copy is named by its content, and is
/// put to use by a link.
constexpr const char* installer =
    R"(name=sb-$2; copy=$name+$3; case $1 in /*) ;; *) cd ;; esac; mkdir -p -- "$1"; cd -- "$1"; )"
    R"(draft=$(mktemp -d .draft.XXXXXX); trap 'rm -rf "$draft"' EXIT; tar -xf - -C "$draft" --no-same-owner; )"
    R"(chmod 755 "$draft"; "$draft/bin/sb" version >/dev/null; "$draft/libexec/sb/sb-agent" "$2" probe >/dev/null; )"
    R"(mv -T "$draft" "$copy" 2>/dev/null || test -d "$copy"; ln -sfnT "$copy" "$name"; )"
    R"(for old in "$name"+*; do test "$old" = "$copy" || rm -rf "$old" || true; done)";

/// Docker says nothing for minutes while it fetches a large layer, hence the empty lines.
constexpr const char* puller =
    R"(own=$(mktemp -d); trap 'rm -rf "$own"' EXIT; trap 'exit 1' HUP PIPE TERM; )"
    R"(while test -d "$own" && echo; do sleep 0.5 >/dev/null; done 2>/dev/null & )"
    R"(if test -n "$2"; then export DOCKER_CONFIG="$own"; docker login --username "$2" --password-stdin $3; fi; )"
    R"(docker pull --quiet "$1")";

std::string packed_tree() {
  const std::filesystem::path root = os::install_root();
  const os::MemoryFile archive;
  os::Command tar{
      .words = {"tar", "-chf", "-", "--sort=name", "-C", root, "bin/sb", "libexec/sb", "share/sb"},
      .environment = os::environment_with_path(),
      .descriptors = {{STDOUT_FILENO, archive.descriptor()}}};
  if (std::filesystem::exists(root / "lib/sb")) {
    tar.words.emplace_back("lib/sb");
  }
  constexpr Seconds time_limit{600};
  if (const auto status = os::Process(tar).wait(time_limit); !status || status->code != 0) {
    throw Unavailable(fmt::format("tar could not pack {}", root.string()));
  }
  return archive.content();
}

}  // namespace

Troubles copy_tree(std::span<const Host> hosts, const ClusterSettings& settings) {
  // This machine runs the tree where it is.
  const auto is_remote = [](const Host& host) { return host.connection != Connection::Local; };
  std::vector<Host> remote_hosts;
  std::ranges::copy_if(hosts, std::back_inserter(remote_hosts), is_remote);
  const std::string archive = remote_hosts.empty() ? "" : packed_tree();
  const std::string digest = fmt::format("{:016x}", std::hash<std::string>()(archive));
  const Troubles remote_troubles = run_on_hosts(
      remote_hosts,
      {installer, {settings.install_dir, std::string(version()), digest}, archive, settings.host_timeout});

  Troubles troubles;
  auto next_remote = remote_troubles.begin();
  for (const Host& host : hosts) {
    troubles.push_back(is_remote(host) ? *next_remote++ : std::nullopt);
  }
  return troubles;
}

Troubles pull_image(std::span<const Host> hosts, const ClusterSettings& settings,
                    const std::optional<RegistryLogin>& login) {
  const std::string& image = settings.container->image;
  const auto [user, password] = login.value_or(RegistryLogin{});
  return run_on_hosts(hosts, {puller, {image, user, registry_of(image)}, password, settings.host_timeout});
}

void try_agents(std::span<const Host> hosts, ClusterSettings settings, Troubles& troubles) {
  std::vector<Host> tried;
  std::vector<std::optional<std::string>*> trouble_of_tried;
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    if (!troubles[host]) {
      troubles[host] = "it was interrupted";
      tried.push_back(hosts[host]);
      trouble_of_tried.push_back(&troubles[host]);
    }
  }
  settings.run_name = fmt::format("deploy-{:.6f}", unix_time());
  const std::unique_ptr<Cluster> cluster = connect_mpi(tried, settings);
  std::set<int> unanswered;
  for (int host = 0; host < std::ssize(tried); ++host) {
    unanswered.insert(host);
    cluster->send({host, Probe{}});
  }
  while (!unanswered.empty() && os::stop_signal() == 0) {
    for (const auto& [host, message] : cluster->receive(Seconds(0.05))) {
      const auto* lost = std::get_if<Lost>(&message);
      if ((lost != nullptr || std::holds_alternative<Hello>(message)) && unanswered.erase(host) > 0) {
        *trouble_of_tried[host] = lost != nullptr ? std::optional(lost->reason) : std::nullopt;
      }
    }
  }
}

}  // namespace sb
