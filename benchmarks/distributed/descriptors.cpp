// SuperBench runs these through PyTorch, which is why its results and ours know them as pytorch-*.

#include "benchmarks/parameters.hpp"

namespace sb {
namespace {

Descriptor describe_distributed(const std::string& name, std::string summary,
                                std::vector<Parameter> parameters, std::vector<Metric> metrics) {
  parameters.insert(
      parameters.end(),
      {warm_up_count("num_warmup", "steps"),
       timed_count("num_steps", "steps"),
       {.name = "distributed_impl", .fallback = "ddp", .help = "No effect.", .choices = {"ddp"}},
       {.name = "distributed_backend", .fallback = "nccl", .help = "No effect.", .choices = {"nccl"}}});
  return {.name = "pytorch-" + name,
          .summary = std::move(summary),
          .scope = Scope::Group,
          .worker = WorkerKind::Gpu,
          .parameters = std::move(parameters),
          .metrics = std::move(metrics)};
}

Descriptor describe_product(const std::string& name, std::string summary, std::string modes,
                            std::string subject) {
  return describe_distributed(name, std::move(summary),
                              {positive("n", 12288, "Rows of the output."),
                               positive("k", 12288, "Length of each sum."),
                               positive("m", 16000, "Columns of the output."),
                               {.name = "mode",
                                .fallback = std::move(modes),
                                .help = "How the product is shared among the ranks.",
                                .is_list = true,
                                .choices = {"nosharding", "allreduce", "allgather"}}},
                              {{"{mode}_time", "ms", Better::Lower, std::move(subject),
                                "One step, on the host's slowest rank.", Reporting::Maximum}});
}

}  // namespace

Descriptor describe_matmul() {
  Descriptor benchmark =
      describe_product("matmul", "One large TF32 product, checked.", "nosharding", "matrix products");
  benchmark.scope = Scope::Gpu;
  return benchmark;
}

Descriptor describe_sharding_matmul() {
  return describe_product("sharding-matmul",
                          "A TF32 product shared among the ranks, with NCCL joining the parts; checked.",
                          "allreduce allgather", "sharded products");
}

Descriptor describe_overlap() {
  return describe_distributed("computation-communication-overlap",
                              "Kernels that run beside all-reduces, with both checked.",
                              {positive("m", 640, "Rows of each kernel's input."),
                               positive("k", 1024, "Its columns."),
                               positive("n", 1880, "Columns of a product."),
                               positive("p", 5000, "Rows of what is all-reduced."),
                               positive("q", 1400, "Its columns."),
                               positive("ratio", 30, "Kernels to each all-reduce."),
                               {.name = "kernel",
                                .fallback = "mul matmul",
                                .help = "Squaring each element, or a TF32 product.",
                                .is_list = true,
                                .choices = {"mul", "matmul"}}},
                              {{"{kernel}_time", "ms", Better::Lower, "overlapped work",
                                "A step of 100 all-reduces with their kernels, until the GPU has done it."}});
}

Descriptor describe_dist_inference() {
  using enum ValueType;
  return describe_distributed(
      "dist-inference",
      "The latency of tensor-parallel inference: small products and a collective in each layer, all checked.",
      {positive("batch_size", 64, "Samples in a step."),
       positive("input_size", 1024, "Width of a layer's input."),
       positive("hidden_size", 1024, "Its inner width."),
       positive("num_layers", 1, "Layers in a step."),
       {.name = "precision",
        .help = "Unset means float16, or float32 with use_pytorch.",
        .choices = {"float16", "bfloat16", "float32", "float64"}},
       flag("use_cuda_graph", "Replay each step as a CUDA graph."),
       flag("use_pytorch", "A layer is the three kernels below, not two products and an all-reduce."),
       {.name = "computation_kernel",
        .fallback = "matmul",
        .help = "addmm is timed as matmul.",
        .choices = {"matmul", "addmm", "mul"}},
       {.name = "communication_kernel",
        .fallback = "allreduce",
        .help = "The collective.",
        .choices = {"allreduce", "allgather", "alltoall"}},
       {.name = "activation_kernel",
        .fallback = "relu",
        .help = "The activation.",
        .choices = {"relu", "sigmoid", "tanh"}},
       no_effect("alpha", Real, "products are not scaled"),
       no_effect("beta", Real, "products are not added to their outputs"),
       no_effect("tune_gemm", Flag, "it is for ROCm")},
      {{"step_times", "ms", Better::Lower, "distributed inference", "A step and the wait for it.",
        Reporting::Maximum},
       {"step_times_{percentile}", "ms", Better::Lower, "distributed inference",
        "At 50, 90, 95, 99 and 99.9 percent.", Reporting::Maximum}});
}

}  // namespace sb
