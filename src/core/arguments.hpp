#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/descriptor.hpp"

namespace sb {

/// The parameters that a user set, each as its checked items.
using GivenArguments = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Splits what a user wrote for `parameter` into items, and checks them. Throws InputError.
std::vector<std::string> checked_items(const Parameter& parameter, std::span<const std::string> written);

/// Throws InputError if a required parameter is missing, or the parameters contradict one another.
void check_arguments(const Descriptor& benchmark, const GivenArguments& given);

/// Typed access to a benchmark's parameters, with the descriptor's defaults behind the given values.
class Arguments {
 public:
  Arguments(const Descriptor& benchmark, GivenArguments given);

  const Descriptor& benchmark() const { return *benchmark_; }
  bool given(std::string_view name) const;

  bool flag(std::string_view name) const;
  /// For integers and sizes.
  std::int64_t integer(std::string_view name) const;
  double real(std::string_view name) const;
  std::string text(std::string_view name) const;
  std::vector<std::int64_t> integers(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;

  /// Empty for a parameter that is neither given nor has a default.
  std::optional<std::int64_t> optional_integer(std::string_view name) const;

 private:
  const Parameter& parameter(std::string_view name) const;

  const Descriptor* benchmark_;
  GivenArguments given_;
};

}  // namespace sb
