#pragma once

#include <string>

#include "core/text.hpp"
#include "diagnose/diagnosis.hpp"

// Pieces that findings and reports are written with.
namespace sb {

/// Four significant digits, and no exponent for a large number.
std::string figure_text(double value);
std::string figure_text(double value, const Meaning& meaning);

/// " (and 2 more figures)", after the first of `all` has been told; empty if it is the only one.
std::string and_more_figures(std::size_t all);

/// "at 50% of the fleet", or "12% slower than the baseline" for a time.
std::string shortfall_text(double value, double expected, Better better, std::string_view yardstick);

/// "node-17 GPU 3 (…): host copies at 50% of the fleet: …", without the advice.
std::string sentence(std::string_view node, const Problem& problem);
std::string sentence(const Finding& finding, const Fleet& fleet);

}  // namespace sb
