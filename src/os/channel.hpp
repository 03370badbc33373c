#pragma once

#include <poll.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "os/file_descriptor.hpp"

namespace sb::os {

/// Lines over a pipe or socket. Only `flush` blocks, so a peer that hangs cannot hang us.
class Channel {
 public:
  /// A line longer than `longest_line` bytes arrives in pieces.
  explicit Channel(FileDescriptor file, std::size_t longest_line = 64 << 20);

  void send(std::string_view line);
  /// Waits until all that was sent is written, or the peer is gone.
  void flush();

  /// The whole lines that have arrived. Also writes what `send` could not.
  std::vector<std::string> receive();
  /// Takes the start of a line whose end has not arrived.
  std::string take_unfinished_line();

  /// The peer has closed its end, and all that it wrote has been received.
  bool closed() const { return closed_; }
  /// What to wait for before calling `receive` again.
  pollfd interest() const;

 private:
  void write_pending();

  FileDescriptor file_;
  std::size_t longest_line_;
  std::string incoming_;
  std::string outgoing_;
  bool closed_ = false;
};

/// Returns when one of them is ready, a signal comes, or the time is up.
void wait_for_any(std::span<pollfd> interests, Seconds timeout);
void wait_for(const Channel& channel, Seconds timeout);

}  // namespace sb::os
