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
        "(pytorch-)?(bert-(base|large)|gpt2-(small|medium|large|xl)|llama2-(7|13|70)b|mixtral-8x(7|22)b|lstm|"
        "alexnet|densenet(121|161|169|201)|googlenet|inception_v3|mnasnet(0_5|0_75|1_0|1_3)|mobilenet_v2|"
        "resnet(18|34|50|101|152)|resnext(50_32x4d|101_32x8d)|wide_resnet(50|101)_2|"
        "shufflenet_v2_x(0_5|1_0|1_5|2_0)|squeezenet1_[01]|vgg(11|13|16|19)(_bn)?)",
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
