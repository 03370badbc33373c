#include "benchmarks/network/verbs/rail.hpp"

#include "core/text.hpp"

namespace sb::network {
namespace {

void bind_near(const Context& context, const Adapter& adapter, const std::string& numa) {
  Binding binding = context.binding();
  if (!numa.empty()) {
    binding.cpu_nodes = parse_index_list(numa);
  } else if (binding.cpu_nodes.empty() && adapter.numa_node &&
             context.topology().has_cores(*adapter.numa_node)) {
    binding.cpu_nodes = {*adapter.numa_node};
  }
  context.topology().bind(binding);
}

}  // namespace

Rail::Rail(const Context& context, std::span<const Adapter> adapters, const std::string& choice,
           const std::string& numa) {
  try {
    const Adapter adapter = choose_adapter(adapters, choice);
    name_ = adapter.name;
    bind_near(context, adapter, numa);
    port_.emplace(adapter, context.arguments().optional_integer("gid_index"));
  } catch (const std::runtime_error&) {
    failure_ = std::current_exception();
  }
}

const Port& Rail::port() const {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  return *port_;
}

}  // namespace sb::network
