#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/copy/schedules.hpp"
#include "benchmarks/parameters.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

constexpr std::size_t word = 16;

class Schedule {
 public:
  Schedule(const Arguments& arguments, const CopyTopology& topology)
      : arguments_(arguments),
        topology_(topology),
        bytes_(arguments.integer("size") / word * word),
        both_ways_(arguments.flag("bidirectional")) {}

  std::vector<CopyCase> cases() && {
    for (const std::string& engine : arguments_.texts("copy_type")) {
      for (int gpu = 0; gpu < topology_.gpus(); ++gpu) {
        add_host_copies(gpu, engine);
        add_gpu_copies(gpu, engine);
      }
    }
    add_fans();
    return std::move(cases_);
  }

 private:
  bool wants(std::string_view kind) const { return contains(arguments_.texts("mem_type"), kind); }

  void add(Place from, Place to, int driver, const std::string& engine, const std::string& role,
           const std::string& suffix) {
    const auto name = [](Place place) {
      return place.kind == Place::Kind::Gpu ? fmt::format("gpu{}", place.number) : "cpu";
    };
    const CopyMethod method = engine == "sm" ? CopyMethod::Kernel : CopyMethod::Engine;
    CopyCase copy{fmt::format("{}_{}_{}{}_by_{}{}_bw", name(from), both_ways_ ? "and" : "to", name(to), role,
                              engine, suffix),
                  {{from, to, driver, method, bytes_}}};
    if (both_ways_) {
      const bool between_peers = from.kind == to.kind;
      copy.transfers.push_back(
          {to, from, between_peers ? from.number + to.number - driver : driver, method, bytes_});
    }
    copy.counted_bytes = static_cast<double>(bytes_ * copy.transfers.size() * (from == to ? 2 : 1));
    cases_.push_back(std::move(copy));
  }

  void add_host_copies(int gpu, const std::string& engine) {
    for (const int node : topology_.numa_nodes) {
      if (wants("htod")) {
        add(on_host(node), on_gpu(gpu), gpu, engine, "", fmt::format("_under_numa{}", node));
      }
      if (wants("dtoh")) {
        add(on_gpu(gpu), on_host(node), gpu, engine, "", fmt::format("_under_numa{}", node));
      }
    }
  }

  void add_gpu_copies(int source, const std::string& engine) {
    for (int target = both_ways_ ? source : 0; wants("dtod") && target < topology_.gpus(); ++target) {
      if (source == target) {
        add(on_gpu(source), on_gpu(target), source, engine, "", "");
      } else if (topology_.are_peers(source, target)) {
        add(on_gpu(source), on_gpu(target), source, engine, "_write", "");
        add(on_gpu(source), on_gpu(target), target, engine, "_read", "");
      }
    }
  }

  /// Each sender writes an equal share to each target. A negative GPU stands for all.
  void add_fan(int sender, int target) {
    const int gpus = topology_.gpus();
    const std::size_t share = std::max(word, bytes_ / gpus / word * word);
    const auto given_or = [&](const char* name, int fallback) {
      return arguments_.integer(name) > 0 ? static_cast<int>(arguments_.integer(name)) : fallback;
    };
    const auto name = [](int gpu) { return gpu < 0 ? "gpu_all" : fmt::format("gpu{}", gpu); };
    CopyCase fan{fmt::format("{}_to_{}_write_by_sm_bw", name(sender), name(target)),
                 {},
                 static_cast<double>(share * (gpus - 1))};
    for (int from = 0; from < gpus; ++from) {
      for (int to = 0; to < gpus; ++to) {
        if (from != to && !topology_.are_peers(from, to)) {
          return;
        }
        if (from != to && (sender < 0 || from == sender) && (target < 0 || to == target)) {
          fan.transfers.push_back({on_gpu(from), on_gpu(to), from, CopyMethod::Kernel, share, true,
                                   given_or("all_to_all_num_thread_blocks_per_rank", 8),
                                   given_or("all_to_all_thread_block_size", 512)});
        }
      }
    }
    if (!fan.transfers.empty()) {
      cases_.push_back(std::move(fan));
    }
  }

