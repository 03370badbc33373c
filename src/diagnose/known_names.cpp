#include "diagnose/known_names.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/regex.hpp"

namespace sb {
namespace {

using enum Better;
using Kind = Part::Kind;
using usual_scatter::jittery;

constexpr std::string_view check_gpu =
    "Look for another process on the GPU, then check its clocks, power limit and cooling with nvidia-smi -q.";
constexpr std::string_view check_gpu_memory =
    "Look for another process on the GPU, then check its memory clock and remapped rows with nvidia-smi -q.";
constexpr std::string_view check_pcie =
    "Check the width and speed of the GPU's PCIe link under load; reseat the card or its riser.";
constexpr std::string_view check_nvlink = "Check nvidia-smi nvlink --status and the fabric manager's log.";
constexpr std::string_view check_host =
    "Look for other work on the CPUs and the GPU, and check the CPU frequency governor.";
constexpr std::string_view check_collective =
    "Run gpu-copy-bw and ib-loopback to find the slow link, and compare the NCCL settings.";
constexpr std::string_view check_nic =
    "Check the port's rate and errors with ibstat, and the NIC's PCIe link.";
constexpr std::string_view check_network = "Check the cables, ports and switches between these hosts.";
constexpr std::string_view check_memory =
    "Look for other work on the CPUs, then for a missing or slow memory module, and compare the BIOS "
    "settings.";
constexpr std::string_view check_disk = "Look for other I/O, then check the drive's SMART log and PCIe link.";
constexpr std::string_view check_training =
    "Run the GPU, copy and NCCL benchmarks on this node to find the slow part, and check its cooling.";
constexpr std::string_view check_again = "Run it again on this node, and read its log.";

/// The first that fits counts.
constexpr auto known_names = std::to_array<KnownName>({
    {"^kernel-launch/", "kernel launch", check_host, "ms", Lower, Kind::Gpu, jittery},
    {"^gemm-flops/int", "matrix products", check_gpu, "GIOPS", Higher},
    {"^gemm-flops/", "matrix products", check_gpu, "GFLOPS", Higher},
    {"^(cu|hip)blaslt-gemm/.*_flops$", "matrix products", check_gpu, "TFLOPS", Higher},
    {"^cublas-function/", "library kernels", check_gpu, "us", Lower},
    {"^(pytorch-)?matmul/", "matrix products", check_gpu, "ms", Lower},
    {"^cudnn-function/", "library kernels", check_gpu, "", Lower},
    {"^gpu-(burn|sm-check)/", "GPU arithmetic", check_gpu},
    {R"(^mem-bw/d2d|^gpu-(stream|memtest)/|^gpu-copy-bw/gpu(\d+)_(to|and)_gpu\2_|^nvbandwidth/device_local)",
     "GPU memory bandwidth", check_gpu_memory, "GB/s", Higher},
    {"^nvbandwidth/.*host.*_lat$", "host copies", check_pcie, "ns", Lower, Kind::Gpu, jittery},
    {"^nvbandwidth/.*_lat$", "GPU-to-GPU copies", check_nvlink, "ns", Lower, Kind::Gpu, jittery},
    {"^mem-bw/|^gpu-sm-copy-bw/|^gpu-copy-bw/.*cpu|^nvbandwidth/.*host", "host copies", check_pcie, "GB/s",
     Higher},
    {"^gpu-copy-bw/|^nvbandwidth/", "GPU-to-GPU copies", check_nvlink, "GB/s", Higher},
    {"^[nr]ccl-(bw|lat)/.*_time$", "NCCL collectives", check_collective, "us", Lower, Kind::Node},
    {"^[nr]ccl-(bw|lat)/", "NCCL collectives", check_collective, "GB/s", Higher, Kind::Node},
    {"^(pytorch-)?(sharding-matmul|computation-communication-overlap|dist-inference)/", "distributed compute",
     check_training, "ms", Lower, Kind::Node},
    {"^ib-loopback/.*_avg_", "RDMA loopback bandwidth", check_nic, "MB/s", Higher, Kind::Nic},
    {"^ib-loopback/", "RDMA loopback bandwidth", check_nic, "GB/s", Higher, Kind::Nic},
    {"^ib-traffic/.*_lat_", "RDMA between hosts", check_network, "us", Lower, Kind::Node, jittery},
    {"^ib-traffic/", "RDMA between hosts", check_network, "GB/s", Higher, Kind::Node},
    {"^gpcnet-network-load", "network congestion", check_network, "", Lower, Kind::Node, jittery},
    {"^(gpcnet|tcp)-", "network traffic", check_network, "", Neither, Kind::Node, jittery},
    {"^cpu-hpl/", "CPU arithmetic", check_memory, "", Neither, Kind::Rank, jittery},
    {"^cpu-.*_lat$", "CPU memory latency", check_memory, "ns", Lower, Kind::Rank, jittery},
    {"^cpu-|^numa-", "CPU memory bandwidth", check_memory, "MB/s", Neither, Kind::Rank, jittery},
    {"^disk-benchmark/.*_lat_", "disk latency", check_disk, "ns", Lower, Kind::Rank, usual_scatter::tail},
    {"^disk-benchmark/", "disk throughput", check_disk, "IOPS", Neither, Kind::Rank, jittery},
    {"^mlperf-storage/", "training storage", check_disk, "", Neither, Kind::Node, jittery},
    {"^command/", "your check", check_again, "", Neither, Kind::Rank},
    {"^monitor/", "GPU health", "Read nvidia-smi -q -d ECC,ROW_REMAPPER, and reset or replace the GPU."},
    {"/.*_train_(compute_time|fingerprint)", "training", check_gpu},
    {"/.*train.*throughput|/throughput_train", "training", check_training, "samples/s", Higher},
    {"/.*train.*time|/steptime_train", "training", check_training, "ms", Lower},
    {"inference.*throughput|throughput_inference", "inference", check_gpu, "samples/s", Higher},
    {"inference", "inference", check_gpu, "ms", Lower},
    {"", "", check_again, "", Neither, Kind::Rank},
});

}  // namespace

const KnownName& known_name(std::string_view name) {
  static const std::vector<Regex> patterns = [] {
    std::vector<Regex> compiled;
    compiled.reserve(known_names.size());
    for (const KnownName& known : known_names) {
      compiled.emplace_back(known.pattern);
    }
    return compiled;
  }();
  const auto found = std::ranges::find_if(patterns, [&](const Regex& regex) { return regex.matches(name); });
  return known_names.at(found - patterns.begin());
}

Role role_by_name(std::string_view name) {
  static const Regex pass_flag(R"(^gpu-burn/gpu_\d+_pass$|^cpu-hpl/tests_pass$|^cublas.*_correctness$)");
  static const Regex error_count(
      "^gpu-burn/abort$|^tcp-connectivity/.*_failed_count$|^monitor/gpu_uncorrected_ecc$");
  static const Regex setting(
      "^(monitor|tcp-connectivity)/|^gpu-burn/time$|^gpu-stream/.*_ratio$|^cpu-stream/(threads|.*_time_)|"
      "^disk-benchmark/.*_bs$|^cublas.*_error_rate$|/deterministic_|^nvbandwidth/.*_sum_(bw|lat)$");
  if (name.ends_with("/return_code")) {
    return Role::ReturnCode;
  }
  if (pass_flag.matches(name)) {
    return Role::PassFlag;
  }
  if (error_count.matches(name)) {
    return Role::ErrorCount;
  }
  return setting.matches(name) ? Role::Setting : Role::Unknown;
}

Better direction_by_name(std::string_view name) {
  static const Regex higher(
      "(?<![a-z])((bus|alg)?bw|bandwidth|throughput|[gt]?flops|iops|[kmg]bps|speed|per_sec(ond)?)(?![a-z])");
  static const Regex lower("(?<![a-z])((step)?times?|lat|latency|overhead|duration|seconds|[mun]s)(?![a-z])");
  const std::string_view metric = name.substr(name.find('/') + 1);
  const bool is_higher = higher.matches(metric);
  if (is_higher == lower.matches(metric)) {
    return Neither;
  }
  return is_higher ? Higher : Lower;
}

}  // namespace sb
