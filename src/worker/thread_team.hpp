#pragma once

#include <barrier>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "os/topology.hpp"

namespace sb {

/// Threads that do each piece of work together.
class ThreadTeam {
 public:
  /// The threads run wherever this one may.
  explicit ThreadTeam(std::size_t size);
  /// A thread bound to each CPU.
  ThreadTeam(const os::Topology& topology, std::span<const int> cpus);

  std::size_t size() const { return crew_.threads.size(); }
  /// Calls `work(thread)` on every thread, and waits for all. The first exception is thrown here.
  void run(const std::function<void(std::size_t thread)>& work);
  /// Waits for the other threads, from inside `work` that cannot throw.
  void meet() { meeting_.arrive_and_wait(); }

 private:
  /// Lets the threads go when the team ends, also if its constructor throws.
  struct Crew {
    ThreadTeam& team;
    std::vector<std::jthread> threads;
    ~Crew();
  };

  void serve(std::size_t thread);

  std::size_t planned_size_;
  /// The threads and their owner meet here before and after each piece of work.
  std::barrier<> gate_;
  std::barrier<> meeting_;
  /// Null tells the threads to end.
  const std::function<void(std::size_t)>* work_ = nullptr;
  std::mutex failure_lock_;
  std::exception_ptr failure_;
  Crew crew_{*this};
};

}  // namespace sb
