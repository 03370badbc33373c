#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/config_options.hpp"
#include "cli/duration.hpp"
#include "cli/host_options.hpp"
#include "cli/passwords.hpp"
#include "cli/verdict_options.hpp"
#include "core/codec.hpp"
#include "os/environment.hpp"
#include "os/signals.hpp"
#include "report/plan_text.hpp"
#include "run/budget.hpp"
#include "run/execute.hpp"
#include "run/review.hpp"
#include "run/run_folder.hpp"

namespace sb::cli {
namespace {

namespace fs = std::filesystem;

struct RunOptions {
  ConfigOptions config;
  HostOptions hosts;
  VerdictOptions verdict;
  std::optional<std::string> budget;
  std::vector<std::string> history;
  std::optional<std::string> resume;
  /// Only `sb deploy` pulls an image, but SuperBench's scripts give it to both commands.
  std::string registry_login;
  bool get_info = false;
  bool dry_run = false;
  /// They are those that the run's folder has kept.
  bool recalled = false;
  Instant started = Clock::now();
};

void define_run(Command root, bool recalled);

bool is_same(const Plan& one, const Plan& other) {
  return encode(RunRecord{.plan = one}) == encode(RunRecord{.plan = other});
}

std::vector<std::string> names_of(const std::vector<Host>& hosts) {
  std::vector<std::string> names;
  std::ranges::transform(hosts, std::back_inserter(names), &Host::name);
  return names;
}

std::vector<std::string> addresses_of(const std::vector<Host>& hosts) {
  std::vector<std::string> addresses;
  for (const Host& host : hosts) {
    if (host.connection == Connection::Local) {
      addresses.push_back(hosts.size() == 1 ? "localhost" : os::hostname());
    } else {
      addresses.push_back(host.login.address.empty() ? host.name : host.login.address);
    }
  }
  return addresses;
}

Config plan_run(const RunOptions& options, const std::vector<Host>& hosts) {
  ConfigOptions source = options.config;
  if (options.budget && !source.file && !source.level) {
    source.level = "standard";
  }
  Config config = source.load();
  config.plan.hosts = names_of(hosts);
  config.plan.wants_system_info = options.get_info;
  if (options.budget) {
    fit_to_budget(config.plan, duration_of("--budget", *options.budget),
                  read_history(options.history, options.verdict.standards()));
  } else if (!options.history.empty()) {
    throw InputError("--history is of use only with --budget");
  }
  return config;
}

int carry_out(const RunOptions& options, const Plan& plan, std::vector<Host> hosts, RunFolder& folder,
              Guidance guidance) {
  guidance.review = [&] {
    return review(plan, folder.nodes(), folder.journal_path(), options.verdict.standards());
  };
  if (plan.budget_seconds) {
    guidance.deadline = options.started + Seconds(*plan.budget_seconds) - winding_up_time(hosts.size());
  }
  ClusterSettings settings = options.hosts.settings();
  settings.run_name = fmt::format("{:.6f}", folder.run().started);
  guidance.addresses = addresses_of(hosts);
  const std::unique_ptr<Cluster> cluster =
      needs_mpi(hosts, settings) ? connect_mpi(std::move(hosts), settings) : connect_local();
  try {
    execute(plan, *cluster, [&](const Envelope& envelope) { folder.record(envelope); }, std::move(guidance));
    folder.finish(os::stop_signal() == 0 ? RunState::Finished : RunState::Interrupted);
  } catch (const std::system_error& error) {
    throw Unavailable(fmt::format("{}. What was finished is kept; mend that, then: sb run --resume {}",
                                  error.what(), shell_quoted(folder.path().string())));
  }
  return options.verdict.judge_run(folder.path());
}

int begin_run(const RunOptions& options, std::vector<Host> hosts) {
  const Config config = plan_run(options, hosts);
  Guidance guidance{.fabrics = prepare_patterns(config.plan)};
  RunRecord run{.plan = config.secrets.masked(config.plan),
                .command = without_passwords(os::own_arguments())};
  if (options.dry_run) {
    print(plan_text(run.plan));
    return 0;
  }
  Secrets secrets = config.secrets;
  secrets.note_assignments(options.hosts.docker_arguments.value_or(""));
  for (std::string& word : run.command) {
    word = secrets.masked(std::move(word));
  }
  std::error_code directory_is_gone;
  run.directory = fs::current_path(directory_is_gone);
  run.has_secrets = !is_same(run.plan, config.plan);

  os::catch_stop_signals();
  RunFolder folder(options.config.output_folder(), std::move(run), config.resolved_text);
  return carry_out(options, config.plan, std::move(hosts), folder, std::move(guidance));
}

int resume_run(const RunOptions& options, std::vector<Host> hosts) {
  const RunRecord run = read_resumable_run(*options.resume);
  Plan plan = run.plan;
  bool fits = names_of(hosts) == plan.hosts;
  // The folder has no secrets, so they must come from where they came before.
  if (run.has_secrets || !options.recalled) {
    const Config config = plan_run(options, hosts);
    plan = config.plan;
    fits = is_same(config.secrets.masked(plan), run.plan) && run.has_secrets != is_same(plan, run.plan);
  }
  if (!fits) {
    throw InputError(
        {*options.resume},
        "was begun with other hosts or another config; give --resume alone, or with all the options "
        "that the run had");
  }
  if (options.dry_run) {
    print(plan_text(run.plan));
    return 0;
  }
  Guidance guidance{.fabrics = prepare_patterns(plan)};
  os::catch_stop_signals();
  RunFolder folder(*options.resume, guidance.finished);
  return carry_out(options, plan, std::move(hosts), folder, std::move(guidance));
}

/// Gives the run's own command again, where it was first given.
int resume_as_begun(const fs::path& folder) {
  RunRecord run = read_resumable_run(folder);
  if (std::ranges::any_of(run.command,
                          [](const std::string& word) { return word.find("***") != std::string::npos; })) {
    throw InputError(
        {folder.string()},
        "its command held a secret, which was not stored; give the command again, with --resume");
  }
  run.command.push_back("--resume=" + fs::absolute(folder).string());
  std::error_code directory_is_gone;
  fs::current_path(run.directory, directory_is_gone);
  return run_command_line(run.command, [](Command root) { define_run(root, true); });
}

int run(const RunOptions& options) {
  if (options.resume && !options.recalled) {
    const std::vector<std::string> words = os::own_arguments();
    if (words.size() == 2 || (words.size() == 3 && words[1] == "--resume")) {
      return resume_as_begun(*options.resume);
    }
  }
  std::vector<Host> hosts = options.hosts.hosts();
  options.hosts.settings();
  options.verdict.check();
  return options.resume ? resume_run(options, std::move(hosts)) : begin_run(options, std::move(hosts));
}

void define_run(Command root, bool recalled) {
  const auto options = std::make_shared<RunOptions>(RunOptions{.recalled = recalled});
  Command command =
      root.subcommand("run", "Run benchmarks on this machine or a cluster, and give the verdict");
  options->config.add_to(command);
  options->hosts.add_to(command);
  options->verdict.add_to(command);
  command
      .option("--node-name", options->hosts.choice.node_name,
              "What to call this machine in a run on it alone")
      .value_name("NAME");
  command.option("--budget", options->budget, "Run what finds the most faults in this time, as in 60s")
      .value_name("TIME");
  command.option("--history", options->history, "Earlier runs, from which --budget learns faults and times")
      .value_name("DIR");
  command.option("--resume", options->resume, "Finish the run in this folder").value_name("DIR");
  command.flag("-g,--get-info", options->get_info, "Also save each host's sys_info.json");
  command.flag("--dry-run", options->dry_run, "Check the config and print the plan");
  command.option("--docker-username", options->registry_login, "").hidden();
  command.option("--docker-password", options->registry_login, "").hidden();
  command.on_run([options] { return run(*options); });
}

}  // namespace

void add_run(Command root) {
  define_run(root, false);
}

}  // namespace sb::cli
