#include <array>

#include "benchmarks/catalogue.hpp"
#include "core/regex.hpp"

namespace sb {
namespace {

struct Absence {
  const char* names;
  const char* reason;
};

constexpr std::array absences = {
    Absence{"rccl-bw|hipblaslt-gemm|megatron-deepseek-v2(-lite)?|(onnxruntime-)?ort-models",
            "sb has no ROCm benchmarks"},
    Absence{"directx-gpu-(core-flops|copy-bw|mem-bw|encoding-latency)", "sb has no DirectX benchmarks"},
    Absence{"ort-inference|tensorrt-inference|megatron-gpt|fambench",
            "it needs a framework that sb does not run"},
    Absence{"gpu-sm-copy-bw", "SuperBench replaced it with gpu-copy-bw"},
    Absence{
        "(pytorch-)?(mixtral-8x(7|22)b|alexnet|googlenet|inception_v3|mnasnet(0_5|0_75|1_0|1_3)|mobilenet_v2|"
        "resnext(50_32x4d|101_32x8d)|shufflenet_v2_x(0_5|1_0|1_5|2_0)|squeezenet1_[01])",
        "sb does not have this model"},
};

}  // namespace

std::optional<std::string> why_unavailable(std::string_view name) {
  for (const auto& [names, reason] : absences) {
    if (Regex(std::string("^(") + names + ")$").search(name)) {
      return reason;
    }
  }
  return std::nullopt;
}

}  // namespace sb
