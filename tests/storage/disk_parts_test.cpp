#include <rapidcheck.h>

#include <set>

#include "benchmarks/catalogue.hpp"
#include "benchmarks/storage/disk/disk.hpp"
#include "benchmarks/storage/disk/disk_job.hpp"
#include "benchmarks/storage/disk/sector_pattern.hpp"
#include "core/latency_histogram.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

using namespace disk;

std::vector<std::string> job_names(const GivenArguments& given) {
  check_arguments(benchmark_named("disk-benchmark"), given);
  std::vector<std::string> names;
  for (const Job& job : chosen_jobs(Arguments(benchmark_named("disk-benchmark"), given))) {
    names.push_back(job.name);
  }
  return names;
}

TEST(DiskJobs, OnlyReadUnlessToldAndARuntimeSwitchesThem) {
  EXPECT_THAT(job_names({}), ElementsAre("seq_read", "rand_read"));
  EXPECT_THAT(job_names({{"directories", {"."}},
                         {"seq_read_runtime", {"0"}},
                         {"rand_write_runtime", {"60"}},
                         {"rand_precond_time", {"5"}},
                         {"enable_seq_precond", {"true"}}}),
              ElementsAre("seq_precond", "rand_precond", "rand_read", "rand_write"));
}

TEST(DiskJobs, NeverWriteToADiskThatNobodyNamed) {
  EXPECT_THAT(input_error_of([] { job_names({{"jobs", {"seq_write"}}}); }),
              HasSubstr("a job that writes needs"));
  EXPECT_THAT(input_error_of([] { job_names({{"overwrite_devices", {"x"}}}); }),
              HasSubstr("not in 'block_devices'"));
  EXPECT_THAT(input_error_of([] { job_names({{"seq_read_runtime", {"0"}}, {"rand_read_runtime", {"0"}}}); }),
              HasSubstr("nothing to measure"));
}

TEST(DiskJobs, AMixedJobReadsFourFifthsAndReachesEveryBlock) {
  for (const bool random : {false, true}) {
    const Job job{.random = random, .read_percent = 80};
    RequestSequence requests(job, 50 * job.block_bytes(), 0, 1);
    std::set<std::int64_t> written;
    int writes = 0;
    for (int i = 0; i < 10'000; ++i) {
      if (const Request request = requests.next(); request.is_write) {
        written.insert(request.offset);
        ++writes;
      }
    }
    EXPECT_NEAR(writes, 2000, 150);
    EXPECT_EQ(written.size(), 50);
    EXPECT_EQ(*written.rbegin(), 49 * job.block_bytes());
  }
}

TEST(LatencyHistogram, AgreesWithTheSortedValues) {
  EXPECT_TRUE(rc::check([] {
    auto values = *rc::gen::nonEmpty<std::vector<std::uint64_t>>();
    const double percent = *rc::gen::element(50.0, 95.0, 99.0, 99.9);
    LatencyHistogram histogram;
    for (const std::uint64_t value : values) {
      histogram.add(value);
    }
    std::ranges::sort(values);
    const double exact = values[static_cast<std::size_t>(std::ceil(values.size() * percent / 100)) - 1];
    RC_ASSERT(std::abs(histogram.percentile(percent) - exact) <= 0.002 * exact);
  }));
}

TEST(LatencyHistogram, TakesNoTimeAndAVeryLongOne) {
  LatencyHistogram histogram;
  for (std::uint64_t microseconds = 1; microseconds <= 1000; ++microseconds) {
    histogram.add(microseconds * 1000);
  }
  EXPECT_NEAR(histogram.percentile(99), 990e3, 990e3 * 0.003);
  histogram.add(0);
  histogram.add(1'000'000'000'000'000);
  EXPECT_GT(histogram.percentile(100), 120e9);
}

TEST(SectorPattern, TellsDamageFromAMisplacedWriteAndFromALostOne) {
  std::vector<std::uint64_t> block(512);
  fill_block(block, 7);
  number_sectors(block, 8192);
  EXPECT_EQ(block_error(block, 8192, 7), "");
  EXPECT_EQ(block_error(block, 8192, std::nullopt), "");
  EXPECT_EQ(block_error(block, 4096, 7), "sector 8 holds the data of sector 16");
  EXPECT_THAT(block_error(block, 8192, 9), HasSubstr("a write was lost"));
  for (std::uint64_t& word : block) {
    word ^= 1 << 20;
    ASSERT_NE(block_error(block, 8192, std::nullopt), "");
    word ^= 1 << 20;
  }
}

TEST(NvmeDisks, AreTheNamespacesWithADeviceFile) {
  const Sandbox root;
  root.write("sys/block/sda/size", "1");
  EXPECT_THROW(readable_nvme_disks(root.path()), NoHardware);
  root.write("sys/block/nvme1n1/size", "1");
  root.write("sys/block/nvme1c1n1/size", "1");
  EXPECT_THROW(readable_nvme_disks(root.path()), NoHardware);
  root.write("dev/nvme1n1", "");
  EXPECT_THAT(readable_nvme_disks(root.path()), ElementsAre(root.path("dev/nvme1n1")));
}

}  // namespace
}  // namespace sb::test
