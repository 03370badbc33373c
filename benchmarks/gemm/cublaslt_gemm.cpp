#include "benchmarks/gemm/formats.hpp"
#include "benchmarks/gemm/shapes.hpp"
#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_cublaslt_gemm() {
  Parameter profiling_metrics = no_effect("profiling_metrics", ValueType::Word, "see enable_ncu_profiling");
  profiling_metrics.is_list = true;
  return {
      .name = "cublaslt-gemm",
      .summary = "Sustained matrix products on cuBLASLt, with every element of the output checked.",
      .scope = Scope::Gpu,
      .worker = WorkerKind::Gpu,
      .parameters =
          {
              {.name = "shapes",
               .fallback = "2048,2048,2048 4096,4096,4096 8192,8192,8192",
               .help = "Each is m,n,k. A dimension may be a range: 16:2048 doubles, 16:2048:x4 multiplies, "
                       "16:2048:+16 adds.",
               .is_list = true,
               .check = [](std::string_view item) { expand_shapes(item); }},
              {.name = "batch",
               .fallback = "0",
               .help = "Products in one call, or a range; 0 means no batch.",
               .check = [](std::string_view item) { expand_range(item); }},
              {.name = "in_types",
               .fallback = "fp8e4m3",
               .help = "Input formats. fp32 is computed as TF32.",
               .is_list = true,
               .choices = names_of(input_types())},
              warm_up_count("num_warmup", "products"),
              timed_count("num_steps", "products"),
              flag("enable_autotune", "Time cuBLASLt's 8 best guesses, and take the fastest."),
              warm_up_count("num_warmup_autotune", "products of each guess"),
              timed_count("num_steps_autotune", "products of each guess"),
              flag("enable_ncu_profiling",
                   "Not done, and the result says so: put ncu in a mode's prefix instead."),
              profiling_metrics,
          },
      .metrics = {{"{type}_{batch}_{m}_{n}_{k}_flops", "TFLOPS", Better::Higher, "matrix products",
                   "m·n·(2k − 1) operations a product."}},
  };
}

}  // namespace sb
