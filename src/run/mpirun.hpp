#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/channel.hpp"
#include "os/process.hpp"

namespace sb {

/// One mpirun. Its exit status says nothing, and what it started goes on after it until `stop`.
class Mpirun {
 public:
  explicit Mpirun(os::Command command);

  void send(std::string_view line) { input_.send(line); }
  /// The lines that have come on its standard output.
  std::vector<std::string> receive();
  void add_interests(std::vector<pollfd>& interests) const;
  /// Tells the relay to end.
  void close_input();
  void stop() { process_.stop(); }

  /// mpirun has exited, or a host has said that it will not start.
  bool failed() const { return ended() || refusal_.has_value(); }
  bool ended() const { return input_.closed(); }
  /// Nothing that it started is left here.
  bool gone() { return process_.poll() || process_.stuck(); }
  /// The best word on what went wrong; empty if there was none.
  std::string complaint() const { return refusal_.value_or(first_error_); }

 private:
  Mpirun(os::Command command, os::Ends input, os::Ends output, os::Ends errors);
  void note_error(std::string_view line);

  os::Channel input_;
  os::Channel output_;
  os::Channel errors_;
  std::optional<std::string> refusal_;
  std::string first_error_;
  os::Process process_;
};

}  // namespace sb
