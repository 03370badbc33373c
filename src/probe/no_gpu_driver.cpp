#include "core/error.hpp"
#include "probe/gpu_driver.hpp"

namespace sb {
namespace {

[[noreturn]] void refuse() {
  throw Unavailable("this sb was built without a CUDA toolkit");
}

}  // namespace

DriverView ask_gpu_driver() {
  refuse();
}

PartHealth read_gpu_health(const Gpu& /*gpu*/) {
  refuse();
}

std::vector<Problem> other_processes(const Gpu& /*gpu*/) {
  refuse();
}

std::map<std::string, double> read_gpu_monitor() {
  refuse();
}

}  // namespace sb
