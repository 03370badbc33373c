#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "agent/roles.hpp"
#include "core/frames.hpp"
#include "core/messages.hpp"
#include "os/channel.hpp"
#include "os/environment.hpp"
#include "os/install_tree.hpp"
#include "os/local_socket.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"

namespace sb {
namespace {

os::FileDescriptor reach_supervisor(const std::string& socket_name, Seconds lease) {
  if (const auto listener = os::listen_locally(socket_name)) {
    // mpirun waits for whoever holds a rank's output.
    const os::FileDescriptor nowhere(os::checked(open("/dev/null", O_WRONLY | O_CLOEXEC), "no /dev/null"));
    const os::FileDescriptor above_targets(
        fcntl(listener->get(), F_DUPFD_CLOEXEC, supervisor_descriptor + 1));
    os::start_detached({.words = {os::helper_path("sb-supervisor"), std::to_string(lease.count())},
                        .environment = os::environment(),
                        .descriptors = {{STDOUT_FILENO, nowhere.get()},
                                        {STDERR_FILENO, nowhere.get()},
                                        {supervisor_descriptor, above_targets.get()}}});
  }
  return os::connect_locally(socket_name);
}

}  // namespace

void run_host_agent(Mailbox& mailbox, const std::string& socket_name, Seconds lease) {
  const pid_t daemon = getppid();
  os::Channel supervisor(reach_supervisor(socket_name, lease));
  Instant last_heard = Clock::now();
  while (!supervisor.closed() && os::stop_signal() == 0 && Clock::now() - last_heard < lease) {
    os::wait_for(supervisor, mailbox.pause());
    for (std::string& packet : supervisor.receive()) {
      mailbox.send(relay_rank, std::move(packet));
    }
    while (const auto letter = mailbox.receive()) {
      last_heard = Clock::now();
      supervisor.send(letter->text);
    }
  }
  mailbox.flush(Seconds(0.2));
  // On a host that is cut off, Open MPI's daemon would wait until TCP gives up.
  if (Clock::now() - last_heard > lease / 2 && getppid() == daemon) {
    kill(daemon, SIGTERM);
  }
}

}  // namespace sb
