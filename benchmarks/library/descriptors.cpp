#include "benchmarks/library/blas_case.hpp"
#include "benchmarks/library/convolution_case.hpp"
#include "benchmarks/parameters.hpp"

namespace sb {
namespace {

Descriptor describe_library(std::string name, std::string summary, const char* warm_up_unit,
                            void (*check_case)(std::string_view)) {
  return {
      .name = std::move(name),
      .summary = std::move(summary),
      .scope = Scope::Gpu,
      .worker = WorkerKind::Gpu,
      .parameters = {{.name = "config_json_str",
                      .type = ValueType::Line,
                      .help = "Each item is one case, as JSON; unset means SuperBench's cases.",
                      .is_list = true,
                      .check = check_case},
                     warm_up_count("num_warmup", warm_up_unit),
                     {.name = "num_steps",
                      .type = ValueType::Integer,
                      .help = "Timed steps; unset samples until sure.",
                      .minimum = 0},
                     {.name = "num_in_step",
                      .type = ValueType::Integer,
                      .fallback = "1000",
                      .help = "Calls in a step; 0 means 100.",
                      .minimum = 0},
                     {.name = "random_seed",
                      .type = ValueType::Integer,
                      .fallback = "33931",
                      .help = "Of the inputs.",
                      .minimum = 0}},
      .metrics = {{"{case}_time", "us", Better::Lower, "library kernels", "One call."}},
  };
}

}  // namespace

Descriptor describe_cublas_function() {
  Descriptor benchmark = describe_library(
      "cublas-function", "Single cuBLAS calls in the shapes of real models, with every output checked.",
      "calls", [](std::string_view text) { parse_blas_case(text); });
  benchmark.parameters.push_back(
      flag("correctness", "Also report the check, which is always made, as metrics."));
  benchmark.parameters.push_back(no_effect("eps", ValueType::Real, "the check is exact"));
  benchmark.parameters.push_back(no_effect("random_data", ValueType::Flag, "inputs are always random"));
  benchmark.metrics.push_back(
      {"{case}_correctness", "", Better::Higher, "library kernels", "1 if the output was right."});
  benchmark.metrics.push_back(
      {"{case}_error_rate", "", Better::Lower, "library kernels", "The share of wrong elements."});
  return benchmark;
}

Descriptor describe_cudnn_function() {
  Descriptor benchmark = describe_library(
      "cudnn-function", "Single cuDNN convolutions, forward and backward, with every output checked.",
      "steps", [](std::string_view text) { parse_convolution_case(text); });
  benchmark.parameters.push_back(flag(
      "enable_auto_algo", "Let cuDNN find the fastest algorithm, as it does for a case without `algo`."));
  return benchmark;
}

}  // namespace sb
