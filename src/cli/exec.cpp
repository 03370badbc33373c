#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/config_options.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"
#include "os/signals.hpp"
#include "report/figures_text.hpp"
#include "report/terminal.hpp"
#include "run/execute.hpp"
#include "run/node_folder.hpp"
#include "run/review.hpp"

namespace sb::cli {
namespace {

/// The rank that whoever launched us gave to this process.
int own_rank() {
  const Variables environment = os::environment();
  for (const char* name : {"PROC_RANK", "LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"}) {
    if (const auto found = environment.find(name); found != environment.end()) {
      return located({"environment"}, name, [&] { return parse_index_list(found->second).front(); });
    }
  }
  return 0;
}

/// Each benchmark once, as a single rank.
Plan without_modes(Plan plan) {
  const int rank = own_rank();
  std::erase_if(plan.steps, [](const Step& step) { return step.first_rank > 0; });
  for (Step& step : plan.steps) {
    step.grouping = Grouping::None;
    step.pattern.reset();
    step.prefix.clear();
    step.ranks_per_host = 1;
    step.first_rank = rank;
    step.env.emplace_back("PROC_RANK", std::to_string(rank));
  }
  plan.hosts = {os::hostname()};
  return plan;
}

Fleet fleet_of(const NodeRecord& record, const std::shared_ptr<const Plan>& plan) {
  Fleet fleet;
  add_to_fleet(fleet, record, plan);
  if (os::stop_signal() != 0) {
    fleet.problems.push_back({Severity::Unverified, "the run did not finish", "Run it again."});
  }
  return fleet;
}

int exec(const ConfigOptions& options) {
  const auto shared_plan = std::make_shared<const Plan>(without_modes(options.load().plan));
  const Plan& plan = *shared_plan;
  NodeRecord node{.node = plan.hosts.front()};
  NodeFolder folder(plan, options.output_folder());

  os::catch_stop_signals();
  execute(plan, *connect_local(), [&](const Envelope& envelope) {
    folder.record(envelope);
    add_to_record(node, envelope.message);
  });
  folder.flush();

  const Fleet fleet = fleet_of(node, shared_plan);
  const Diagnosis diagnosis = diagnose(fleet, {});
  print(fmt::format("{}Results: {}\n\n{}", figures_text(fleet, {}), folder.path().string(),
                    verdict_text(fleet, diagnosis)));
  return static_cast<int>(diagnosis.verdict());
}

}  // namespace

void add_exec(Command root) {
  const auto options = std::make_shared<ConfigOptions>();
  Command command =
      root.subcommand("exec", "Run each enabled benchmark once, here, as one rank and without modes");
  options->add_to(command);
  command.on_run([options] { return exec(*options); });
}

}  // namespace sb::cli
