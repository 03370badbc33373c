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

void parallel_in_order(std::size_t count, const std::function<void(std::size_t)>& make,
                       const std::function<void(std::size_t)>& take) {
  // Each batch starts threads, so that a million small items must not go a few dozen at a time.
  const std::size_t batch = std::max<std::size_t>(32, count / 128);
  for (std::size_t first = 0; first < count; first += batch) {
    const std::size_t size = std::min(batch, count - first);
    parallel_for(size, [&](std::size_t at) { make(first + at); });
    for (std::size_t at = 0; at < size; ++at) {
      take(first + at);
    }
  }
}

}  // namespace sb
