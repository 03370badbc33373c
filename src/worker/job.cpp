#include "worker/job.hpp"

#include <algorithm>
#include <new>
#include <stdexcept>

#include "benchmarks/catalogue.hpp"
#include "core/error.hpp"
#include "probe/monitor.hpp"

namespace sb {
namespace {

void run_repeats(Context& context, std::span<const Runner> runners) {
  const Descriptor& benchmark = context.arguments().benchmark();
  const auto runner = std::ranges::find(runners, benchmark.family.empty() ? benchmark.name : benchmark.family,
                                        [](const Runner& each) { return each.describe().name; });
  if (runner == runners.end()) {
    throw Unavailable("this build of sb does not have it");
  }
  for (int run = 0; run < context.arguments().integer("run_count"); ++run) {
    context.topology().bind(context.binding());
    context.begin_run(run);
    runner->run(context);
  }
}

}  // namespace

Done run_job(const Job& job, std::span<const Runner> runners, Uplink& uplink, Workplace& workplace) {
  Context context(job, benchmark_named(job.task.step.benchmark), uplink, workplace);
  const auto could_not_run = [&](const std::string& cause, int code) {
    context.report_problem({.severity = Severity::Unverified, .text = "could not run: " + cause}, code);
  };
  std::optional<MonitorThread> monitor;
  if (job.task.step.monitor && job.task.position.local_rank == 0) {
    monitor.emplace(*job.task.step.monitor, [&](const MonitorSample& sample) { uplink.send(sample); });
  }
  try {
    run_repeats(context, runners);
  } catch (const Fault& error) {
    context.report_problem(
        {Severity::Fault, error.what(), "Check the kernel log, reset the part and test again."});
  } catch (const NoHardware& error) {
    could_not_run(error.what(), return_code::no_hardware);
  } catch (const Unavailable& error) {
    could_not_run(error.what(), return_code::not_available);
  } catch (const InputError& error) {
    could_not_run(error.what(), return_code::bad_argument);
  } catch (const std::bad_alloc&) {
    could_not_run("there is not enough memory", return_code::exception);
  } catch (const std::exception& error) {
    could_not_run(error.what(), return_code::exception);
  }
  return context.finish();
}

}  // namespace sb
