// cuDNN's graph API has no recurrent layers, so this is its RNN interface.

#include <array>

#include "benchmarks/library/cudnn_library.hpp"
#include "benchmarks/training/kernels/movement.hpp"
#include "benchmarks/training/passes.hpp"
#include "core/error.hpp"

namespace sb::training {
namespace {

using cudnn::check;
using cudnn::Handle;
using cudnn::make;

class Recurrence {
 public:
  Recurrence(const Lstm& stack, const Site& site, Engine& engine)
      : site_(site), queue_(engine.queue), training_(engine.settings.training) {
    const Element element = queue_.element;
    const cudnnDataType_t narrow = element == Element::F16 ? CUDNN_DATA_HALF : CUDNN_DATA_BFLOAT16;
    const cudnnDataType_t type = element == Element::F32 ? CUDNN_DATA_FLOAT : narrow;
    const cudnnMathType_t wide_math = engine.settings.tf32 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH;
    const int directions = stack.bidirectional ? 2 : 1;
    const auto hidden = static_cast<int>(site.out.channels / directions);
    const auto batch = static_cast<int>(site.in.batch);
    const auto length = static_cast<int>(site.in.height);
    check(SB_CUDNN(cudnnSetDropoutDescriptor)(dropout_.get(), handle_.get(), 0, nullptr, 0, 0));
    check(SB_CUDNN(cudnnSetRNNDescriptor_v8)(
        layers_.get(), CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS,
        stack.bidirectional ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT, type,
        CUDNN_DATA_FLOAT, element == Element::F32 ? wide_math : CUDNN_TENSOR_OP_MATH,
        static_cast<int>(site.in.channels), hidden, hidden, stack.layers, dropout_.get(),
        CUDNN_RNN_PADDED_IO_DISABLED));

    const std::vector<int> lengths(batch, length);
    for (const auto& [layout, channels] :
         {std::pair(inputs_.get(), site.in.channels), std::pair(outputs_.get(), site.out.channels)}) {
      check(SB_CUDNN(cudnnSetRNNDataDescriptor)(layout, type, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, length,
                                                batch, static_cast<int>(channels), lengths.data(), nullptr));
    }
    lengths_ = engine.constant(lengths);
    check(SB_CUDNN(cudnnSetTensorNdDescriptor)(states_.get(), type, 3,
                                               std::array{directions * stack.layers, batch, hidden}.data(),
                                               std::array{batch * hidden, hidden, 1}.data()));

    std::size_t workspace_bytes = 0;
    std::size_t reserve_bytes = 0;
    check(SB_CUDNN(cudnnGetRNNTempSpaceSizes)(handle_.get(), layers_.get(), mode(), inputs_.get(),
                                              &workspace_bytes, &reserve_bytes));
    check(SB_CUDNN(cudnnGetRNNWeightSpaceSize)(handle_.get(), layers_.get(), &weight_bytes_));
    workspace_ = gpu::Buffer(workspace_bytes);
    reserve_ = gpu::Buffer(reserve_bytes);
    check_weight_order();
  }

  void forward() const {
    enqueue_positions_first(queue_, site_.in, site_.input, site_.saved);
    check(SB_CUDNN(cudnnRNNForward)(
        handle_.get(), layers_.get(), mode(), lengths_, inputs_.get(), site_.saved, outputs_.get(),
        site_.output, states_.get(), nullptr, nullptr, states_.get(), nullptr, nullptr, weight_bytes_,
        site_.weight(0), workspace_.bytes(), workspace_.data(), reserve_.bytes(), reserve_.data()));
  }

  void backward() const {
    check(SB_CUDNN(cudnnRNNBackwardData_v8)(
        handle_.get(), layers_.get(), lengths_, outputs_.get(), site_.output, site_.output_gradient.first,
        inputs_.get(), queue_.scratch, states_.get(), nullptr, nullptr, nullptr, states_.get(), nullptr,
        nullptr, nullptr, weight_bytes_, site_.weight(0), workspace_.bytes(), workspace_.data(),
        reserve_.bytes(), reserve_.data()));
    // The library can only add to them.
    gpu::check(cudaMemsetAsync(site_.weight_gradient(0), 0, weight_bytes_, queue_.stream),
               "clearing gradients");
    check(SB_CUDNN(cudnnRNNBackwardWeights_v8)(
        handle_.get(), layers_.get(), CUDNN_WGRAD_MODE_ADD, lengths_, inputs_.get(), site_.saved,
        states_.get(), nullptr, outputs_.get(), site_.output, weight_bytes_, site_.weight_gradient(0),
        workspace_.bytes(), workspace_.data(), reserve_.bytes(), reserve_.data()));
  }

 private:
  cudnnForwardMode_t mode() const { return training_ ? CUDNN_FWD_MODE_TRAINING : CUDNN_FWD_MODE_INFERENCE; }

  /// The network's weights serve as cuDNN's weight space, whose order its manual leaves open.
  void check_weight_order() const {
    constexpr int gates = 4;
    const auto matrix_layout = cudnn::make_tensor_layout();
    const auto bias_layout = cudnn::make_tensor_layout();
    const auto matrices = static_cast<int>(site_.weights.size() / 2);
    for (int i = 0; i < matrices; ++i) {
      void* matrix = nullptr;
      void* bias = nullptr;
      check(SB_CUDNN(cudnnGetRNNWeightParams)(handle_.get(), layers_.get(), i / 2, weight_bytes_,
                                              site_.weight(0), i % 2 * gates, matrix_layout.get(), &matrix,
                                              bias_layout.get(), &bias));
      if (matrix != site_.weight(i) || bias != site_.weight(matrices + i)) {
        throw Unavailable("this cuDNN keeps an LSTM's weights in an order that sb does not know");
      }
    }
  }

  Site site_;
  Queue queue_;
  bool training_;
  Handle<cudnnContext> handle_ = cudnn::start(queue_.stream);
  Handle<cudnnDropoutStruct> dropout_ =
      make(SB_CUDNN(cudnnCreateDropoutDescriptor), SB_CUDNN(cudnnDestroyDropoutDescriptor));
  Handle<cudnnRNNStruct> layers_ =
      make(SB_CUDNN(cudnnCreateRNNDescriptor), SB_CUDNN(cudnnDestroyRNNDescriptor));
  Handle<cudnnRNNDataStruct> inputs_ =
      make(SB_CUDNN(cudnnCreateRNNDataDescriptor), SB_CUDNN(cudnnDestroyRNNDataDescriptor));
  Handle<cudnnRNNDataStruct> outputs_ =
      make(SB_CUDNN(cudnnCreateRNNDataDescriptor), SB_CUDNN(cudnnDestroyRNNDataDescriptor));
  Handle<cudnnTensorStruct> states_ = cudnn::make_tensor_layout();
  std::size_t weight_bytes_ = 0;
  const int* lengths_ = nullptr;
  gpu::Buffer workspace_;
  gpu::Buffer reserve_;
};

}  // namespace

Passes passes_of(const Lstm& stack, const Site& site, Engine& engine) {
  const auto recurrence = std::make_shared<const Recurrence>(stack, site, engine);
  return {[=] { recurrence->forward(); }, [=] { recurrence->backward(); }};
}

}  // namespace sb::training
