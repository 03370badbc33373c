#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/config_options.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"
#include "os/signals.hpp"
#include "report/terminal.hpp"
#include "run/execute.hpp"
#include "run/node_folder.hpp"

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

int exec(const ConfigOptions& options) {
  RunRecords records{.run = {.plan = without_modes(options.load().plan)}};
  const Plan& plan = records.run.plan;
  NodeRecord& node = records.nodes.emplace_back(NodeRecord{.node = plan.hosts.front()});
  NodeFolder folder(plan, options.output_folder());

  os::catch_stop_signals();
  execute(plan, *connect_local(), [&](const Envelope& envelope) {
    folder.record(envelope);
    add_to_record(node, envelope.message);
  });
  folder.flush();
  records.run.state = os::stop_signal() == 0 ? RunState::Finished : RunState::Interrupted;

  const Diagnosis diagnosis = diagnose(records);
  print(fmt::format("Results: {}\n{}", folder.path().string(), terminal_text(diagnosis)));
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
