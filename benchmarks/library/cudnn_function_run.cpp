#include <fmt/core.h>

#include <cmath>

#include "benchmarks/library/convolution_kernels.hpp"
#include "benchmarks/library/cudnn_library.hpp"
#include "benchmarks/library/library_run.hpp"
#include "core/error.hpp"

// The cases name algorithms by the numbers of cuDNN's older interface, so that is the one to call.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace sb {
namespace {

using cudnn::check;
using cudnn::Handle;
using cudnn::make;

/// A tensor as cuDNN gets it, and again as bytes for the check.
struct Data {
  Data(const Tensor& tensor, std::uint64_t seed, Element element, cudaStream_t stream)
      : typed(bytes_of(element, tensor.extent())), plain(tensor.extent()) {
    fill_tensor(tensor, seed, element, typed.data(), stream);
    fill_tensor(tensor, seed, Element::I8, plain.data(), stream);
  }

  gpu::Buffer typed;
  gpu::Buffer plain;
};

class Call {
 public:
  Call(gpu::Device& device, cudnnHandle_t cudnn, const ConvolutionCase& job, std::uint64_t seed)
      : device_(device),
        cudnn_(cudnn),
        job_(job),
        shape_(job.convolution),
        element_(job.half_data ? Element::F16 : Element::F32),
        x_(shape_.x, 3 * seed, element_, device.stream()),
        w_(shape_.w, 3 * seed + 1, element_, device.stream()),
        y_(shape_.y, 3 * seed + 2, element_, device.stream()) {
    const cudnnDataType_t type = job.half_data ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;
    check(SB_CUDNN(cudnnSetTensorNdDescriptor)(x_layout_.get(), type, 4, shape_.x.sizes.data(),
                                               shape_.x.strides.data()));
    check(SB_CUDNN(cudnnSetTensorNdDescriptor)(y_layout_.get(), type, 4, shape_.y.sizes.data(),
                                               shape_.y.strides.data()));
    check(SB_CUDNN(cudnnSetFilterNdDescriptor)(w_layout_.get(), type, CUDNN_TENSOR_NCHW, 4,
                                               shape_.w.sizes.data()));
    check(SB_CUDNN(cudnnSetConvolutionNdDescriptor)(
        operation_.get(), 2, shape_.padding.data(), shape_.stride.data(), shape_.dilation.data(),
        shape_.mirrored ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION,
        job.half_sums ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT));
    check(SB_CUDNN(cudnnSetConvolutionMathType)(
        operation_.get(), job.tensor_cores ? CUDNN_TENSOR_OP_MATH : CUDNN_DEFAULT_MATH));

    // The three passes have the same calls, with the tensors in other places.
    const Operand<cudnnTensorDescriptor_t> x{x_layout_.get(), x_.typed};
    const Operand<cudnnFilterDescriptor_t> w{w_layout_.get(), w_.typed};
    const Operand<cudnnTensorDescriptor_t> y{y_layout_.get(), y_.typed};
    if (shape_.pass == Pass::Forward) {
      set_up<cudnnConvolutionFwdAlgoPerf_t>(x, w, y, SB_CUDNN(cudnnFindConvolutionForwardAlgorithm),
                                            SB_CUDNN(cudnnGetConvolutionForwardWorkspaceSize),
                                            SB_CUDNN(cudnnConvolutionForward));
    } else if (shape_.pass == Pass::BackwardData) {
      set_up<cudnnConvolutionBwdDataAlgoPerf_t>(w, y, x, SB_CUDNN(cudnnFindConvolutionBackwardDataAlgorithm),
                                                SB_CUDNN(cudnnGetConvolutionBackwardDataWorkspaceSize),
                                                SB_CUDNN(cudnnConvolutionBackwardData));
    } else {
      set_up<cudnnConvolutionBwdFilterAlgoPerf_t>(
          x, y, w, SB_CUDNN(cudnnFindConvolutionBackwardFilterAlgorithm),
          SB_CUDNN(cudnnGetConvolutionBackwardFilterWorkspaceSize), SB_CUDNN(cudnnConvolutionBackwardFilter));
    }
  }

