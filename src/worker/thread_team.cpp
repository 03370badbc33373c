#include "worker/thread_team.hpp"

#include <utility>

namespace sb {

ThreadTeam::ThreadTeam(std::size_t size)
    : planned_size_(size),
      gate_(static_cast<std::ptrdiff_t>(size) + 1),
      meeting_(static_cast<std::ptrdiff_t>(size)) {
  for (std::size_t thread = 0; thread < size; ++thread) {
    crew_.threads.emplace_back([this, thread] { serve(thread); });
  }
}

ThreadTeam::ThreadTeam(const os::Topology& topology, std::span<const int> cpus) : ThreadTeam(cpus.size()) {
  run([&](std::size_t thread) { topology.bind_this_thread(cpus[thread]); });
}

ThreadTeam::Crew::~Crew() {
  team.work_ = nullptr;
  std::ignore = team.gate_.arrive(static_cast<std::ptrdiff_t>(team.planned_size_ - threads.size()) + 1);
}

void ThreadTeam::run(const std::function<void(std::size_t)>& work) {
  work_ = &work;
  gate_.arrive_and_wait();
  gate_.arrive_and_wait();
  if (failure_) {
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void ThreadTeam::serve(std::size_t thread) {
  for (gate_.arrive_and_wait(); work_ != nullptr; gate_.arrive_and_wait()) {
    try {
      (*work_)(thread);
    } catch (...) {
      const std::scoped_lock lock(failure_lock_);
      failure_ = failure_ ? failure_ : std::current_exception();
    }
    gate_.arrive_and_wait();
  }
}

}  // namespace sb
