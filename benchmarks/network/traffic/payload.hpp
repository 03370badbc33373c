#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sb::network {

/// Random messages that both ends of a transfer can make. Each differs from the sixty before it, so a lost,
/// repeated or stale message shows.
class Payload {
 public:
  explicit Payload(std::size_t message_bytes);

  std::size_t message_bytes() const { return message_bytes_; }
  std::span<const std::byte> message(std::int64_t index) const;
  /// Differs from that message in every byte.
  std::vector<std::byte> poison(std::int64_t index) const;
  /// Throws WrongData unless `received` is the part of message `index` that starts at `offset`.
  void verify(std::span<const std::byte> received, std::int64_t index, std::size_t offset = 0) const;

 private:
  std::size_t message_bytes_;
  std::vector<std::uint64_t> words_;
};

}  // namespace sb::network
