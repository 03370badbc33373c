#include "core/records.hpp"

namespace sb {
namespace {

Problem problem_of(const Lost& lost, bool was_reached) {
  if (!was_reached) {
    return {Severity::Unverified, "was never reached: " + lost.reason,
            "Check that ssh works without a prompt, and that sb and Open MPI are installed there at the same "
            "paths."};
  }
  return {lost.host_to_blame ? Severity::Fault : Severity::Unverified,
          "was lost during the run: " + lost.reason,
          lost.host_to_blame ? "Check its power, its network and its kernel log." : "Run it again."};
}

}  // namespace

void add_to_record(NodeRecord& node, const Message& message) {
  if (const auto* hello = std::get_if<Hello>(&message)) {
    node.hardware = hello->hardware;
  } else if (const auto* lost = std::get_if<Lost>(&message)) {
    node.problems.push_back(problem_of(*lost, node.hardware.has_value()));
  } else if (const auto* result = std::get_if<Result>(&message)) {
    for (Reading& reading : node.results.emplace_back(*result).readings) {
      reading.evidence.reset();
    }
  }
}

}  // namespace sb
