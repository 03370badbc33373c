#include "core/error.hpp"
#include "probe/gpu_driver.hpp"

namespace sb {

DriverView ask_gpu_driver() {
  throw Unavailable("this sb was built without a CUDA toolkit");
}

}  // namespace sb
