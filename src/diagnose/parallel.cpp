#include "diagnose/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace sb {

void on_each_thread(const std::function<void()>& work) {
  constexpr unsigned most_threads = 8;
  std::vector<std::future<void>> others;
  for (unsigned count = std::min(std::thread::hardware_concurrency(), most_threads); count > 1; --count) {
    others.push_back(std::async(work));
  }
  work();
  for (std::future<void>& other : others) {
    other.get();
  }
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  on_each_thread([&] {
    for (std::size_t index = next++; index < count; index = next++) {
      work(index);
    }
  });
}

}  // namespace sb
