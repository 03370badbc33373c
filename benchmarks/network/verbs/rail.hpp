#pragma once

#include <exception>
#include <optional>
#include <span>
#include <string>

#include "benchmarks/network/verbs/port.hpp"
#include "worker/context.hpp"

namespace sb::network {

/// The adapter that a rank was told to use. What keeps it from opening is thrown only by `port`, so that
/// the rank still meets the others, and they are measured.
class Rail {
 public:
  /// Binds this process to the NUMA node `numa`; if that is empty and nothing else binds it, to the
  /// adapter's.
  Rail(const Context& context, std::span<const Adapter> adapters, const std::string& choice,
       const std::string& numa);

  /// Empty if there is no such adapter.
  const std::string& name() const { return name_; }
  const Port& port() const;

 private:
  std::string name_;
  std::optional<Port> port_;
  std::exception_ptr failure_;
};

}  // namespace sb::network
