#include "benchmarks/runners.hpp"
#include "worker/main_loop.hpp"

int main() {
  return sb::serve(sb::gpu_runners());
}
