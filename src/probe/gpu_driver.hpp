#pragma once

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "core/hardware.hpp"

// What NVIDIA's driver tells without a CUDA context. Each function throws Unavailable if it cannot be asked.
namespace sb {

struct DriverView {
  std::string version;
  std::vector<Gpu> gpus;
  /// GPUs that the driver counts and cannot reach.
  std::vector<Problem> problems;
};

DriverView ask_gpu_driver();

/// Those that CUDA_VISIBLE_DEVICES leaves to this process.
inline std::vector<Gpu> visible_gpus(const std::vector<Gpu>& gpus) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr ? select_gpus(gpus, visible) : gpus;
}

PartHealth read_gpu_health(const Gpu& gpu);

/// A note for each process that has a context on the GPU.
std::vector<Problem> other_processes(const Gpu& gpu);

/// SuperBench's monitor keys for every GPU, such as `gpu_power:0`.
std::map<std::string, double> read_gpu_monitor();

}  // namespace sb
