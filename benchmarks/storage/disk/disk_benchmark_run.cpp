#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "benchmarks/rank.hpp"
#include "benchmarks/storage/disk/job_run.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace sb::disk {
namespace {

struct Target {
  std::string path;
  bool is_folder = false;
};

/// A host's ranks share the disks out, and each tests its own in turn.
std::vector<Target> own_targets(const Context& context) {
  const Arguments& arguments = context.arguments();
  const bool named = arguments.given("block_devices") || arguments.given("directories");
  std::vector<Target> all;
  for (const std::string& device : named ? arguments.texts("block_devices") : readable_nvme_disks()) {
    all.push_back({device});
  }
  for (const std::string& folder : arguments.texts("directories")) {
    all.push_back({folder, true});
  }
  std::vector<Target> own;
  for (std::size_t i = context.position().local_rank; i < all.size(); i += context.position().local_size) {
    own.push_back(all[i]);
  }
  if (own.empty()) {
    throw Unavailable(fmt::format("there are more ranks than the {}", counted(all.size(), "disk")));
  }
  return own;
}

void bind_to_listed_node(const Context& context) {
  if (const auto node = item_for_rank(context, "NUMA_NODES")) {
    context.topology().bind({parse_index_list(*node), context.binding().memory_nodes});
  }
}

class DiskTest {
 public:
  explicit DiskTest(Context& context)
      : context_(context),
        jobs_(chosen_jobs(context.arguments())),
        engine_(context.arguments().text("engine") == "libaio" ? Engine::Libaio : Engine::IoUring) {}

  Disk open(const Target& target) {
    Disk disk = target.is_folder
                    ? open_scratch_file(target.path, context_.arguments().integer("scratch_size"))
                    : open_device(target.path, access_to(target.path));
    if (!names_.insert(disk.name).second) {
      throw Unavailable(fmt::format("two disks would report under the name '{}'", disk.name));
    }
    if (!disk.write_refusal.empty()) {
      context_.report_problem(
          {Severity::Unverified, "was not written to: " + disk.write_refusal,
           "Test a folder on it with 'directories', or name it in 'overwrite_devices' to destroy its data.",
           disk.part},
          return_code::bad_argument);
    }
    return disk;
  }

  void test(const Disk& disk) {
    // Blocks that were never written are read without asking the disk.
    if (disk.is_scratch()) {
      if (!run(disk, filling_job("the filling of the scratch file", 1))) {
        return;
      }
      os::checked(fsync(disk.file.get()), "cannot flush the scratch file");
    }
    for (const Job& job : jobs_) {
      if (const auto figures = job.writes() && !disk.write_refusal.empty() ? std::nullopt : run(disk, job)) {
        report(fmt::format("{}_{}", disk.name, job.name), job, *figures);
      }
    }
  }

 private:
  Access access_to(const std::string& device) const {
    if (std::ranges::none_of(jobs_, &Job::writes)) {
      return Access::Read;
    }
    return contains(context_.arguments().texts("overwrite_devices"), device) ? Access::Overwrite
                                                                             : Access::WriteIfUnused;
  }

  std::unique_ptr<JobRun> prepare(const Disk& disk, const Job& job) {
    os::require_free_memory(2 * job.block_bytes() * job.depth * job.threads);
    if (engine_ == Engine::IoUring && context_.arguments().text("engine") == "auto") {
      try {
        return std::make_unique<JobRun>(context_, disk, job, engine_);
      } catch (const Unavailable& error) {
        context_.report_problem({.text = fmt::format("used libaio, because {}", error.what())});
        engine_ = Engine::Libaio;
      }
    }
    return std::make_unique<JobRun>(context_, disk, job, engine_);
  }

  /// Unset if the data was wrong.
  std::optional<JobFigures> run(const Disk& disk, const Job& job) {
    const std::unique_ptr<JobRun> job_run = prepare(disk, job);
    JobFigures figures = job_run->measure();
    if (const std::string error = job_run->verify(); !error.empty()) {
      context_.wrong_data(fmt::format("gave wrong data in {}: {}", job.name, error), disk.part);
      return std::nullopt;
    }
    return figures;
  }

  void report(const std::string& prefix, const Job& job, const JobFigures& figures) {
    context_.report_value(prefix + "_bs", job.block_bytes());
    const double requests = figures.reads.count() + figures.writes.count();
    for (const auto& [direction, latencies] :
         {std::pair("read", &figures.reads), {"write", &figures.writes}}) {
      const std::string iops = fmt::format("{}_{}_iops", prefix, direction);
      if (latencies->count() == 0) {
        context_.report_value(iops, 0);
        continue;
      }
      const double share = latencies->count() / requests;
      context_.report_rate(iops, {{.bytes = share * job.block_bytes()}, figures.estimate}, share);
      for (const double percent : {95.0, 99.0, 99.9}) {
        context_.report_value(fmt::format("{}_{}_lat_ns_{:.1f}", prefix, direction, percent),
                              latencies->percentile(percent));
      }
    }
  }

  Context& context_;
  std::vector<Job> jobs_;
  Engine engine_;
  std::set<std::string> names_;
};

/// What stops one disk does not stop the others.
void with_own_outcome(Context& context, const std::string& part, const std::function<void()>& action) {
  const auto could_not_run = [&](const char* cause, int code) {
    context.report_problem({Severity::Unverified, fmt::format("could not run: {}", cause), "", part}, code);
  };
  try {
    action();
  } catch (const Fault& error) {
    context.report_problem(
        {Severity::Fault, error.what(), "Check the kernel log and the disk's SMART data.", part});
  } catch (const NoHardware& error) {
    could_not_run(error.what(), return_code::no_hardware);
  } catch (const Unavailable& error) {
    could_not_run(error.what(), return_code::not_available);
  }
}

}  // namespace
}  // namespace sb::disk

namespace sb {

void run_disk_benchmark(Context& context) {
  disk::bind_to_listed_node(context);
  disk::DiskTest test(context);
  // All are opened first, so that a missing or refused one is named at once.
  std::vector<disk::Disk> disks;
  for (const disk::Target& target : disk::own_targets(context)) {
    disk::with_own_outcome(context, "", [&] { disks.push_back(test.open(target)); });
  }
  for (const disk::Disk& each : disks) {
    disk::with_own_outcome(context, each.part, [&] { test.test(each); });
  }
}

}  // namespace sb
