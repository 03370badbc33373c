#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sb {

/// One end of the talk between sb and a host's supervisor. Each message arrives once and in order, however
/// often the connection between them is replaced: it is kept until the other end has acknowledged it.
///
/// A packet is `life acknowledged number message`; a heartbeat has number 0 and no message.
class Session {
 public:
  struct Arrival {
    /// It came from another process than earlier packets did, and was ignored.
    bool stranger = false;
    /// Unset for a heartbeat or a repeat.
    std::optional<std::string_view> message;
  };

  /// `life` tells this process from others that take its place.
  explicit Session(std::uint64_t life) : life_(life) {}

  std::string packet(std::string message);
  std::string heartbeat() const;
  /// What to send first on a new connection.
  std::vector<std::string> replay() const;
  /// Throws InputError for a garbled packet.
  Arrival accept(std::string_view packet);

  static bool carries_message(std::string_view packet) { return packet.ends_with('}'); }

 private:
  std::string packet_of(std::uint64_t number, std::string_view message) const;

  std::uint64_t life_;
  std::optional<std::uint64_t> peer_life_;
  std::uint64_t received_ = 0;
  std::uint64_t acknowledged_ = 0;
  std::deque<std::string> unacknowledged_;
};

/// A number that no other process is likely to have drawn.
std::uint64_t draw_life();

}  // namespace sb
