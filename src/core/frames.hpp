#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

// Messages between sb and the relay share mpirun's streams with whatever MPI and login scripts print,
// so each is a marked line.
namespace sb {

inline constexpr Seconds heartbeat_interval{1};
/// Either end takes the other for gone after this much silence.
inline constexpr Seconds silence_limit{30};

struct Frame {
  int host = 0;
  std::string_view message;
};

std::string to_line(const Frame& frame);
/// Empty for a line that is not ours.
std::optional<Frame> parse_frame(std::string_view line);

}  // namespace sb
