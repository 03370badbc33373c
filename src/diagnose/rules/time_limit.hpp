#pragma once

#include <ctime>
#include <string_view>

#include "core/error.hpp"
#include "diagnose/fleet.hpp"

namespace sb {

/// The processor time that a file's patterns and criteria may take on a fleet, from now on. Each of them has
/// a limit for one name or value too, but there may be millions of those.
class TimeLimit {
 public:
  explicit TimeLimit(const Fleet& fleet);

  /// Throws InputError once the time is used up. `what` is running, and is written at `location`.
  void check(const Location& location, std::string_view what) const;

 private:
  double seconds_;
  std::clock_t start_ = std::clock();
};

}  // namespace sb
