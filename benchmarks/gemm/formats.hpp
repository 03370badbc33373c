#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/element.hpp"

namespace sb {

/// What products are summed in.
enum class Accumulation { F64, F32, Tf32, F16, I32 };

enum class Units { Fastest, TensorCores, CudaCores };

/// The number formats of a product, and the units that compute it.
struct GemmFormat {
  const char* name = "";
  Element a = Element::F32;
  Element b = Element::F32;
  Element output = Element::F32;
  Accumulation accumulation = Accumulation::F32;
  Units units = Units::Fastest;
};

/// The `in_types` of cublaslt-gemm.
std::span<const GemmFormat> input_types();
/// The `precision` values of gemm-flops, but for int4_tc, which cuBLASLt does not have.
std::span<const GemmFormat> precisions();

std::vector<std::string> names_of(std::span<const GemmFormat> formats);
/// Null if there is none.
const GemmFormat* find_format(std::span<const GemmFormat> formats, std::string_view name);

/// Operations an SM can do in a cycle, by NVIDIA's architecture papers. Unset for a capability not known
/// here.
std::optional<double> operations_per_cycle(const GemmFormat& format, int capability);

}  // namespace sb
