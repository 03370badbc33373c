#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sb {

/// A random cycle through a buffer. Each load says where the next one is, so they cannot overlap.
class PointerChain {
 public:
  explicit PointerChain(std::span<std::uint64_t> buffer);

  void follow(std::int64_t links);
  /// Every link is as it was laid, and following them led to where it should.
  bool is_intact() const;

 private:
  std::size_t word_of(std::size_t link) const;

  std::span<std::uint64_t> buffer_;
  /// The buffer's slots in the order of the cycle.
  std::vector<std::size_t> order_;
  std::size_t followed_ = 0;
  std::uint64_t position_;
};

}  // namespace sb
