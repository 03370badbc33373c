#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/parameters.hpp"
#include "benchmarks/storage/disk/disk_job.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

void check_jobs_and_disks(const Arguments& arguments) {
  const std::vector<disk::Job> jobs = disk::chosen_jobs(arguments);
  if (jobs.empty()) {
    throw InputError("every job is switched off, which leaves nothing to measure");
  }
  if (std::ranges::any_of(jobs, &disk::Job::writes) && !arguments.given("block_devices") &&
      !arguments.given("directories")) {
    throw InputError("a job that writes needs 'block_devices' or 'directories'");
  }
  for (const std::string& device : arguments.texts("overwrite_devices")) {
    if (!contains(arguments.texts("block_devices"), device)) {
      throw InputError(fmt::format("'{}' is in 'overwrite_devices' but not in 'block_devices'", device));
    }
  }
}

std::vector<Parameter> parameters() {
  using enum ValueType;
  const std::vector<disk::Job> jobs = disk::standard_jobs();
  std::vector<std::string> job_names;
  std::ranges::transform(jobs, std::back_inserter(job_names), &disk::Job::name);
  std::vector<Parameter> all = {
      {.name = "block_devices",
       .help = "Devices to test; jobs that write destroy their data. With no directories either, each NVMe "
               "disk is read.",
       .is_list = true},
      {.name = "directories",
       .help = "Folders to test through a scratch file, which harms no data.",
       .is_list = true},
      {.name = "overwrite_devices",
       .help = "Those of block_devices to write to even if they are in use or carry data.",
       .is_list = true},
      {.name = "scratch_size",
       .type = Bytes,
       .fallback = "1G",
       .help = "Of the scratch file.",
       .minimum = disk::sequential_block_bytes},
      {.name = "jobs",
       .fallback = "seq_read rand_read",
       .help = "Jobs to sample until sure. A job's own runtime overrides this.",
       .is_list = true,
       .choices = job_names},
      {.name = "engine",
       .fallback = "auto",
       .help = "auto is io_uring, or libaio where that is forbidden.",
       .choices = {"auto", "io_uring", "libaio"}},
      {.name = "verify",
       .help = "Any of fio's methods: read back every block written, and not only a sample."},
      flag("enable_seq_precond", "First write the whole disk twice."),
      seconds("rand_precond_time", "Seconds of random writes before the jobs.", "0"),
  };
  for (const disk::Job& job : jobs) {
    all.push_back(seconds(job.name + "_runtime", "Seconds to run the job for; 0 switches it off."));
    all.push_back(seconds(job.name + "_ramp_time", "Untimed seconds before; unset means 0.5."));
    all.push_back(positive(job.name + "_iodepth", job.depth, "Requests in flight for each thread.", 4096));
    all.push_back(positive(job.name + "_numjobs", job.threads, "Threads.", 4096));
  }
  return all;
}

}  // namespace

Descriptor describe_disk_benchmark() {
  return {
      .name = "disk-benchmark",
      .summary = "Sequential and random direct I/O on block devices, or on a scratch file in a folder.",
      .parameters = parameters(),
      .metrics =
          {
              {"{disk}_{job}_{direction}_iops", "1/s", Better::Higher, "disk throughput",
               "Reads, or writes; 0 for a direction that the job lacks.", Reporting::Once},
              {"{disk}_{job}_{direction}_lat_ns_{percentile}", "ns", Better::Lower, "disk latency",
               "From submission to completion: 95.0, 99.0 and 99.9.", Reporting::Once},
              {"{disk}_{job}_bs", "B", Better::Neither, "disk throughput", "Size of a request.",
               Reporting::Once},
          },
      .check = check_jobs_and_disks,
  };
}

}  // namespace sb
