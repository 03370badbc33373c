#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/messages.hpp"
#include "core/secrets.hpp"
#include "os/channel.hpp"
#include "os/process.hpp"

namespace sb {

/// What a worker is started with. Two tasks may share a worker only if they agree on all of it.
struct WorkerSpec {
  WorkerKind kind = WorkerKind::Host;
  Variables settings;
  std::vector<std::string> wrapper;
  /// In a group each rank picks its own GPU, and its worker keeps a context and a communicator there.
  std::optional<int> local_rank_in_group;

  bool operator==(const WorkerSpec&) const = default;
};

/// The supervisor's end of one worker.
class WorkerProcess {
 public:
  struct News {
    std::vector<Message> messages;
    /// Printed lines, with secrets masked.
    std::vector<std::string> output;
    /// The start of the first line on its channel that was no message.
    std::optional<std::string> garbage;
    std::optional<os::ExitStatus> exit;
  };

  WorkerProcess(const WorkerSpec& spec, const Variables& inherited);

  void send(const Message& message);
  News receive();
  /// Takes what it has printed so far, an unfinished line too.
  std::vector<std::string> drain_output();
  void add_interests(std::vector<pollfd>& interests) const;

  const WorkerSpec& spec() const { return spec_; }
  const Secrets& secrets() const { return secrets_; }
  /// It got as far as talking to us, so its program and libraries are there.
  bool has_spoken() const { return has_spoken_; }
  bool is_exiting() const { return channel_.closed(); }
  os::Process& process() { return process_; }

 private:
  WorkerProcess(WorkerSpec spec, const Variables& environment, os::Ends channel, os::Ends output);
  std::vector<std::string> masked(std::vector<std::string> lines) const;

  WorkerSpec spec_;
  Secrets secrets_;
  os::Channel channel_;
  os::Channel output_;
  os::Process process_;
  bool has_spoken_ = false;
};

}  // namespace sb
