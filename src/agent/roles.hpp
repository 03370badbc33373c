#pragma once

#include "agent/mailbox.hpp"

namespace sb {

/// Rank 0 runs beside sb and relays; the plan's host `n` is rank `n + 1`.
inline constexpr int relay_rank = 0;

/// Passes frames between sb, on standard input and output, and the hosts, until sb closes its end.
void run_relay(Mailbox& mailbox);

/// Supervises this host's workers until told to shut down, or until sb falls silent.
void run_host_agent(Mailbox& mailbox);

}  // namespace sb
