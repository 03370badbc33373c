#include "benchmarks/nccl/collective.hpp"
#include "benchmarks/parameters.hpp"
#include "core/arguments.hpp"
#include "core/error.hpp"

namespace sb {
namespace {

void check(const Arguments& arguments) {
  if (arguments.integer("minbytes") > arguments.integer("maxbytes")) {
    throw InputError("minbytes is larger than maxbytes");
  }
  if (arguments.flag("in_place") && operation_named(arguments.text("operation")) == Operation::AllToAll) {
    throw InputError("alltoall cannot be done in place: it would overwrite what it has yet to send");
  }
}

Descriptor describe_nccl(std::string name, std::string summary, std::string largest_size) {
  using enum ValueType;
  constexpr Reporting once = Reporting::Once;
  return {
      .name = std::move(name),
      .summary = std::move(summary),
      .scope = Scope::Group,
      .worker = WorkerKind::Gpu,
      .parameters =
          {
              {.name = "operation",
               .fallback = "allreduce",
               .help = "The collective.",
               .choices = operation_names()},
              positive("ngpus", 1, "GPUs in each process.", 1024),
              {.name = "minbytes", .type = Bytes, .fallback = "8", .help = "The first size.", .minimum = 1},
              {.name = "maxbytes",
               .type = Bytes,
               .fallback = std::move(largest_size),
               .help = "No size is larger.",
               .minimum = 1},
              {.name = "stepfactor",
               .type = Integer,
               .fallback = "2",
               .help = "From one size to the next.",
               .minimum = 2},
              warm_up_count("warmup_iters", "operations of each size"),
              timed_count("iters", "operations of each size"),
              {.name = "graph_iters",
               .type = Integer,
               .fallback = "0",
               .help = "Above 0, captures `iters` operations (20 if unset) in a CUDA graph; with `iters` "
                       "set, replays it this often.",
               .minimum = 0},
              flag("in_place", "Send from and receive into the same buffer."),
              {.name = "data_type",
               .fallback = "float",
               .help = "Of the elements.",
               .choices = data_type_names()},
              no_effect("check", Word, "data is always checked"),
          },
      .metrics =
          {
              {"{op}_{size}_time", "us", Better::Lower, "NCCL collectives",
               "One operation, as the mean over the ranks. Under a pattern, the size is "
               "`{round}_{group}:{size}`.",
               once},
              {"{op}_{size}_algbw", "GB/s", Better::Higher, "NCCL collectives", "Size over time.", once},
              {"{op}_{size}_busbw", "GB/s", Better::Higher, "NCCL collectives",
               "For n ranks, algbw times 2(n − 1)/n in allreduce, 1 in broadcast and reduce, else (n − 1)/n.",
               once},
          },
      .check = check,
  };
}

}  // namespace

Descriptor describe_nccl_bw() {
  return describe_nccl("nccl-bw",
                       "Bandwidth of an NCCL collective over a range of sizes, with all data checked.", "8G");
}

Descriptor describe_nccl_lat() {
  return describe_nccl("nccl-lat", "The same as nccl-bw, over small sizes.", "16M");
}

}  // namespace sb
