#include "node/worker_pool.hpp"

#include <algorithm>
#include <utility>

#include "core/frames.hpp"
#include "os/environment.hpp"

namespace sb {

WorkerPool::WorkerPool() : inherited_(os::environment_with_path()) {
  // With these, a user's program that calls MPI_Init would take itself for our rank.
  if (inherited_.contains("OMPI_COMM_WORLD_RANK")) {
    std::erase_if(inherited_, [](const auto& entry) {
      return entry.first.starts_with("OMPI_") || entry.first.starts_with("PMIX_") ||
             entry.first.starts_with(remote_shell_variable);
    });
  }
}

WorkerPool::~WorkerPool() {
  keep_only({});
}

std::unique_ptr<WorkerProcess> WorkerPool::take(const WorkerSpec& spec) {
  std::erase_if(idle_, [](const auto& worker) { return worker->process().poll().has_value(); });
  const auto found = std::ranges::find(idle_, spec, &WorkerProcess::spec);
  if (found == idle_.end()) {
    return std::make_unique<WorkerProcess>(spec, inherited_);
  }
  std::unique_ptr<WorkerProcess> worker = std::move(*found);
  idle_.erase(found);
  return worker;
}

void WorkerPool::give_back(std::unique_ptr<WorkerProcess> worker) {
  idle_.push_back(std::move(worker));
}

void WorkerPool::discard(std::unique_ptr<WorkerProcess> worker) {
  worker->process().stop();
  stopping_.push_back(std::move(worker));
}

void WorkerPool::keep_only(std::span<const WorkerSpec> needed) {
  for (std::unique_ptr<WorkerProcess>& worker : std::exchange(idle_, {})) {
    const WorkerSpec& spec = worker->spec();
    if (std::ranges::count(idle_, spec, &WorkerProcess::spec) < std::ranges::count(needed, spec)) {
      give_back(std::move(worker));
    } else {
      discard(std::move(worker));
    }
  }
}

bool WorkerPool::settled() {
  std::erase_if(stopping_,
                [](const auto& worker) { return worker->process().poll() || worker->process().stuck(); });
  return stopping_.empty();
}

}  // namespace sb
