#pragma once

#include <cstddef>

namespace sb {

/// The number formats that GPU benchmarks compute in.
enum class Element { F64, F32, F16, Bf16, E4m3, E5m2, E2m1, I8, I32, I64 };

constexpr std::size_t bits_of(Element element) {
  switch (element) {
    case Element::F64:
    case Element::I64:
      return 64;
    case Element::F32:
    case Element::I32:
      return 32;
    case Element::F16:
    case Element::Bf16:
      return 16;
    case Element::E2m1:
      return 4;
    default:
      return 8;
  }
}

constexpr std::size_t bytes_of(Element element, std::size_t count = 1) {
  return (count * bits_of(element) + 7) / 8;
}

}  // namespace sb
