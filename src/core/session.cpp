#include "core/session.hpp"

#include <fmt/core.h>

#include <charconv>
#include <random>

#include "core/error.hpp"

namespace sb {
namespace {

std::uint64_t take_number(std::string_view& text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end == text.end() || *end != ' ') {
    throw InputError("a packet has no valid head");
  }
  text = {end + 1, text.end()};
  return number;
}

}  // namespace

std::string Session::packet_of(std::uint64_t number, std::string_view message) const {
  return fmt::format("{} {} {} {}", life_, received_, number, message);
}

std::string Session::packet(std::string message) {
  unacknowledged_.push_back(std::move(message));
  return packet_of(acknowledged_ + unacknowledged_.size(), unacknowledged_.back());
}

std::string Session::heartbeat() const {
  return packet_of(0, "");
}

std::vector<std::string> Session::replay() const {
  std::vector<std::string> packets = {heartbeat()};
  for (const std::string& message : unacknowledged_) {
    packets.push_back(packet_of(acknowledged_ + packets.size(), message));
  }
  return packets;
}

Session::Arrival Session::accept(std::string_view packet) {
  const std::uint64_t life = take_number(packet);
  const std::uint64_t acknowledged = take_number(packet);
  const std::uint64_t number = take_number(packet);
  if (peer_life_.value_or(life) != life) {
    return {.stranger = true};
  }
  peer_life_ = life;
  for (; acknowledged_ < acknowledged && !unacknowledged_.empty(); ++acknowledged_) {
    unacknowledged_.pop_front();
  }
  if (number != received_ + 1) {
    return {};
  }
  ++received_;
  return {.message = packet};
}

std::uint64_t draw_life() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace sb
