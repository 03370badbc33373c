#pragma once

#include <cstdint>

#include "benchmarks/training/network.hpp"
#include "benchmarks/training/settings.hpp"
#include "gpu/device.hpp"

namespace sb::training {

/// A hash of all that may rightly change a fingerprint: the GPU's model, the software and the work.
std::uint64_t fingerprint_basis(const gpu::Device& device, const Network& network, const Settings& settings);

}  // namespace sb::training
