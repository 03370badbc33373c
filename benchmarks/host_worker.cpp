#include "benchmarks/runners.hpp"
#include "probe/probe.hpp"
#include "worker/main_loop.hpp"

int main() {
  return sb::serve(sb::host_runners(), sb::probe_hardware);
}
