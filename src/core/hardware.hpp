#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem.hpp"

namespace sb {

struct Gpu {
  /// As nvidia-smi numbers it.
  int index = 0;
  std::string model;
  std::string uuid;
  /// As sysfs writes it: 0000:3b:00.0.
  std::string pci_id;
  std::string serial;
  std::string vbios;
  std::int64_t memory_bytes = 0;
};

/// The passive readings of one GPU or InfiniBand port; src/probe/readings.hpp has their names.
struct PartHealth {
  /// As findings name it.
  std::string part;
  /// Parts of one kind should look alike.
  std::string kind;
  /// What could not be read is absent.
  std::map<std::string, double, std::less<>> readings;
};

struct Health {
  /// Seconds since the host booted, which is also the kernel log's clock.
  double uptime = 0;
  std::vector<PartHealth> gpus;
  std::vector<PartHealth> ports;
};

struct Hardware {
  std::string hostname;
  std::string kernel;
  std::string cpu_model;
  int cores = 0;
  int numa_nodes = 0;
  std::int64_t memory_bytes = 0;
  std::string gpu_driver;
  /// Those that CUDA_VISIBLE_DEVICES leaves to this run, in its order.
  std::vector<Gpu> gpus;
  /// Of network adapters, by their model.
  std::map<std::string, std::string> firmware;
  Health health;
  std::vector<Problem> problems;
};

/// "GPU 3 (0000:3b:00.0, serial 1654…)".
std::string describe(const Gpu& gpu);

/// "8 x NVIDIA H100 80GB HBM3, 96 cores, 2048 GiB".
std::string describe(const Hardware& hardware);

/// Applies a CUDA_VISIBLE_DEVICES list of positions and UUIDs. Like CUDA, it stops at an invalid item.
std::vector<Gpu> select_gpus(const std::vector<Gpu>& gpus, std::string_view visible);

}  // namespace sb
