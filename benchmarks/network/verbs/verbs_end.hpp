#pragma once

#include <memory>
#include <string_view>

#include "benchmarks/network/traffic/end.hpp"
#include "benchmarks/network/verbs/memory.hpp"
#include "benchmarks/network/verbs/port.hpp"
#include "worker/context.hpp"

namespace sb::network {

enum class Verb { Write, Read, Send };

/// What both ends of a transfer agree on.
struct VerbsTest {
  Verb verb = Verb::Write;
  /// One message at a time, and not a full queue.
  bool latency = false;
  std::uint32_t message_bytes = 0;
  /// At either end.
  bool uses_gpu = false;

  /// The server answers each message, so an iteration is two of them.
  bool ping_pong() const { return latency && verb != Verb::Read; }
};

/// From a name that holds one, such as ib_read_bw.
Verb verb_in(std::string_view name);

/// The powers of two from 2 to 8M.
std::vector<std::int64_t> all_message_sizes();

/// How verbs figures are sampled, with the user's wishes on top.
Sampling verbs_sampling(const Context& context);

/// Its memory is on `gpu`, or on the host if that is null. The arguments outlive the end.
std::unique_ptr<End> make_verbs_end(Context& context, const Port& port, const CudaDevice* gpu,
                                    const VerbsTest& test, Role role);

}  // namespace sb::network
