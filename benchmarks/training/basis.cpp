#include "benchmarks/training/basis.hpp"

#include <cublasLt.h>
#include <fmt/core.h>

#include "benchmarks/library/cudnn_library.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"

namespace sb::training {
namespace {

std::string software() {
  // Builds of one version of sb may still differ in their kernels.
  static const std::size_t program =
      std::hash<std::string>()(os::read_file("/proc/self/exe", std::size_t{1} << 32));
  int driver = 0;
  gpu::check(cudaDriverGetVersion(&driver), "asking for the driver's version");
  std::string text = fmt::format("{} {} {} {} {}", program, driver, cublasLtGetVersion(),
                                 SB_CUDNN(cudnnGetVersion)(), SB_CUDNN(cudnnGetCudartVersion)());
  for (const auto& [name, value] : os::environment()) {
    if (name.starts_with("CUBLAS") || name.starts_with("CUDNN") || name == "NVIDIA_TF32_OVERRIDE") {
      text += fmt::format(" {}={}", name, value);
    }
  }
  return text;
}

std::string work(const Network& network, const Settings& settings) {
  std::string text =
      fmt::format("{} {} {} {} {} {}", settings.precision.name, settings.training, settings.tf32,
                  settings.seed, network.label_classes, network.parameter_count());
  for (const Shape& shape : network.values) {
    text += fmt::format(" {},{},{},{}", shape.batch, shape.height, shape.width, shape.channels);
  }
  for (const Layer& layer : network.layers) {
    if (const auto* attention = std::get_if<Attention>(&layer.operation)) {
      text += fmt::format(" {}", attention->heads);
    }
  }
  return text;
}

}  // namespace

std::uint64_t fingerprint_basis(const gpu::Device& device, const Network& network, const Settings& settings) {
  return std::hash<std::string>()(fmt::format("{} {} {} {}", device.identity().model,
                                              device.attribute(cudaDevAttrMultiProcessorCount), software(),
                                              work(network, settings)));
}

}  // namespace sb::training
