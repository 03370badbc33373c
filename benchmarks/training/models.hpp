#pragma once

#include <string>
#include <vector>

#include "benchmarks/training/network.hpp"
#include "core/arguments.hpp"

// The models, from their benchmark's parameters. Each throws InputError for sizes that do not fit together.
namespace sb::training {

Network transformer(const Arguments& arguments);
Network cnn(const Arguments& arguments);
Network lstm(const Arguments& arguments);

/// Whichever of those the arguments' benchmark is.
Network network_of(const Arguments& arguments);

std::vector<std::string> cnn_names();

}  // namespace sb::training
