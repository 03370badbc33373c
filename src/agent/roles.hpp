#pragma once

#include <sys/types.h>

#include <string>

#include "agent/mailbox.hpp"

namespace sb {

/// Rank 0 runs beside sb and relays; host `n` of this mpirun is rank `n + 1`.
inline constexpr int relay_rank = 0;

/// Passes packets between sb, on standard input and output, and the hosts, until sb closes its end.
/// If the process `sb` dies, the hosts are told to end.
void run_relay(Mailbox& mailbox, pid_t sb);

/// Passes packets between the relay and the supervisor at `socket_name`, which it starts if there is none.
/// The supervisor outlives the agent, and ends when it has not heard from sb for `lease`.
void run_host_agent(Mailbox& mailbox, const std::string& socket_name, Seconds lease);

}  // namespace sb
