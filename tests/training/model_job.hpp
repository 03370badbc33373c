#pragma once

#include <map>
#include <string>

#include "benchmarks/catalogue.hpp"
#include "benchmarks/training/models.hpp"
#include "tests/support/recording_uplink.hpp"

namespace sb::test {

using Given = std::map<std::string, std::string>;

inline GivenArguments checked(const Given& given) {
  GivenArguments arguments;
  for (const auto& [name, value] : given) {
    arguments[name] = {value};
  }
  return arguments;
}

inline training::Network network_named(const std::string& model, const Given& given = {}) {
  return training::network_of(Arguments(benchmark_named(model), checked(given)));
}

/// What a worker would be given for a model.
class ModelJob {
 public:
  ModelJob(const std::string& model, const Given& given, Uplink& uplink, const Position& position = {})
      : context_({.task = {.step = {.arguments = checked(given)}, .position = position}},
                 benchmark_named(model), uplink, workplace_) {}

  Context& context() { return context_; }

 private:
  Workplace workplace_;
  Context context_;
};

}  // namespace sb::test
