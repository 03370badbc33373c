#include <fmt/core.h>

#include "benchmarks/copy/schedules.hpp"
#include "benchmarks/parameters.hpp"

namespace sb {
namespace {

/// A case's name says all that there is to know of it.
class Matrix {
 public:
  Matrix(std::string_view name, std::size_t bytes, const CopyTopology& topology)
      : name_(name),
        bytes_(bytes),
        topology_(topology),
        method_(name.ends_with("_sm") ? CopyMethod::Kernel : CopyMethod::Engine) {}

  std::vector<CopyCase> cells() && {
    for (int gpu = 0; gpu < topology_.gpus(); ++gpu) {
      if (says("host")) {
        add_host_cell(gpu);
      } else if (says("local")) {
        add("gpu0", gpu, {transfer(on_gpu(gpu), on_gpu(gpu), gpu)});
      } else if (says("all")) {
        add_fan_cell(gpu);
      } else {
        add_peer_row(gpu);
      }
    }
    return std::move(cells_);
  }

 private:
  bool says(std::string_view word) const { return name_.find(word) != std::string_view::npos; }

  Transfer transfer(Place from, Place to, int driver) const { return {from, to, driver, method_, bytes_}; }

  /// Twice the size, so that it outlasts the timed transfer.
  Transfer load(Transfer transfer) const {
    transfer.bytes = 2 * bytes_;
    transfer.timed = false;
    return transfer;
  }

  Transfer with_peer(int driver, int other) const {
    return says("write") ? transfer(on_gpu(driver), on_gpu(other), driver)
                         : transfer(on_gpu(other), on_gpu(driver), driver);
  }

  Transfer with_host(int gpu, bool from_host) const {
    const Place host = on_host(topology_.numa_node_of_gpu[gpu]);
    return from_host ? transfer(host, on_gpu(gpu), gpu) : transfer(on_gpu(gpu), host, gpu);
  }

  void add(const std::string& row, int column, std::vector<Transfer> transfers) {
    CopyCase cell{fmt::format("{}_{}_gpu{}_{}", name_, row, column, says("latency") ? "lat" : "bw"),
                  std::move(transfers)};
    for (const Transfer& each : cell.transfers) {
      cell.counted_bytes += each.timed ? each.bytes : 0;
    }
    cells_.push_back(std::move(cell));
  }

  void add_host_cell(int gpu) {
    const bool both_ways = says("bidirectional");
    const bool duplex = both_ways && method_ == CopyMethod::Kernel;
    const bool from_host = name_.starts_with("host") || duplex;
    std::vector<Transfer> transfers = {with_host(gpu, from_host)};
    if (both_ways) {
      transfers.push_back(duplex ? with_host(gpu, !from_host) : load(with_host(gpu, !from_host)));
    }
    for (int other = 0; other < topology_.gpus() && says("all"); ++other) {
      if (other != gpu) {
        transfers.push_back(load(with_host(other, from_host)));
      }
      if (other != gpu && both_ways) {
        transfers.push_back(load(with_host(other, !from_host)));
      }
    }
    add("cpu0", gpu, std::move(transfers));
    cells_.back().counted_bytes = static_cast<double>(bytes_);
  }

  void add_fan_cell(int gpu) {
    std::vector<Transfer> transfers;
    for (int peer = 0; peer < topology_.gpus(); ++peer) {
      if (topology_.are_peers(gpu, peer)) {
        transfers.push_back(name_.starts_with("all_to_one") ? with_peer(peer, gpu) : with_peer(gpu, peer));
      }
    }
    if (!transfers.empty()) {
      add("gpu0", gpu, std::move(transfers));
    }
  }

  void add_peer_row(int gpu) {
    for (int peer = 0; peer < topology_.gpus(); ++peer) {
      if (topology_.are_peers(gpu, peer)) {
        const Transfer there = with_peer(gpu, peer);
        add(fmt::format("gpu{}", gpu), peer,
            says("bidirectional") ? std::vector{there, with_peer(peer, gpu)} : std::vector{there});
      }
    }
  }

  std::string_view name_;
  std::size_t bytes_;
  const CopyTopology& topology_;
  CopyMethod method_;
  std::vector<CopyCase> cells_;
};

}  // namespace

std::vector<std::string> nvbandwidth_names() {
  std::vector<std::string> names;
  for (const char* method : {"ce", "sm"}) {
    for (const char* copy :
         {"host_to_device_memcpy", "device_to_host_memcpy", "host_to_device_bidirectional_memcpy",
          "device_to_host_bidirectional_memcpy", "device_to_device_memcpy_read",
          "device_to_device_memcpy_write", "device_to_device_bidirectional_memcpy_read",
          "device_to_device_bidirectional_memcpy_write", "all_to_host_memcpy",
          "all_to_host_bidirectional_memcpy", "host_to_all_memcpy", "host_to_all_bidirectional_memcpy",
          "all_to_one_write", "all_to_one_read", "one_to_all_write", "one_to_all_read"}) {
      names.push_back(fmt::format("{}_{}", copy, method));
    }
  }
  names.insert(names.end(), {"host_device_latency_sm", "device_to_device_latency_sm", "device_local_copy"});
  return names;
}

std::vector<CopyCase> nvbandwidth_cases(std::string_view name, std::size_t bytes,
                                        const CopyTopology& topology) {
  return Matrix(name, bytes, topology).cells();
}

Descriptor describe_nvbandwidth() {
  using enum ValueType;
  constexpr Reporting once = Reporting::Once;
  return {
      .name = "nvbandwidth",
      .summary = "The single-node cases of NVIDIA's nvbandwidth, with the data checked.",
      .worker = WorkerKind::Gpu,
      .parameters =
          {
              positive("buffer_size", 64, "Of each copy, in MiB.", buffer_size_limit >> 20),
              {.name = "test_cases",
               .help = "Unset means all that the node's GPUs allow.",
               .is_list = true,
               .choices = nvbandwidth_names()},
              timed_count("num_loops", "sets of 16 copies"),
              flag("disable_affinity", "Take host memory where the worker runs, not beside each GPU."),
              no_effect("skip_verification", Flag, "data is always checked"),
              no_effect("use_mean", Flag, "the mean is taken whenever the median would hide stalls"),
          },
      .metrics =
          {
              {"{case}_sum_bw", "GB/s", Better::Neither, "copies", "The sum of the case's matrix.", once},
              {"{case}_sum_lat", "ns", Better::Neither, "memory latency", "The same, for a latency.", once},
              {"{case}_cpu0_gpu{column}_bw", "GB/s", Better::Higher, "host copies",
               "One way, also while the other is loaded.", once},
              {"device_local_copy_gpu0_gpu{column}_bw", "GB/s", Better::Higher, "GPU memory bandwidth",
               "Bytes copied within a GPU.", once},
              {"{case}_gpu{row}_gpu{column}_bw", "GB/s", Better::Higher, "GPU-to-GPU copies",
               "All of the case's copies together. The row's GPU drives; a fan has only row 0.", once},
              {"{case}_{row}_gpu{column}_lat", "ns", Better::Lower, "memory latency",
               "One load in a chain of pointers, as the mean over the SMs.", once},
          },
  };
}

}  // namespace sb
