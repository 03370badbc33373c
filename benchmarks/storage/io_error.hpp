#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <string>
#include <system_error>

#include "core/error.hpp"

namespace sb {

/// Throws Fault for an errno that blames the storage, and Unavailable for one such as a full or forbidden
/// folder.
[[noreturn]] inline void throw_io_error(int error, const std::string& what_failed) {
  constexpr std::array faults = {EIO,     ENXIO,     ENODEV,  ETIMEDOUT, ESTALE, EILSEQ,
                                 ENODATA, EREMOTEIO, ENOLINK, EUCLEAN,   EBADMSG};
  const std::string text = what_failed + ": " + std::generic_category().message(error);
  if (std::ranges::find(faults, error) != faults.end()) {
    throw Fault(text);
  }
  throw Unavailable(text);
}

}  // namespace sb
