#pragma once

#include <string>

#include "core/sampler.hpp"

namespace sb::network {

/// An estimate as a few words for another rank. Its series is left out, because all ranks are sent them.
std::string to_text(const Estimate& estimate);
Estimate estimate_from(const std::string& text);

}  // namespace sb::network
