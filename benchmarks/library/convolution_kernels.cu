#include "benchmarks/library/convolution_kernels.hpp"
#include "core/random.hpp"
#include "gpu/kernel_tools.cuh"

namespace sb {
namespace {

using Index = std::array<int, 4>;

struct SmallInteger {
  std::uint64_t seed;
  __device__ int operator()(std::size_t index) const { return random_integer(seed, index, 2); }
};

/// How far into x, along one axis, a filter's tap reaches from the output position 0.
__device__ int reach(const Convolution& c, int axis, int tap) {
  return (c.mirrored ? c.w.sizes[2 + axis] - 1 - tap : tap) * c.dilation[axis] - c.padding[axis];
}

__device__ bool inside(const Tensor& tensor, int row, int column) {
  return row >= 0 && row < tensor.sizes[2] && column >= 0 && column < tensor.sizes[3];
}

__device__ int dot(const std::int8_t* one, int one_stride, const std::int8_t* other, int other_stride,
                   int length) {
  int sum = 0;
  for (int i = 0; i < length; ++i, one += one_stride, other += other_stride) {
    sum += *one * *other;
  }
  return sum;
}

__device__ int forward(const Convolution& c, const PlainTensors& in, const Index& at) {
  int sum = 0;
  for (int r = 0; r < c.w.sizes[2]; ++r) {
    for (int s = 0; s < c.w.sizes[3]; ++s) {
      const int row = at[2] * c.stride[0] + reach(c, 0, r);
      const int column = at[3] * c.stride[1] + reach(c, 1, s);
      if (inside(c.x, row, column)) {
        sum += dot(in.x + c.x.offset({at[0], 0, row, column}), c.x.strides[1],
                   in.w + c.w.offset({at[1], 0, r, s}), c.w.strides[1], c.w.sizes[1]);
      }
    }
  }
  return sum;
}

__device__ int backward_data(const Convolution& c, const PlainTensors& in, const Index& at) {
  int sum = 0;
  for (int r = 0; r < c.w.sizes[2]; ++r) {
    for (int s = 0; s < c.w.sizes[3]; ++s) {
      const int down = at[2] - reach(c, 0, r);
      const int across = at[3] - reach(c, 1, s);
      const int row = down / c.stride[0];
      const int column = across / c.stride[1];
      if (down % c.stride[0] == 0 && across % c.stride[1] == 0 && inside(c.y, row, column)) {
        sum += dot(in.y + c.y.offset({at[0], 0, row, column}), c.y.strides[1],
                   in.w + c.w.offset({0, at[1], r, s}), c.w.strides[0], c.w.sizes[0]);
      }
    }
  }
  return sum;
}

__device__ int backward_filter(const Convolution& c, const PlainTensors& in, const Index& at) {
  int sum = 0;
  for (int p = 0; p < c.y.sizes[2]; ++p) {
    for (int q = 0; q < c.y.sizes[3]; ++q) {
      const int row = p * c.stride[0] + reach(c, 0, at[2]);
      const int column = q * c.stride[1] + reach(c, 1, at[3]);
      if (inside(c.x, row, column)) {
        sum += dot(in.x + c.x.offset({0, at[1], row, column}), c.x.strides[0],
                   in.y + c.y.offset({0, at[0], p, q}), c.y.strides[0], c.x.sizes[0]);
      }
    }
  }
  return sum;
}

__global__ void check_kernel(const __grid_constant__ Convolution c, PlainTensors inputs, Element element,
                             void* output, double tolerance, gpu::Mismatches* tally) {
  const Tensor& shape = c.output();
  gpu::for_each_index(shape.count(), [&](std::size_t index) {
    Index at{};
    for (int axis = 3; axis >= 0; --axis) {
      at[axis] = static_cast<int>(index % shape.sizes[axis]);
      index /= shape.sizes[axis];
    }
    int sum = 0;
    if (c.pass == Pass::Forward) {
      sum = forward(c, inputs, at);
    } else {
      sum = c.pass == Pass::BackwardData ? backward_data(c, inputs, at) : backward_filter(c, inputs, at);
    }
    gpu::check_element(element, output, shape.offset(at), sum, tally, tolerance);
  });
}

}  // namespace

void fill_tensor(const Tensor& tensor, std::uint64_t seed, Element element, void* data, cudaStream_t stream) {
  gpu::fill_elements(element, data, tensor.extent(), SmallInteger{seed}, stream);
}

void check_convolution(const Convolution& convolution, const PlainTensors& inputs, Element element,
                       void* output, double tolerance, gpu::Mismatches* tally, cudaStream_t stream) {
  check_kernel<<<gpu::blocks_for(convolution.output().count()), gpu::block_threads, 0, stream>>>(
      convolution, inputs, element, output, tolerance, tally);
}

}  // namespace sb
