#pragma once

#include "diagnose/input/results_file.hpp"

namespace sb {

/// SuperBench's `:N` is a position among the ranks that have the metric, so each rank behind a failed one
/// goes under its neighbour's number. The return codes, which every rank has, tell the real ones.
void restore_shifted_ranks(const NodesByHost& nodes, Fleet& fleet);

}  // namespace sb