  void run() {
    Context& context = device_.context();
    gpu::poison(output_->data(), output_->bytes(), device_.stream());
    const Workload workload{
        .bytes = static_cast<double>(x_.typed.bytes() + w_.typed.bytes() + y_.typed.bytes()),
        .operations = 2 * shape_.multiply_adds()};
    const Measurement measurement =
        gpu::measure(device_, workload, library_sampling(context, true), enqueue_);
    const bool right =
        device_.verify(job_.name, output_->data(), output_->bytes(), [&](gpu::Mismatches* tally) {
          check_convolution(
              shape_,
              {x_.plain.data<std::int8_t>(), w_.plain.data<std::int8_t>(), y_.plain.data<std::int8_t>()},
              element_, output_->data(), tolerance(), tally, device_.stream());
        });
    if (right) {
      context.report_time(job_.name + "_time", measurement, 1e6);
    }
  }

 private:
  template <class Layout>
  struct Operand {
    Layout layout;
    const gpu::Buffer& buffer;
  };

  template <class Performance>
  void set_up(auto first, auto second, auto output, auto find, auto size_workspace, auto convolve) {
    auto algorithm = static_cast<decltype(Performance::algo)>(job_.algorithm.value_or(0));
    if (!job_.algorithm || device_.context().arguments().flag("enable_auto_algo")) {
      Performance best{};
      int found = 0;
      check(find(cudnn_, first.layout, second.layout, operation_.get(), output.layout, 1, &found, &best));
      algorithm = best.algo;
    }
    algorithm_ = algorithm;
    std::size_t bytes = 0;
    check(size_workspace(cudnn_, first.layout, second.layout, operation_.get(), output.layout, algorithm,
                         &bytes));
    workspace_ = gpu::Buffer(bytes);
    output_ = &output.buffer;
    enqueue_ = [=, this] {
      constexpr float one = 1;
      constexpr float zero = 0;
      check(convolve(cudnn_, &one, first.layout, first.buffer.data(), second.layout, second.buffer.data(),
                     operation_.get(), algorithm, workspace_.data(), workspace_.bytes(), &zero, output.layout,
                     output_->data()));
    };
  }

  /// Algorithms that multiply directly are exact. Winograd and FFT round on the way, and so do sums in half.
  double tolerance() const {
    const int direct_algorithms = shape_.pass == Pass::Forward ? 3 : 2;
    const double typical_output = 2 * std::sqrt(shape_.multiply_adds() / shape_.output().count());
    return algorithm_ < direct_algorithms && !job_.half_sums ? 0 : typical_output / (job_.half_data ? 4 : 50);
  }

  gpu::Device& device_;
  cudnnHandle_t cudnn_;
  const ConvolutionCase& job_;
  const Convolution& shape_;
  Element element_;
  Data x_;
  Data w_;
  Data y_;
  Handle<cudnnTensorStruct> x_layout_ = cudnn::make_tensor_layout();
  Handle<cudnnTensorStruct> y_layout_ = cudnn::make_tensor_layout();
  Handle<cudnnFilterStruct> w_layout_ =
      make(SB_CUDNN(cudnnCreateFilterDescriptor), SB_CUDNN(cudnnDestroyFilterDescriptor));
  Handle<cudnnConvolutionStruct> operation_ =
      make(SB_CUDNN(cudnnCreateConvolutionDescriptor), SB_CUDNN(cudnnDestroyConvolutionDescriptor));
  int algorithm_ = 0;
  gpu::Buffer workspace_;
  const gpu::Buffer* output_ = nullptr;
  std::function<void()> enqueue_;
};

}  // namespace

void run_cudnn_function(Context& context) {
  gpu::Device device(context);
  const Handle<cudnnContext> library = cudnn::start(device.stream());
  const Arguments& arguments = context.arguments();
  const bool asked = arguments.given("config_json_str");
  for (const std::string& text : asked ? arguments.texts("config_json_str") : default_convolution_cases()) {
    const ConvolutionCase job = parse_convolution_case(text);
    context.try_case(job.name, asked,
                     [&] { Call(device, library.get(), job, arguments.integer("random_seed")).run(); });
  }
}

}  // namespace sb
