#include "benchmarks/gemm/formats.hpp"

#include <algorithm>
#include <array>

namespace sb {
namespace {

using enum Element;

/// Dense multiply-adds an SM does in a cycle. The tensor cores' rate doubles as the input's width halves.
struct Architecture {
  int capability;
  int fp64;
  int fp64_tensor;
  int fp32;
  int fp16;
  int fp16_tensor;
};

constexpr std::array architectures = {
    Architecture{80, 32, 64, 64, 256, 1024},   Architecture{86, 2, 2, 128, 128, 512},
    Architecture{89, 2, 2, 128, 128, 512},     Architecture{90, 64, 128, 128, 256, 2048},
    Architecture{100, 64, 64, 128, 256, 4096},
};

}  // namespace

std::span<const GemmFormat> input_types() {
  static constexpr std::array formats = {
      GemmFormat{"fp64", F64, F64, F64, Accumulation::F64},
      GemmFormat{"fp32", F32, F32, F32, Accumulation::Tf32},
      GemmFormat{"fp16", F16, F16, F16},
      GemmFormat{"bf16", Bf16, Bf16, Bf16},
      GemmFormat{"fp8e4m3", E4m3, E4m3, F16},
      GemmFormat{"fp8e5m2", E5m2, E4m3, F16},
      GemmFormat{"fp4e2m1", E2m1, E2m1, F16},
      // An int8 output would saturate, and hide most errors.
      GemmFormat{"int8", I8, I8, I32, Accumulation::I32},
  };
  return formats;
}

std::span<const GemmFormat> precisions() {
  static constexpr std::array formats = {
      GemmFormat{"fp64", F64, F64, F64, Accumulation::F64, Units::CudaCores},
      GemmFormat{"fp32", F32, F32, F32, Accumulation::F32, Units::CudaCores},
      GemmFormat{"fp16", F16, F16, F16, Accumulation::F16, Units::CudaCores},
      GemmFormat{"fp64_tc", F64, F64, F64, Accumulation::F64, Units::TensorCores},
      GemmFormat{"tf32_tc", F32, F32, F32, Accumulation::Tf32, Units::TensorCores},
      GemmFormat{"bf16_tc", Bf16, Bf16, Bf16, Accumulation::F32, Units::TensorCores},
      GemmFormat{"fp16_tc", F16, F16, F16, Accumulation::F16, Units::TensorCores},
      GemmFormat{"int8_tc", I8, I8, I32, Accumulation::I32, Units::TensorCores},
  };
  return formats;
}

std::vector<std::string> names_of(std::span<const GemmFormat> formats) {
  std::vector<std::string> names(formats.size());
  std::ranges::transform(formats, names.begin(), &GemmFormat::name);
  return names;
}

const GemmFormat* find_format(std::span<const GemmFormat> formats, std::string_view name) {
  const auto found = std::ranges::find(formats, name, &GemmFormat::name);
  return found == formats.end() ? nullptr : &*found;
}

std::optional<double> operations_per_cycle(const GemmFormat& format, int capability) {
  const auto* const found = std::ranges::find(architectures, capability, &Architecture::capability);
  if (found == architectures.end()) {
    return std::nullopt;
  }
  const bool plain = format.units == Units::CudaCores;
  if (format.a == F64) {
    return 2.0 * (plain ? found->fp64 : found->fp64_tensor);
  }
  if (format.a == F32 && format.accumulation == Accumulation::F32) {
    return 2.0 * found->fp32;
  }
  return 2.0 * (plain ? found->fp16 : found->fp16_tensor * 16.0 / bits_of(format.a));
}

}  // namespace sb
