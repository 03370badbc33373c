#include <fcntl.h>
#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "benchmarks/runners.hpp"
#include "benchmarks/storage/disk/disk.hpp"
#include "core/text.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/recording_uplink.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

using Written = std::map<std::string, std::string>;

class DiskTest : public testing::Test {
 protected:
  /// Each job is brief, and has one thread so that a planted fault needs no lock.
  Outcome run(const std::string& jobs, Written arguments) {
    uplink_.readings.clear();
    uplink_.problems.clear();
    arguments.insert({{"jobs", jobs}, {"duration", "0.06"}, {"scratch_size", "4M"}});
    for (const std::string& job : split(jobs, ' ')) {
      arguments.insert({{job + "_ramp_time", "0"}, {job + "_numjobs", "1"}});
    }
    return uplink_.run(host_runners(), "disk-benchmark", arguments);
  }

  /// Its name ends like this.
  const Reading* reading(const std::string& end) const {
    const auto found =
        std::ranges::find_if(uplink_.readings, [&](const auto& item) { return item.first.ends_with(end); });
    return found == uplink_.readings.end() ? nullptr : &found->second;
  }

  Sandbox box_;
  RecordingUplink uplink_;
};

class ScratchFile : public DiskTest {
 protected:
  void SetUp() override {
    try {
      disk::open_scratch_file(box_.path(), 1 << 20);
    } catch (const Unavailable& error) {
      GTEST_SKIP() << error.what();
    }
  }

  Outcome run_here(const std::string& jobs, Written arguments = {}) {
    arguments.emplace("directories", box_.path());
    return run(jobs, arguments);
  }
};

TEST_F(ScratchFile, EachEngineGivesSuperBenchsMetricsAndLeavesNothing) {
  for (const char* engine : {"auto", "libaio"}) {
    ASSERT_EQ(run_here("seq_read seq_write seq_readwrite rand_read rand_write rand_readwrite",
                       {{"engine", engine}, {"verify", "md5"}, {"rand_readwrite_numjobs", "3"}}),
              Outcome::Passed)
        << uplink_.problem_text();
    EXPECT_EQ(uplink_.readings.size(), 4 * 6 + 2 * 9);
    EXPECT_EQ(reading("_seq_read_bs")->value, 131072);
    EXPECT_EQ(reading("_rand_read_write_iops")->value, 0);
    EXPECT_LE(reading("_rand_write_write_lat_ns_95.0")->value,
              reading("_rand_write_write_lat_ns_99.9")->value);
    const Reading& reads = *reading("_rand_readwrite_read_iops");
    EXPECT_GT(reads.value, reading("_rand_readwrite_write_iops")->value);
    EXPECT_NEAR(*reads.evidence->bytes_per_second / reads.value, 4096, 1e-6);
    EXPECT_TRUE(std::filesystem::is_empty(box_.path()));
  }
}

TEST_F(ScratchFile, HonoursARuntimeAndPreconditionsExactlyTwice) {
  ASSERT_EQ(run_here("seq_read", {{"seq_read_runtime", "0.2"}, {"enable_seq_precond", "yes"}}),
            Outcome::Passed);
  EXPECT_GE(reading("_seq_read_read_iops")->evidence->quality.seconds, 0.2);
  EXPECT_EQ(reading("_seq_precond_write_iops")->evidence->bytes_processed, 8 << 20);
}

TEST_F(ScratchFile, AFlippedBitIsAFaultAndTakesTheJobsFigures) {
  int blocks = 0;
  // The first 32 are those of the filling.
  uplink_.plant_fault = [&](std::span<std::byte> block) { block[1000] ^= std::byte(++blocks == 33 ? 1 : 0); };
  EXPECT_EQ(run_here("seq_read rand_read"), Outcome::Failed);
  EXPECT_THAT(uplink_.problem_text(),
              AllOf(HasSubstr("the disk under"), HasSubstr("wrong data in seq_read: sector")));
  EXPECT_EQ(reading("_seq_read_read_iops"), nullptr);
  EXPECT_NE(reading("_rand_read_read_iops"), nullptr);
}

/// As a container does, for this thread and those that it starts.
void forbid_io_uring() {
  std::array program = std::to_array<sock_filter>({
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  });
  const sock_fprog filter{program.size(), program.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

TEST_F(ScratchFile, WhereIoUringIsForbiddenItSaysSoAndUsesLibaio) {
  std::thread([&] {
    forbid_io_uring();
    EXPECT_EQ(run_here("rand_read"), Outcome::Passed);
    EXPECT_THAT(uplink_.problem_text(), HasSubstr("used libaio, because io_uring_setup failed"));
    EXPECT_EQ(run_here("rand_read", {{"engine", "io_uring"}}), Outcome::NotRun);
  }).join();
}

TEST_F(ScratchFile, RanksShareTheDisksOutAndAMissingOneStopsNoOther) {
  box_.write("a/keep", "");
  box_.write("b/keep", "");
  uplink_.position = {.local_rank = 1, .local_size = 2};
  const std::string folders = fmt::format("{0}a {0}missing {0}a {0}b", box_.path().string());
  EXPECT_EQ(run("seq_read", {{"directories", folders}}), Outcome::NotRun);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("missing: No such file"));
  EXPECT_NE(reading("_b_seq_read_read_iops"), nullptr);
  EXPECT_EQ(reading("_a_seq_read_read_iops"), nullptr);
}

TEST_F(ScratchFile, RefusesWhatIsNoDiskOrHasNoRoom) {
  box_.write("file", "precious");
  EXPECT_EQ(run("seq_write", {{"block_devices", box_.path("file")}}), Outcome::NotRun);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("is no block device"));
  EXPECT_EQ(box_.read("file"), "precious");
  EXPECT_EQ(run("seq_read", {{"directories", "/dev/shm"}}), Outcome::NotRun);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("is in memory"));
  EXPECT_EQ(run_here("seq_read", {{"scratch_size", "1000T"}}), Outcome::NotRun);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("would fill"));
}

