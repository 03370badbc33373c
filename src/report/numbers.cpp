#include "report/numbers.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <cstdlib>

namespace sb {

std::string rounded_text(double value, int digits) {
  if (digits == 0) {
    return float_text(value);
  }
  return std::abs(value) < 1 ? fmt::format("{:.{}g}", value, digits) : fmt::format("{:.{}f}", value, digits);
}

double rounded(double value, int digits) {
  return std::strtod(rounded_text(value, digits).c_str(), nullptr);
}

std::string float_text(double value) {
  std::string text = fmt::format(FMT_COMPILE("{}"), value);
  return value == std::floor(value) && text.find_first_of("en") == std::string::npos ? text + ".0" : text;
}

}  // namespace sb
