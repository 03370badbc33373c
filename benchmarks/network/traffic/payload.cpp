#include "benchmarks/network/traffic/payload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "benchmarks/network/traffic/end.hpp"
#include "core/random_fill.hpp"

namespace sb::network {
namespace {

// Messages are overlapping windows on one buffer, each a cache line further on, so that all stay in cache.
constexpr std::size_t windows = 61;
constexpr std::size_t window_step = 64;

}  // namespace

Payload::Payload(std::size_t message_bytes)
    : message_bytes_(message_bytes), words_((message_bytes + windows * window_step) / sizeof(std::uint64_t)) {
  fill_random(words_, message_bytes);
}

std::span<const std::byte> Payload::message(std::int64_t index) const {
  return std::as_bytes(std::span(words_)).subspan(index % windows * window_step, message_bytes_);
}

std::vector<std::byte> Payload::poison(std::int64_t index) const {
  std::vector<std::byte> opposite(message_bytes_);
  std::ranges::transform(message(index), opposite.begin(), std::bit_not<>());
  return opposite;
}

void Payload::verify(std::span<const std::byte> received, std::int64_t index, std::size_t offset) const {
  const std::span<const std::byte> sent = message(index).subspan(offset, received.size());
  if (std::memcmp(received.data(), sent.data(), sent.size()) != 0) {
    const auto [got, wanted] = std::ranges::mismatch(received, sent);
    throw WrongData(fmt::format("byte {} of a message of {} bytes is {:#04x}, not {:#04x}",
                                offset + (got - received.begin()), message_bytes_, std::to_integer<int>(*got),
                                std::to_integer<int>(*wanted)));
  }
}

}  // namespace sb::network
