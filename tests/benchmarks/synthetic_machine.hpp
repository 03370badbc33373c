#pragma once

#include <cstdlib>

namespace sb::test {

/// While it lives, each new Topology is two sockets of two cores. Nodes 0 and 1 have the CPUs, and nodes 2
/// and 3 only memory, as HBM does. Binding then succeeds and does nothing.
struct SyntheticMachine {
  explicit SyntheticMachine(
      const char* description =
          "pack:2 [numa(memory=4GB indexes=0,2,1,3)] [numa(memory=2GB)] l3:1(size=8MB) core:2 pu:2") {
    setenv("HWLOC_SYNTHETIC", description, 1);
  }
  ~SyntheticMachine() { unsetenv("HWLOC_SYNTHETIC"); }
};

}  // namespace sb::test
