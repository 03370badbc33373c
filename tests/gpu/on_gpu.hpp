#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstddef>

#include "benchmarks/runners.hpp"
#include "tests/support/recording_uplink.hpp"

namespace sb::test {

using Given = std::map<std::string, std::string>;

inline void flip_bit(std::span<std::byte> output, std::size_t byte, int bit) {
  std::byte value{};
  ASSERT_EQ(cudaMemcpy(&value, &output[byte], 1, cudaMemcpyDefault), cudaSuccess);
  value ^= std::byte(1 << bit);
  ASSERT_EQ(cudaMemcpy(&output[byte], &value, 1, cudaMemcpyDefault), cudaSuccess);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
      GTEST_SKIP() << "no GPU";
    }
  }

  Outcome run(const std::string& benchmark, Given arguments) {
    arguments.emplace("duration", benchmark == "gpu-memtest" ? "0" : "0.002");
    return uplink_.run(gpu_runners(), benchmark, arguments);
  }

  RecordingUplink uplink_;
};

}  // namespace sb::test
