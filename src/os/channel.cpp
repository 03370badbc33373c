#include "os/channel.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace sb::os {
namespace {

bool should_retry() {
  return errno == EAGAIN || errno == EINTR;
}

}  // namespace

Channel::Channel(FileDescriptor file, std::size_t longest_line)
    : file_(std::move(file)), longest_line_(longest_line) {
  checked(fcntl(file_.get(), F_SETFL, O_NONBLOCK), "cannot set up a channel");
  checked(fcntl(file_.get(), F_SETFD, FD_CLOEXEC), "cannot set up a channel");
}

void Channel::send(std::string_view line) {
  outgoing_.append(line).push_back('\n');
  write_pending();
}

void Channel::write_pending() {
  if (outgoing_.empty()) {
    return;
  }
  const ssize_t written = write(file_.get(), outgoing_.data(), outgoing_.size());
  if (written >= 0) {
    outgoing_.erase(0, written);
  } else if (!should_retry()) {
    outgoing_.clear();
  }
}

void Channel::flush() {
  while (!outgoing_.empty()) {
    pollfd writable{.fd = file_.get(), .events = POLLOUT};
    poll(&writable, 1, -1);
    write_pending();
  }
}

std::vector<std::string> Channel::receive() {
  write_pending();
  std::vector<std::string> lines;
  std::array<char, 1 << 16> buffer;
  // Bounded, so that a peer that never stops writing cannot keep us here.
  constexpr int most_reads = 16;
  for (int reads = 0; reads < most_reads && !closed_; ++reads) {
    const ssize_t count = read(file_.get(), buffer.data(), buffer.size());
    if (count <= 0) {
      closed_ = count == 0 || !should_retry();
      break;
    }
    for (std::string_view rest(buffer.data(), count); !rest.empty();) {
      const std::size_t end = std::min(rest.find('\n'), rest.size());
      incoming_.append(rest.substr(0, end));
      if (end < rest.size() || incoming_.size() > longest_line_) {
        lines.push_back(take_unfinished_line());
      }
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  return lines;
}

std::string Channel::take_unfinished_line() {
  return std::exchange(incoming_, {});
}

pollfd Channel::interest() const {
  return {.fd = closed_ ? -1 : file_.get(),
          .events = static_cast<short>(outgoing_.empty() ? POLLIN : POLLIN | POLLOUT)};
}

void wait_for_any(std::span<pollfd> interests, Seconds timeout) {
  poll(interests.data(), interests.size(),
       static_cast<int>(std::ceil(std::max(timeout.count(), 0.0) * 1000)));
}

void wait_for(const Channel& channel, Seconds timeout) {
  std::array interests{channel.interest()};
  wait_for_any(interests, timeout);
}

}  // namespace sb::os
