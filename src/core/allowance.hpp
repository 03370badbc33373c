#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "core/error.hpp"

namespace sb {

/// Bounds the work that a small input can ask for through aliases, ranges and the like.
class Allowance {
 public:
  Allowance(std::size_t limit, std::string refusal) : limit_(limit), refusal_(std::move(refusal)) {}

  /// Throws InputError once the total passes the limit.
  void spend(std::size_t amount, const Location& location) {
    spent_ += amount;
    if (spent_ > limit_) {
      throw InputError(location, refusal_);
    }
  }

 private:
  std::size_t limit_;
  std::string refusal_;
  std::size_t spent_ = 0;
};

}  // namespace sb