  void add_fans() {
    constexpr int all = -1;
    for (int gpu = 0; gpu < topology_.gpus(); ++gpu) {
      if (wants("one_to_all")) {
        add_fan(gpu, all);
      }
      if (wants("all_to_one")) {
        add_fan(all, gpu);
      }
    }
    if (wants("all_to_all")) {
      add_fan(all, all);
    }
  }

  const Arguments& arguments_;
  const CopyTopology& topology_;
  std::size_t bytes_;
  bool both_ways_;
  std::vector<CopyCase> cases_;
};

}  // namespace

std::optional<std::string> missing_peer_access(const CopyTopology& topology) {
  std::vector<std::string> pairs;
  for (int one = 0; one < topology.gpus(); ++one) {
    for (int other = one + 1; other < topology.gpus(); ++other) {
      if (!topology.are_peers(one, other)) {
        pairs.push_back(fmt::format("{}-{}", one, other));
      }
    }
  }
  if (pairs.empty()) {
    return std::nullopt;
  }
  return fmt::format("left out the copies that need peer access between GPUs {}", join(pairs, ", "));
}

bool asks_for_a_fan(const Arguments& arguments) {
  return arguments.given("mem_type") &&
         std::ranges::any_of(arguments.texts("mem_type"),
                             [](const std::string& kind) { return kind.find("all") != std::string::npos; });
}

std::vector<CopyCase> gpu_copy_cases(const Arguments& arguments, const CopyTopology& topology) {
  return Schedule(arguments, topology).cases();
}

Descriptor describe_gpu_copy_bw() {
  using enum ValueType;
  const std::vector<std::string> kinds = {"htod", "dtoh", "dtod", "one_to_all", "all_to_one", "all_to_all"};
  constexpr Reporting once = Reporting::Once;
  return {
      .name = "gpu-copy-bw",
      .summary =
          "Copies between every GPU, its peers and each NUMA node, by copy engine and by SMs, with the data "
          "checked.",
      .worker = WorkerKind::Gpu,
      .parameters =
          {
              {.name = "mem_type",
               .fallback = join(kinds, " "),
               .help = "What to copy between.",
               .is_list = true,
               .choices = kinds},
              {.name = "copy_type",
               .fallback = "sm dma",
               .help = "By SMs, or by copy engine.",
               .is_list = true,
               .choices = {"sm", "dma"}},
              {.name = "size",
               .type = Bytes,
               .fallback = "268435456",
               .help = "Of each copy; rounded down to 16 bytes.",
               .minimum = word,
               .maximum = buffer_size_limit},
              warm_up_count("num_warm_up", "copies"),
              timed_count("num_loops", "copies"),
              flag("bidirectional", "Copy both ways at once, and count both; `_to_` becomes `_and_`."),
              {.name = "all_to_all_num_thread_blocks_per_rank",
               .type = Integer,
               .fallback = "0",
               .help = "Blocks for each target of a fan; 0 means 8.",
               .minimum = 0,
               .maximum = 65535},
              {.name = "all_to_all_thread_block_size",
               .type = Integer,
               .fallback = "0",
               .help = "Threads in those blocks; 0 means 512.",
               .minimum = 0,
               .maximum = 1024},
              no_effect("check_data", Flag, "data is always checked"),
          },
      .metrics =
          {
              {"{from}_{to}_by_{method}_under_numa{node}_bw", "GB/s", Better::Higher, "host copies",
               "As in `cpu_to_gpu0_by_dma_under_numa0_bw`.", once},
              {"gpu{from}_write_by_{method}_bw", "GB/s", Better::Higher, "GPU-to-GPU copies",
               "The source drives, as in `gpu0_to_gpu1_write_by_sm_bw`. A fan has `gpu_all` for one end or "
               "both.",
               once},
              {"gpu{from}_read_by_{method}_bw", "GB/s", Better::Higher, "GPU-to-GPU copies",
               "The destination drives.", once},
              {"gpu{i}_gpu{i}_by_{method}_bw", "GB/s", Better::Higher, "GPU memory bandwidth",
               "Within one GPU, as in `gpu0_to_gpu0_by_sm_bw`: bytes read and written.", once},
          },
  };
}

}  // namespace sb
