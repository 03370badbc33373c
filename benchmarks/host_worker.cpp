#include "benchmarks/runners.hpp"
#include "core/version.hpp"
#include "probe/probe.hpp"
#include "probe/system_info.hpp"
#include "worker/main_loop.hpp"

int main() {
  return sb::serve(sb::host_runners(), [](const sb::Probe& request, const sb::os::Topology& topology) {
    sb::Hello hello{std::string(sb::version()), sb::probe_hardware(topology, request.earlier)};
    if (request.system_info) {
      hello.system_info = sb::system_info(hello.hardware);
    }
    return hello;
  });
}