/// A loop device of the test's own, over the file `image`.
class LoopDevice : public DiskTest {
 protected:
  void SetUp() override {
    device_ = trim(shell("truncate -s 16M image && losetup --find --show image").out);
    if (device_.empty()) {
      GTEST_SKIP() << "making a loop device needs root";
    }
  }

  void TearDown() override {
    if (!device_.empty()) {
      shell("umount mounted; losetup --detach $DEVICE");
    }
  }

  Finished shell(const std::string& line) {
    return box_.run(fmt::format("PATH=$PATH:/usr/sbin:/sbin DEVICE={}; {}", device_, line));
  }

  Outcome run_here(const std::string& jobs, Written arguments = {}) {
    arguments.emplace("block_devices", device_);
    return run(jobs, arguments);
  }

  /// The jobs that read still run, and not a byte changes.
  void expect_refusal(const std::string& reason) {
    const std::string before = box_.read("image");
    EXPECT_EQ(run_here("seq_read seq_write rand_readwrite",
                       {{"enable_seq_precond", "yes"}, {"rand_precond_time", "1"}}),
              Outcome::NotRun);
    EXPECT_THAT(uplink_.problem_text(),
                HasSubstr(fmt::format("disk {}: was not written to: {}", device_, reason)));
    EXPECT_EQ(uplink_.readings.size(), 6);
    EXPECT_TRUE(box_.read("image") == before);
  }

  std::string device_;
};

TEST_F(LoopDevice, ABlankOneIsWrittenAndStaysBlankToTheGuard) {
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(run_here("seq_read seq_write rand_readwrite"), Outcome::Passed) << uplink_.problem_text();
    EXPECT_GT(uplink_.readings.at(device_.substr(5) + "_seq_write_write_iops").value, 0);
  }
}

TEST_F(LoopDevice, AFileSystemIsKeptUnlessTheDeviceIsNamedForOverwriting) {
  ASSERT_EQ(shell("mkfs.ext4 -q $DEVICE").exit_code, 0);
  expect_refusal("it carries data of type ext4");
  EXPECT_EQ(run_here("seq_write", {{"overwrite_devices", device_}}), Outcome::Passed);
  EXPECT_EQ(shell("blkid -p $DEVICE").out, "");
}

TEST_F(LoopDevice, APartitionTableIsKept) {
  for (const char* type : {"gpt", "dos"}) {
    ASSERT_EQ(
        shell(fmt::format("printf 'label: {}\\n,\\n' | sfdisk -q --wipe always $DEVICE", type)).exit_code, 0);
    expect_refusal(fmt::format("it carries a partition table of type {}", type));
  }
}

TEST_F(LoopDevice, AMountedOneIsKept) {
  ASSERT_EQ(shell("mkfs.ext4 -q $DEVICE && mkdir mounted && mount -o ro $DEVICE mounted").exit_code, 0);
  expect_refusal("it is mounted or held");
}

TEST_F(LoopDevice, ABlankOneThatIsHeldOrReadOnlyIsKept) {
  {
    const os::FileDescriptor holder(open(device_.c_str(), O_RDONLY | O_EXCL | O_CLOEXEC));
    expect_refusal("it is mounted or held");
  }
  device_ = trim(shell("losetup --detach $DEVICE && losetup --read-only --find --show image").out);
  expect_refusal("it is read-only");
}

TEST_F(LoopDevice, ReadsThatDifferAreAFaultUnlessSomeoneWrote) {
  int blocks = 0;
  uplink_.plant_fault = [&](std::span<std::byte> block) { block[5] ^= std::byte(++blocks == 1 ? 1 : 0); };
  EXPECT_EQ(run_here("rand_read"), Outcome::Failed);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("two reads of the block at byte"));

  blocks = 0;
  uplink_.plant_fault = [&](std::span<std::byte> /*block*/) {
    if (++blocks == 1) {
      shell("yes | dd of=$DEVICE bs=1M count=16 iflag=fullblock oflag=direct");
    }
  };
  EXPECT_EQ(run_here("rand_read"), Outcome::Passed);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("others may be writing"));
}

TEST_F(LoopDevice, AFailedReadIsAFaultThatNamesTheDisk) {
  uplink_.plant_fault = [&, done = false](std::span<std::byte> /*block*/) mutable {
    if (!std::exchange(done, true)) {
      shell("truncate -s 1M image && losetup --set-capacity $DEVICE");
    }
  };
  EXPECT_EQ(run_here("rand_read"), Outcome::Failed);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr(fmt::format("disk {}: a read at byte", device_)));
}

}  // namespace
}  // namespace sb::test
