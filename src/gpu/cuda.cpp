#include "gpu/cuda.hpp"

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "core/error.hpp"

namespace sb::gpu {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) {
    return;
  }
  // Otherwise the next kernel launch would be blamed for it.
  cudaGetLastError();
  const std::string cause =
      fmt::format("{} failed: {} ({})", action, cudaGetErrorString(status), cudaGetErrorName(status));
  switch (status) {
    case cudaErrorNoDevice:
    case cudaErrorInvalidDevice:
    case cudaErrorInvalidValue:
    case cudaErrorInvalidConfiguration:
    case cudaErrorMemoryAllocation:
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorStubLibrary:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorDevicesUnavailable:
    case cudaErrorNotSupported:
    case cudaErrorOperatingSystem:
      throw Unavailable(cause);
    default:
      throw Fault(cause);
  }
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return Stream(stream);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "making an event");
  return Event(event);
}

Graph capture_graph(cudaStream_t stream, const std::function<void()>& enqueue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "capturing a graph");
  enqueue();
  cudaGraph_t captured = nullptr;
  check(cudaStreamEndCapture(stream, &captured), "capturing a graph");
  const Owned<cudaGraph_t, cudaGraphDestroy> description(captured);
  cudaGraphExec_t graph = nullptr;
  check(cudaGraphInstantiate(&graph, captured), "building a graph");
  return Graph(graph);
}

void launch(const Graph& graph, cudaStream_t stream) {
  check(cudaGraphLaunch(graph.get(), stream), "launching a graph");
}

void record(const Event& event, cudaStream_t stream) {
  check(cudaEventRecord(event.get(), stream), "recording an event");
}

double seconds_between(const Event& start, const Event& stop) {
  check(cudaEventSynchronize(stop.get()), "the GPU's work");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "reading a timer");
  return milliseconds / 1e3;
}

void synchronize(cudaStream_t stream) {
  check(cudaGetLastError(), "launching a kernel");
  check(cudaStreamSynchronize(stream), "the GPU's work");
}

Buffer::Buffer(std::size_t bytes) : memory_(nullptr, {bytes}) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), fmt::format("taking {:.2f} GiB of GPU memory", bytes / 0x1p30));
  memory_.reset(memory);
}

void Buffer::Release::operator()(void* memory) const {
  // Freed memory is cleared in the background, which halves host copies meanwhile and cannot be waited for.
  // On an H100 it takes about 360 GB/s of the memory's bandwidth.
  constexpr double slowest_clearing = 150e9;
  cudaFree(memory);
  std::this_thread::sleep_for(std::chrono::duration<double>(bytes / slowest_clearing));
}

void poison(void* data, std::size_t bytes, cudaStream_t stream) {
  check(cudaMemsetAsync(data, 0x7f, bytes, stream), "filling an output");
}

MemoryUse memory_use() {
  MemoryUse use;
  check(cudaMemGetInfo(&use.free, &use.total), "asking for the free memory");
  return use;
}

}  // namespace sb::gpu
