#include "run/mpirun.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "core/frames.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

os::Command with_descriptors(os::Command command, std::map<int, int> descriptors) {
  command.descriptors = std::move(descriptors);
  return command;
}

}  // namespace

Mpirun::Mpirun(os::Command command)
    : Mpirun(std::move(command), os::make_socket_pair(), os::make_pipe(), os::make_pipe()) {}

Mpirun::Mpirun(os::Command command, os::Ends input, os::Ends output, os::Ends errors)
    : input_(std::move(input.ours)),
      output_(std::move(output.ours)),
      errors_(std::move(errors.ours)),
      process_(with_descriptors(std::move(command), {{STDIN_FILENO, input.theirs.get()},
                                                     {STDOUT_FILENO, output.theirs.get()},
                                                     {STDERR_FILENO, errors.theirs.get()}})) {}

std::vector<std::string> Mpirun::receive() {
  // First, so that all that it said before it ended is read below.
  input_.receive();
  for (const std::string& line : errors_.receive()) {
    note_error(trim(line));
  }
  std::vector<std::string> lines = output_.receive();
  for (const std::string& line : lines) {
    if (line.starts_with(refusal_mark)) {
      refusal_ = line.substr(refusal_mark.size());
    }
  }
  return lines;
}

void Mpirun::note_error(std::string_view line) {
  constexpr std::size_t longest = 300;
  const bool says_something = line.find_first_not_of("-@*#= ") != std::string_view::npos;
  // ssh warns of each new host key, and mpirun of a harmless race on a busy machine.
  const bool only_warns = line.find("Warning:") != std::string_view::npos;
  if (says_something && !only_warns && first_error_.empty()) {
    first_error_ = line.substr(0, longest);
  }
}

void Mpirun::add_interests(std::vector<pollfd>& interests) const {
  interests.insert(interests.end(), {input_.interest(), output_.interest(), errors_.interest()});
}

void Mpirun::close_input() {
  shutdown(input_.interest().fd, SHUT_WR);
}

}  // namespace sb
