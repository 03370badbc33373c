#pragma once

#include <memory>
#include <span>
#include <vector>

#include "node/worker_process.hpp"

namespace sb {

/// Keeps idle workers for reuse, so that a CUDA context is made once, and sees stopped ones out.
class WorkerPool {
 public:
  WorkerPool();
  ~WorkerPool();

  /// The host's environment, less what an MPI launcher put there.
  const Variables& inherited() const { return inherited_; }

  std::unique_ptr<WorkerProcess> take(const WorkerSpec& spec);
  void give_back(std::unique_ptr<WorkerProcess> worker);
  void discard(std::unique_ptr<WorkerProcess> worker);
  /// An idle worker holds GPU memory, so only those that the next step needs are kept.
  void keep_only(std::span<const WorkerSpec> needed);

  /// No discarded worker still holds on to the hardware, or none that will ever let go.
  bool settled();

 private:
  Variables inherited_;
  std::vector<std::unique_ptr<WorkerProcess>> idle_;
  std::vector<std::unique_ptr<WorkerProcess>> stopping_;
};

}  // namespace sb
