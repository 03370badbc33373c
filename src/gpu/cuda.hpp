#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>

// Checked calls and owning handles. What is made belongs to the current device.
namespace sb::gpu {

/// Throws Unavailable where the cause is the set-up, such as a missing driver, and Fault where it is the GPU.
void check(cudaError_t status, std::string_view action);

template <class Handle, auto Destroy>
struct Destroyer {
  void operator()(Handle handle) const { Destroy(handle); }
};

/// Owns a library's handle, which `Destroy` ends.
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, Destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Graph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

Stream make_stream();
Event make_event();
/// Records what `enqueue` puts on the stream.
Graph capture_graph(cudaStream_t stream, const std::function<void()>& enqueue);
void launch(const Graph& graph, cudaStream_t stream);

void record(const Event& event, cudaStream_t stream);
/// Waits for `stop`, then gives the seconds since `start`.
double seconds_between(const Event& start, const Event& stop);
void synchronize(cudaStream_t stream);

/// GPU memory.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes);

  std::size_t bytes() const { return memory_.get_deleter().bytes; }
  template <class Element = std::byte>
  Element* data() const {
    return static_cast<Element*>(memory_.get());
  }

 private:
  struct Release {
    std::size_t bytes;
    void operator()(void* memory) const;
  };

  std::unique_ptr<void, Release> memory_{nullptr, {0}};
};

/// Fills an output with bytes that are no small integer in any format, so that what was never written shows.
void poison(void* data, std::size_t bytes, cudaStream_t stream);

struct MemoryUse {
  std::size_t free = 0;
  std::size_t total = 0;
};

MemoryUse memory_use();

}  // namespace sb::gpu
