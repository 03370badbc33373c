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

}  // namespace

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
