#pragma once

#include <map>
#include <span>
#include <string>

#include "diagnose/diagnosis.hpp"

// A fingerprint is a hash of what a GPU computed from a fixed seed. Where its basis is equal, it must be.
namespace sb {

/// Names each GPU whose fingerprint differs from most of its like, from the baseline's, or from its own.
void check_fingerprints(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis);

/// For a baseline: each fingerprint and its basis, by their names without run and rank. It is the one that
/// most GPUs of the commonest basis on these nodes agree on, and is left out where there is none.
std::map<std::string, double> agreed_fingerprints(const Fleet& fleet, std::span<const int> nodes);

std::string basis_name(std::string_view fingerprint);
/// Null for a column that is no fingerprint, or has no basis.
const Column* basis_of(const Column& fingerprint, const Fleet& fleet);

}  // namespace sb
