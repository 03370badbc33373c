#include "probe/xids.hpp"
#include "tests/probe/problem_lines.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

TEST(Xids, RecentOnesOfOurGpusAreJudgedByClass) {
  const Sandbox box;
  box.write("kmsg",
            "6,1,100,-;Linux version 6\n"
            "4,2,5000000,-;NVRM: Xid (PCI:0000:10:00): 48, pid=1, too old\n"
            "4,3,20000000,-;NVRM: Xid (PCI:0000:10:00): 13, pid=1896, Graphics Exception\n"
            "4,4,21000000,-;NVRM: Xid (PCI:0000:10:00): 13, pid=1897, Graphics Exception\n"
            "4,5,22000000,-,caller=T1;NVRM: Xid (PCI:0000:10:00 GPU-I:01): 95, Uncontained\n"
            "4,6,23000000,-;NVRM: Xid (PCI:0000:11:00): 79, another job's GPU\n"
            "4,7,24000000,-;NVRM: Xid (PCI:0000:12:00): 79, GPU has fallen off the bus.\n");
  const std::vector<Gpu> ours = {{.index = 0, .pci_id = "0000:10:00.0"}};
  const std::vector<Gpu> others = {{.index = 1, .pci_id = "0000:11:00.0"}};

  EXPECT_THAT(lines_of(judge_xids(read_xids(box.path("kmsg")).value(), 10, ours, others)),
              ElementsAre("note GPU 0: Xid 13: a program's own error",
                          "fault GPU 0: Xid 95: an uncorrectable memory error",
                          "fault GPU at 0000:12:00.0: Xid 79: it fell off the bus"));
}

TEST(Xids, ALogThatCannotBeReadIsNotACleanOne) {
  EXPECT_FALSE(read_xids("/dev/null"));
  EXPECT_FALSE(read_xids("/no/such/file"));
}

}  // namespace
}  // namespace sb::test
