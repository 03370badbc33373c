#pragma once

#include <map>
#include <string>
#include <vector>

// The controls of a stand-in for libibverbs and libcuda, which moves data within this process.
namespace sb::test {

struct FakeAdapter {
  enum class Defect { None, LinkDown, CutOff, Silent, Slow, LosesData, NoLockedMemory };

  std::string name;
  bool roce = false;
  Defect defect = Defect::None;
};

struct FakeFabric {
  std::vector<FakeAdapter> adapters = {{"mlx5_10"}, {"mlx5_2"}};
  bool has_peer_memory = true;
  bool has_dma_buf = true;
  int gpus = 2;

  /// The GID that the latest connection was made from.
  int gid_used = -1;
  /// By adapter, the GPU whose memory it last registered.
  std::map<std::string, int> gpu_registered;
};

FakeFabric& fake_fabric();

}  // namespace sb::test
