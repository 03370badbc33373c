#include "benchmarks/storage/disk/disk_job.hpp"

#include <utility>

#include "core/random.hpp"
#include "core/text.hpp"

namespace sb::disk {
namespace {

constexpr int random_threads = 4;

std::optional<Seconds> given_seconds(const Arguments& arguments, const std::string& name) {
  return arguments.given(name) ? std::optional(Seconds(arguments.real(name))) : std::nullopt;
}

}  // namespace

std::vector<Job> standard_jobs() {
  std::vector<Job> jobs;
  for (const bool random : {false, true}) {
    for (const auto& [mix, read_percent] : {std::pair("read", 100), {"write", 0}, {"readwrite", 80}}) {
      jobs.push_back({.name = std::string(random ? "rand_" : "seq_") + mix,
                      .random = random,
                      .read_percent = read_percent,
                      .threads = random ? random_threads : 1});
    }
  }
  return jobs;
}

Job filling_job(std::string name, int passes) {
  return {.name = std::move(name), .read_percent = 0, .ramp = Seconds(0), .passes = passes};
}

std::vector<Job> chosen_jobs(const Arguments& arguments) {
  std::vector<Job> jobs;
  if (arguments.flag("enable_seq_precond")) {
    jobs.push_back(filling_job("seq_precond", 2));
  }
  if (const Seconds time(arguments.real("rand_precond_time")); time > Seconds(0)) {
    jobs.push_back({.name = "rand_precond",
                    .random = true,
                    .read_percent = 0,
                    .threads = random_threads,
                    .ramp = Seconds(0),
                    .runtime = time});
  }
  for (Job job : standard_jobs()) {
    job.depth = static_cast<int>(arguments.integer(job.name + "_iodepth"));
    job.threads = static_cast<int>(arguments.integer(job.name + "_numjobs"));
    job.ramp = given_seconds(arguments, job.name + "_ramp_time");
    job.runtime = given_seconds(arguments, job.name + "_runtime");
    if (job.runtime ? *job.runtime > Seconds(0) : contains(arguments.texts("jobs"), job.name)) {
      jobs.push_back(job);
    }
  }
  return jobs;
}

RequestSequence::RequestSequence(const Job& job, std::int64_t disk_bytes, int thread, std::uint64_t seed)
    : job_(job),
      blocks_(disk_bytes / job.block_bytes()),
      seed_(random_word(seed, thread)),
      next_read_(blocks_ / job.threads * thread),
      next_write_(next_read_) {}

Request RequestSequence::next() {
  const std::uint64_t index = 2 * issued_++;
  const bool is_write = std::cmp_greater_equal(random_word(seed_, index) % 100, job_.read_percent);
  std::uint64_t& in_order = is_write ? next_write_ : next_read_;
  const std::uint64_t block = (job_.random ? random_word(seed_, index + 1) : in_order++) % blocks_;
  return {static_cast<std::int64_t>(block) * job_.block_bytes(), is_write};
}

}  // namespace sb::disk
