#pragma once

#include <string>

// Numbers as SuperBench's files have them.
namespace sb {

/// To `digits` significant digits below 1, and else to that many decimals, with trailing zeros. 0 turns it
/// off.
std::string rounded_text(double value, int digits);
double rounded(double value, int digits);

/// As Python prints a float: the fewest digits, and never without a point or an exponent.
std::string float_text(double value);

}  // namespace sb
