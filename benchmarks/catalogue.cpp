#include "benchmarks/catalogue.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

std::string_view without_framework(std::string_view name) {
  constexpr std::string_view framework = "pytorch-";
  return name.substr(name.starts_with(framework) ? framework.size() : 0);
}

Descriptor variant_of(const Descriptor& family, const Variant& variant) {
  Descriptor benchmark = family;
  benchmark.name = variant.name;
  benchmark.family = family.name;
  benchmark.variants.clear();
  for (const auto& [name, fallback] : variant.defaults) {
    std::ranges::find(benchmark.parameters, name, &Parameter::name)->fallback = fallback;
  }
  return benchmark;
}

}  // namespace

std::span<const Descriptor> catalogue() {
  static const std::vector<Descriptor> benchmarks = [] {
    std::vector<Descriptor> all;
    for (const Descriptor& described : descriptors()) {
      if (described.variants.empty()) {
        all.push_back(described);
      }
      for (const Variant& variant : described.variants) {
        all.push_back(variant_of(described, variant));
      }
    }
    return all;
  }();
  return benchmarks;
}

const Descriptor* find_benchmark(std::string_view name) {
  const auto found = std::ranges::find_if(catalogue(), [&](const Descriptor& benchmark) {
    return without_framework(benchmark.name) == without_framework(name);
  });
  return found == catalogue().end() ? nullptr : &*found;
}

const Descriptor& benchmark_named(std::string_view name) {
  const Descriptor* benchmark = find_benchmark(name);
  if (benchmark == nullptr) {
    throw InputError(unknown_name("benchmark", name, config_names()));
  }
  return *benchmark;
}

std::string config_name(std::string_view name) {
  return std::string(without_framework(name));
}

std::vector<std::string> config_names() {
  std::vector<std::string> names;
  for (const Descriptor& benchmark : catalogue()) {
    names.push_back(config_name(benchmark.name));
  }
  return names;
}

}  // namespace sb
