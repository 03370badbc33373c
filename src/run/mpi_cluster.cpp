#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <optional>

#include "core/codec.hpp"
#include "core/error.hpp"
#include "core/frames.hpp"
#include "core/text.hpp"
#include "os/channel.hpp"
#include "os/environment.hpp"
#include "os/install_tree.hpp"
#include "os/process.hpp"
#include "run/cluster.hpp"

namespace sb {
namespace {

constexpr Seconds launch_time_limit{120};

os::Command mpirun_command(std::span<const std::string> hosts) {
  // The relay runs here, so that losing any one host cuts off no other.
  os::Command command{.words = {"mpirun", "--allow-run-as-root", "--bind-to", "none", "--oversubscribe",
                                "--mca", "rmaps", "seq", "--host", "localhost," + join(hosts, ","), "-n",
                                std::to_string(hosts.size() + 1), os::helper_path("sb-agent")},
                      .environment = os::environment()};
  // As defaults only, so that a site's own OMPI_MCA_ variables win.
  for (const auto& [name, value] : Variables{
           // Control traffic must not depend on the fabric under test.
           {"pml", "ob1"},
           {"btl", "tcp,self"},
           // Hosts need no ssh access to one another.
           {"plm_rsh_no_tree_spawn", "1"},
           {"routed", "direct"},
           {"orte_keep_fqdn_hostnames", "1"},
           {"orte_allowed_exit_without_sync", "1"},
       }) {
    command.environment.emplace("OMPI_MCA_" + name, value);
  }
  return command;
}

class MpiCluster final : public Cluster {
 public:
  MpiCluster(os::Command command, std::size_t hosts, os::Ends input, os::Ends output, os::Ends errors)
      : input_(std::move(input.ours)),
        output_(std::move(output.ours)),
        errors_(std::move(errors.ours)),
        deadlines_(hosts, Clock::now() + launch_time_limit),
        mpirun_({std::move(command.words),
                 std::move(command.environment),
                 {{STDIN_FILENO, input.theirs.get()},
                  {STDOUT_FILENO, output.theirs.get()},
                  {STDERR_FILENO, errors.theirs.get()}}}) {}

  ~MpiCluster() override {
    send_to_all(Shutdown{});
    shutdown(input_.interest().fd, SHUT_WR);
    for (const Instant deadline = Clock::now() + Seconds(heard_any_ ? 3 : 0);
         Clock::now() < deadline && !mpirun_.wait(Seconds(0.01));) {
      output_.receive();
      errors_.receive();
    }
  }

  void send(const Envelope& envelope) override {
    input_.send(to_line({envelope.host, encode(envelope.message)}));
  }

  std::vector<Envelope> receive(Seconds timeout) override {
    std::array interests{input_.interest(), output_.interest(), errors_.interest()};
    os::wait_for_any(interests, timeout);
    input_.receive();
    const auto exit = mpirun_.poll();
    std::vector<Envelope> envelopes = read_frames();
    for (const std::string& line : errors_.receive()) {
      if (first_error_.empty() && !line.starts_with("---")) {
        first_error_ = trim(line);
      }
    }

    const Instant now = Clock::now();
    if (exit || now - last_heartbeat_ > heartbeat_interval) {
      last_heartbeat_ = now;
      send_to_all(Heartbeat{});
      add_losses(exit, now, envelopes);
    }
    return envelopes;
  }

 private:
  void send_to_all(const Message& message) {
    for (int host = 0; host < std::ssize(deadlines_); ++host) {
      send({host, message});
    }
  }

  std::vector<Envelope> read_frames() {
    std::vector<Envelope> envelopes;
    for (const std::string& line : output_.receive()) {
      const auto frame = parse_frame(line);
      if (!frame || !deadlines_.at(frame->host)) {
        continue;
      }
      heard_any_ = true;
      deadlines_[frame->host] = Clock::now() + silence_limit;
      try {
        envelopes.push_back({frame->host, decode<Message>(frame->message)});
      } catch (const InputError& error) {
        envelopes.push_back(
            {frame->host, Lost{fmt::format("a message from it was garbled: {}", error.what()), false}});
      }
    }
    return envelopes;
  }

  void add_losses(const std::optional<os::ExitStatus>& exit, Instant now, std::vector<Envelope>& envelopes) {
    for (int host = 0; host < std::ssize(deadlines_); ++host) {
      std::optional<Instant>& deadline = deadlines_[host];
      if (deadline && (exit || now > *deadline)) {
        deadline.reset();
        envelopes.push_back(
            {host, exit ? Lost{fmt::format("mpirun {}: {}", describe(*exit), first_error_), false}
                        : Lost{"it does not answer"}});
      }
    }
  }

  os::Channel input_;
  os::Channel output_;
  os::Channel errors_;
  /// By when each host must be heard again; unset once it is lost.
  std::vector<std::optional<Instant>> deadlines_;
  Instant last_heartbeat_ = Clock::now();
  bool heard_any_ = false;
  std::string first_error_;
  os::Process mpirun_;
};

}  // namespace

std::unique_ptr<Cluster> connect_mpi(std::span<const std::string> hosts) {
  return std::make_unique<MpiCluster>(mpirun_command(hosts), hosts.size(), os::make_socket_pair(),
                                      os::make_pipe(), os::make_pipe());
}

}  // namespace sb
