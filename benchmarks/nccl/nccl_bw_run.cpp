#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/nccl/collective_kernels.hpp"
#include "benchmarks/nccl/communicator.hpp"
#include "benchmarks/rank.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace {

using Member = Communicator::Member;

using Batch = std::vector<Placed>;

class Sweep {
 public:
  Sweep(Context& context, Communicator& communicator, std::size_t bytes)
      : context_(context), communicator_(communicator), in_place_(context.arguments().flag("in_place")) {
    for (const Member& member : communicator_.members()) {
      member.device.activate();
      buffers_[member.rank] = {gpu::Buffer(in_place_ ? 0 : bytes), gpu::Buffer(bytes)};
    }
  }

  void run(const Batch& batch) {
    // Shows the coordinator who is still here, should this batch hang.
    context_.gather({});
    std::ranges::for_each(batch, std::bind_front(&Sweep::prepare, this));
    const std::vector<Measurement> measurements = measure(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (in_place_) {
        // The timed operations summed their own outputs again and again.
        prepare(batch[i]);
        enqueue(batch[i]);
      }
      communicator_.synchronize();
      if (communicator_.all_agree(is_right(batch[i])) && context_.position().group_rank == 0) {
        report(batch[i].collective, measurements[i]);
      }
    }
  }

 private:
  struct Buffers {
    gpu::Buffer sent;
    gpu::Buffer received;
  };

  /// In place, a rank's own piece of `pieced` has its place within the whole.
  std::size_t offset_of(const Placed& placed, const Member& member, Operation pieced) const {
    const Collective& collective = placed.collective;
    const bool is_piece = in_place_ && collective.operation == pieced;
    return placed.offset + (is_piece ? bytes_of(collective.element, member.rank * collective.count) : 0);
  }

  std::byte* sent(const Placed& placed, const Member& member) const {
    const Buffers& buffers = buffers_.at(member.rank);
    return (in_place_ ? buffers.received : buffers.sent).data() +
           offset_of(placed, member, Operation::AllGather);
  }

  std::byte* received(const Placed& placed, const Member& member) const {
    return buffers_.at(member.rank).received.data() + offset_of(placed, member, Operation::ReduceScatter);
  }

  void prepare(const Placed& placed) const {
    for (const Member& member : communicator_.members()) {
      member.device.activate();
      gpu::poison(buffers_.at(member.rank).received.data() + placed.offset, placed.collective.bytes(),
                  member.device.stream());
      fill_sent(placed.collective, member.rank, sent(placed, member), member.device.stream());
    }
  }

  void enqueue(const Placed& placed, std::int64_t times = 1) const {
    for (std::int64_t i = 0; i < times; ++i) {
      communicator_.for_all([&](const Member& member) {
        Communicator::enqueue(member, placed.collective, sent(placed, member), received(placed, member),
                              member.device.stream());
      });
    }
  }

  std::vector<Measurement> measure(const Batch& batch) {
    // In turns each size spans the time of all, so they share one cap. What each saves on warming up is room
    // for a ramp.
    Sampling defaults = gpu::brief_sampling();
    defaults.time_cap =
        std::max(defaults.minimum_time + defaults.warm_up_time, defaults.time_cap / batch.size());
    defaults.warm_up_time /= batch.size();
    const Sampling sampling = context_.sampling(defaults, "warmup_iters", "iters");
    return context_.arguments().integer("graph_iters") > 0
               ? measure_graphs(batch, sampling)
               : measure_each(batch, sampling, [&](std::size_t i) { enqueue(batch[i]); });
  }

  std::vector<Measurement> measure_each(const Batch& batch, const Sampling& sampling,
                                        const std::function<void(std::size_t)>& enqueue_size) {
    std::vector<Turn> turns;
    turns.reserve(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      turns.push_back({{.bytes = static_cast<double>(batch[i].collective.bytes())},
                       communicator_.timed([&, i] { enqueue_size(i); })});
    }
    return gpu::measure_in_turns(communicator_.device(), turns, sampling);
  }

  std::vector<Measurement> measure_graphs(const Batch& batch, Sampling sampling) {
    const std::int64_t per_graph = sampling.count.value_or(20);
    std::vector<std::vector<gpu::Graph>> graphs;
    for (const Placed& placed : batch) {
      // NCCL connects its peers on first use, which cannot be captured.
      enqueue(placed, std::max<std::int64_t>(1, sampling.warm_up_count.value_or(1)));
      graphs.push_back(capture(placed, per_graph));
    }
    if (sampling.count) {
      sampling.count = context_.arguments().integer("graph_iters");
    }
    sampling.warm_up_count = 1;
    std::vector<Measurement> measurements = measure_each(batch, sampling, [&](std::size_t i) {
      for (std::size_t member = 0; member < graphs[i].size(); ++member) {
        gpu::launch(graphs[i][member], communicator_.members()[member].device.stream());
      }
    });
    for (Measurement& measurement : measurements) {
      split_iterations(measurement.estimate, per_graph);
    }
    return measurements;
  }

  /// A graph for each GPU, from one pass in which all their streams are being captured.
  std::vector<gpu::Graph> capture(const Placed& placed, std::int64_t operations,
                                  std::size_t first_member = 0) const {
    std::vector<gpu::Graph> graphs;
    if (first_member == communicator_.members().size()) {
      enqueue(placed, operations);
      return graphs;
    }
    const gpu::Device& device = communicator_.members()[first_member].device;
    device.activate();
    gpu::Graph own = gpu::capture_graph(device.stream(), [&] {
      graphs = capture(placed, operations, first_member + 1);
      device.activate();
    });
    graphs.insert(graphs.begin(), std::move(own));
    return graphs;
  }

  bool is_right(const Placed& placed) const {
    const Collective& collective = placed.collective;
    const std::string what = fmt::format("{} of {} bytes, as received here",
                                         context_.arguments().text("operation"), collective.bytes());
    bool right = true;
    for (const Member& member : communicator_.members()) {
      const std::size_t bytes = bytes_of(collective.element, collective.receive_count(member.rank));
      right &= member.device.verify(what, received(placed, member), bytes, [&](gpu::Mismatches* tally) {
        check_received(collective, member.rank, received(placed, member), tally, member.device.stream());
      });
    }
    return right;
  }

  void report(const Collective& collective, const Measurement& measurement) {
    const std::string name = fmt::format("{}_{}{}", context_.arguments().text("operation"),
                                         pattern_place(context_), collective.bytes());
    context_.report_time(name + "_time", measurement, 1e6);
    context_.report_rate(name + "_algbw", measurement, collective.bytes() / 1e9);
    context_.report_rate(name + "_busbw", measurement, collective.bytes() / 1e9 * collective.bus_factor());
  }

  Context& context_;
  Communicator& communicator_;
  bool in_place_;
  std::map<int, Buffers> buffers_;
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
  const std::vector<Batch> batches = batches_of(collectives);
  Sweep sweep(context, communicator, std::max(batches.front().back().end(), batches.back().back().end()));
  for (const Batch& batch : batches) {
    sweep.run(batch);
  }
}

void run_nccl_lat(Context& context) {
  run_nccl_bw(context);
}

}  // namespace sb
