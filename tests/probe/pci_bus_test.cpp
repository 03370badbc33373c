#include "probe/pci_bus.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

TEST(PciBus, ListsTheGpusThatThisProcessOughtToHave) {
  const Sandbox root;
  const auto add = [&](const std::string& id, const std::string& vendor, const std::string& kind,
                       const std::string& driver) {
    root.write("sys/bus/pci/devices/" + id + "/vendor", vendor + '\n');
    root.write("sys/bus/pci/devices/" + id + "/class", kind + '\n');
    if (!driver.empty()) {
      std::filesystem::create_symlink("../../drivers/" + driver,
                                      root.path("sys/bus/pci/devices/" + id + "/driver"));
    }
  };
  add("usable", "0x10de", "0x030200", "nvidia");
  root.write("proc/driver/nvidia/gpus/usable/information", "Model: H100\nDevice Minor: \t 0\n");
  root.write("dev/nvidia0", "");
  add("withheld", "0x10de", "0x030200", "nvidia");
  root.write("proc/driver/nvidia/gpus/withheld/information", "Device Minor: \t 1\n");
  add("driverless", "0x10de", "0x030200", "");
  add("in-a-guest", "0x10de", "0x030200", "vfio-pci");
  add("nvswitch", "0x10de", "0x068000", "");
  add("console", "0x1a03", "0x030000", "ast");

  EXPECT_THAT(gpus_on_bus(root.path()).ours, ElementsAre("driverless", "usable"));
  EXPECT_THAT(gpus_on_bus(root.path()).withheld, ElementsAre("in-a-guest", "withheld"));
}

}  // namespace
}  // namespace sb::test
