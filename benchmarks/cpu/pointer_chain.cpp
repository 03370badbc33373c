#include "benchmarks/cpu/pointer_chain.hpp"

#include <algorithm>
#include <numeric>

#include "core/random.hpp"

namespace sb {
namespace {

/// Two cache lines, because processors fetch a line's neighbour with it.
constexpr std::size_t words_per_slot = 16;
/// The order is random within 2 MiB: too wide for the prefetchers, and narrow enough for the TLB, so the
/// figure does not depend on huge pages.
constexpr std::size_t slots_per_window = (2 << 20) / (words_per_slot * sizeof(std::uint64_t));

}  // namespace

PointerChain::PointerChain(std::span<std::uint64_t> buffer)
    : buffer_(buffer), order_(buffer.size() / words_per_slot) {
  std::iota(order_.begin(), order_.end(), 0);
  for (std::size_t link = 0; link < order_.size(); ++link) {
    const std::size_t earlier_in_window = random_word(0, link) % (link % slots_per_window + 1);
    std::swap(order_[link], order_[link - earlier_in_window]);
  }
  for (std::size_t link = 0; link < order_.size(); ++link) {
    buffer_[word_of(link)] = word_of(link + 1);
  }
  position_ = word_of(0);
}

std::size_t PointerChain::word_of(std::size_t link) const {
  return order_[link % order_.size()] * words_per_slot;
}

void PointerChain::follow(std::int64_t links) {
  std::uint64_t position = position_;
  // The bound is a predicted branch: it adds no latency, and a damaged link cannot lead out of the buffer.
  for (std::int64_t link = 0; link < links && position < buffer_.size(); ++link) {
    position = buffer_[position];
  }
  position_ = position;
  followed_ += links;
}

bool PointerChain::is_intact() const {
  for (std::size_t link = 0; link < order_.size(); ++link) {
    if (buffer_[word_of(link)] != word_of(link + 1)) {
      return false;
    }
  }
  return position_ == word_of(followed_);
}

}  // namespace sb
