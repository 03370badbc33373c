#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/nccl/collective_kernels.hpp"
#include "benchmarks/nccl/communicator.hpp"
#include "benchmarks/rank.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace {

using Member = Communicator::Member;

class Sweep {
 public:
  Sweep(Context& context, Communicator& communicator, std::size_t largest)
      : context_(context), communicator_(communicator), in_place_(context.arguments().flag("in_place")) {
    for (const Member& member : communicator_.members()) {
      member.device.activate();
      buffers_[member.rank] = {gpu::Buffer(in_place_ ? 0 : largest), gpu::Buffer(largest)};
    }
  }

  void run(const Collective& collective) {
    // Shows the coordinator who is still here, should this size hang.
    context_.gather({});
    collective_ = collective;
    prepare();
    Measurement measurement = measure();
    if (in_place_) {
      // The timed operations summed their own outputs again and again.
      prepare();
      enqueue();
    }
    communicator_.synchronize();
    const bool all_right = communicator_.all_agree(is_right());
    if (all_right && context_.position().group_rank == 0) {
      report(measurement);
    }
  }

 private:
  struct Buffers {
    gpu::Buffer sent;
    gpu::Buffer received;
  };

  /// In place, a rank's own piece has its place within the whole.
  std::size_t piece_offset(const Member& member, Operation operation) const {
    return in_place_ && collective_.operation == operation
               ? bytes_of(collective_.element, member.rank * collective_.count)
               : 0;
  }

  std::byte* sent(const Member& member) const {
    const Buffers& buffers = buffers_.at(member.rank);
    return (in_place_ ? buffers.received : buffers.sent).data() + piece_offset(member, Operation::AllGather);
  }

  std::byte* received(const Member& member) const {
    return buffers_.at(member.rank).received.data() + piece_offset(member, Operation::ReduceScatter);
  }

  void prepare() const {
    for (const Member& member : communicator_.members()) {
      member.device.activate();
      gpu::poison(buffers_.at(member.rank).received.data(), collective_.bytes(), member.device.stream());
      fill_sent(collective_, member.rank, sent(member), member.device.stream());
    }
  }

  void enqueue() const {
    communicator_.for_all([&](const Member& member) {
      Communicator::enqueue(member, collective_, sent(member), received(member), member.device.stream());
    });
  }

  Measurement measure() {
    const Arguments& arguments = context_.arguments();
    const Workload workload{.bytes = static_cast<double>(collective_.bytes())};
    Sampling sampling = context_.sampling(gpu::brief_sampling(), "warmup_iters", "iters");
    if (arguments.integer("graph_iters") == 0) {
      return gpu::measure_as_timed(communicator_.device(), workload, sampling,
                                   communicator_.timed([&] { enqueue(); }));
    }

    // NCCL connects its peers on first use, which cannot be captured.
    for (std::int64_t i = 0; i < std::max<std::int64_t>(1, sampling.warm_up_count.value_or(1)); ++i) {
      enqueue();
    }
    const std::int64_t per_graph = sampling.count.value_or(20);
    const std::vector<gpu::Graph> graphs = capture(per_graph);
    if (sampling.count) {
      sampling.count = arguments.integer("graph_iters");
    }
    sampling.warm_up_count = 1;
    Measurement measurement =
        gpu::measure_as_timed(communicator_.device(), workload, sampling, communicator_.timed([&] {
          for (std::size_t i = 0; i < graphs.size(); ++i) {
            gpu::launch(graphs[i], communicator_.members()[i].device.stream());
          }
        }));
    split_iterations(measurement.estimate, per_graph);
    return measurement;
  }

  /// A graph for each GPU, from one pass in which all their streams are being captured.
  std::vector<gpu::Graph> capture(std::int64_t operations, std::size_t first_member = 0) const {
    std::vector<gpu::Graph> graphs;
    if (first_member == communicator_.members().size()) {
      for (std::int64_t i = 0; i < operations; ++i) {
        enqueue();
      }
      return graphs;
    }
    const gpu::Device& device = communicator_.members()[first_member].device;
    device.activate();
    gpu::Graph own = gpu::capture_graph(device.stream(), [&] {
      graphs = capture(operations, first_member + 1);
      device.activate();
    });
    graphs.insert(graphs.begin(), std::move(own));
    return graphs;
  }

  bool is_right() const {
    const std::string what = fmt::format("{} of {} bytes, as received here",
                                         context_.arguments().text("operation"), collective_.bytes());
    bool right = true;
    for (const Member& member : communicator_.members()) {
      const std::size_t bytes = bytes_of(collective_.element, collective_.receive_count(member.rank));
      right &= member.device.verify(what, received(member), bytes, [&](gpu::Mismatches* tally) {
        check_received(collective_, member.rank, received(member), tally, member.device.stream());
      });
    }
    return right;
  }

  void report(const Measurement& measurement) {
    const std::string name = fmt::format("{}_{}{}", context_.arguments().text("operation"),
                                         pattern_place(context_), collective_.bytes());
    context_.report_time(name + "_time", measurement, 1e6);
    context_.report_rate(name + "_algbw", measurement, collective_.bytes() / 1e9);
    context_.report_rate(name + "_busbw", measurement, collective_.bytes() / 1e9 * collective_.bus_factor());
  }

  Context& context_;
  Communicator& communicator_;
  bool in_place_;
  std::map<int, Buffers> buffers_;
  Collective collective_;
};

/// The planned collectives, less those for which any rank lacks the memory.
std::vector<Collective> collectives_that_fit(Context& context, Communicator& communicator) {
  const Arguments& arguments = context.arguments();
  constexpr double kept_for_nccl = 0x1p30;
  double room = std::numeric_limits<double>::max();
  for (const Member& member : communicator.members()) {
    member.device.activate();
    room = std::min(room, (gpu::memory_use().free - kept_for_nccl) / (arguments.flag("in_place") ? 1 : 2));
  }
  std::vector<Collective> collectives;
  for (const std::size_t bytes : size_sweep(arguments.integer("minbytes"), arguments.integer("maxbytes"),
                                            arguments.integer("stepfactor"))) {
    if (bytes > (64 << 20) && !communicator.all_agree(bytes <= room)) {
      context.unsupported(
          fmt::format("skipped sizes from {} bytes on: a GPU of the group lacks the memory", bytes),
          arguments.given("maxbytes"));
      break;
    }
    const auto collective =
        Collective::of_size(operation_named(arguments.text("operation")),
                            element_named(arguments.text("data_type")), communicator.size(), bytes);
    if (collective.count > 0 && (collectives.empty() || collective.count > collectives.back().count)) {
      collectives.push_back(collective);
    }
  }
  return collectives;
}

}  // namespace

void run_nccl_bw(Context& context) {
  Communicator communicator(context, static_cast<int>(context.arguments().integer("ngpus")));
  const std::vector<Collective> collectives = collectives_that_fit(context, communicator);
  if (collectives.empty()) {
    context.unsupported("has no size that gives each rank some data and fits in memory", true);
    return;
  }
  if (communicator.size() == 1) {
    context.report_problem({.text = "ran as a single rank, so its data crossed no link"});
  }
  Sweep sweep(context, communicator, collectives.back().bytes());
  for (const Collective& collective : collectives) {
    sweep.run(collective);
  }
}

void run_nccl_lat(Context& context) {
  run_nccl_bw(context);
}

}  // namespace sb
