// The only file that includes cudnn-frontend, which is slow to compile.

#include "benchmarks/training/cudnn_graphs.hpp"

#define NV_CUDNN_FRONTEND_USE_DYNAMIC_LOADING
#define CUDNN_FRONTEND_SKIP_JSON_LIB
#include <cudnn_frontend.h>
#include <fmt/ranges.h>

#include <cmath>
#include <future>

#include "benchmarks/library/cudnn_library.hpp"

void* cudnn_frontend::cudnn_dlhandle = nullptr;

namespace sb::training {
namespace {

namespace fe = cudnn_frontend;
using Tensor = std::shared_ptr<fe::graph::Tensor_attributes>;
using Sizes = std::vector<std::int64_t>;

struct Layout {
  Sizes sizes;
  Sizes strides;
  fe::DataType_t type = fe::DataType_t::NOT_SET;
};

Layout image(const Shape& shape, fe::DataType_t type = fe::DataType_t::NOT_SET) {
  return {{shape.batch, shape.channels, shape.height, shape.width},
          {shape.count() / shape.batch, 1, shape.width * shape.channels, shape.channels},
          type};
}

Layout floats(const Shape& shape) {
  return image(shape, fe::DataType_t::FLOAT);
}

/// A graph whose tensors are known by their place in a Call's list.
class Description {
 public:
  explicit Description(Element element) {
    const fe::DataType_t narrow = element == Element::F16 ? fe::DataType_t::HALF : fe::DataType_t::BFLOAT16;
    graph->set_io_data_type(element == Element::F32 ? fe::DataType_t::FLOAT : narrow)
        .set_intermediate_data_type(fe::DataType_t::FLOAT)
        .set_compute_data_type(fe::DataType_t::FLOAT);
  }

  Tensor input(int place, const Layout& layout) const {
    Tensor tensor = graph->tensor(fe::graph::Tensor_attributes());
    lay_out(*tensor, place, layout);
    return tensor;
  }

  static void output(const Tensor& tensor, int place, const Layout& layout) {
    lay_out(tensor->set_output(true), place, layout);
  }

  std::shared_ptr<fe::graph::Graph> graph = std::make_shared<fe::graph::Graph>();

 private:
  static void lay_out(fe::graph::Tensor_attributes& tensor, int place, const Layout& layout) {
    tensor.set_uid(place + 1).set_dim(layout.sizes).set_stride(layout.strides).set_data_type(layout.type);
  }
};

/// What attention's two passes share.
struct Heads {
  Heads(const Shape& input, const Attention& attention)
      : size(input.channels / (attention.heads + 2 * attention.key_value_heads)),
        queries(strided(input, attention.heads, input.channels)),
        keys(strided(input, attention.key_value_heads, input.channels)),
        output(strided(input, attention.heads, attention.heads * size)),
        statistics{{input.batch, attention.heads, input.height, 1},
                   {attention.heads * input.height, input.height, 1, 1},
                   fe::DataType_t::FLOAT} {}

  Layout strided(const Shape& input, int heads, std::int64_t row) const {
    return {{input.batch, heads, input.height, size}, {input.height * row, size, row, 1}};
  }

  template <class Attributes>
  Attributes attributes(const Description& description, const Attention& attention, bool training) const {
    Attributes settings;
    settings.set_attn_scale(1 / std::sqrt(static_cast<float>(size))).set_causal_mask(attention.causal);
    if (training && attention.dropout > 0) {
      const Layout number = image({}, fe::DataType_t::INT64);
      settings.set_dropout(attention.dropout, description.input(5, number), description.input(6, number));
    }
    return settings;
  }

  std::int64_t size;
  Layout queries;
  Layout keys;
  Layout output;
  Layout statistics;
};

template <class Attributes>
Attributes sliding(const Window& window) {
  Attributes attributes;
  attributes.set_padding({window.padding, window.padding})
      .set_stride({window.stride, window.stride})
      .set_dilation({1, 1});
  return attributes;
}

std::string text_of(const Shape& shape) {
  return fmt::format("{}x{}x{}x{}", shape.batch, shape.height, shape.width, shape.channels);
}

void check(const fe::error_t& status, const std::string& name) {
  if (status.is_bad()) {
    constexpr std::size_t longest_cause = 300;
    cudnn::fail(fmt::format("cuDNN refused {}: {}", name, status.err_msg.substr(0, longest_cause)));
  }
}

}  // namespace

class CudnnGraphs::Operations {
 public:
  Operations(gpu::Device& device, const Settings& given) : settings(given), device_(device) {
    static std::once_flag once;
    std::call_once(once, [] { fe::cudnn_dlhandle = cudnn::library().handle(); });
  }

  /// `name` says all that sets the operation apart. One that `is_compiled` takes 0.5 s or more, so it gets a
  /// thread.
  Call add(const std::string& name, bool is_compiled, const std::function<void(Description&)>& describe) {
    Built& built = built_[name];
    if (!built.graph) {
      Description description(settings.element());
      describe(description);
      built = {is_compiled ? cudnn::start(device_.stream()) : handle_, description.graph};
      builds_.push_back(
          std::async(is_compiled ? std::launch::async : std::launch::deferred, [=, this, &built] {
            device_.activate();
            build(*built.graph, name, built.handle.get(), is_compiled);
          }));
    }
    return [this, &built, name](const std::vector<const void*>& tensors) {
      std::unordered_map<std::int64_t, void*> addresses;
      for (std::int64_t place = 0; place < std::ssize(tensors); ++place) {
        if (tensors[place] != nullptr) {
          addresses[place + 1] = const_cast<void*>(tensors[place]);
        }
      }
      check(built.graph->execute(built.handle.get(), addresses, workspace_.data()), name);
    };
  }

  void finish() {
    for (std::future<void>& each : builds_) {
      each.get();
    }
    std::int64_t bytes = 0;
    for (const auto& [name, built] : built_) {
      bytes = std::max(bytes, built.graph->get_workspace_size());
    }
    workspace_ = gpu::Buffer(bytes);
  }

  Settings settings;

 private:
  struct Built {
    /// A thread needs a handle of its own, and the graph goes on using it.
    std::shared_ptr<cudnnContext> handle;
    std::shared_ptr<fe::graph::Graph> graph;
  };

  void build(fe::graph::Graph& graph, const std::string& name, cudnnHandle_t handle, bool is_compiled) const {
    using enum fe::NumericalNote_t;
    constexpr std::int64_t largest_convolution_workspace = std::int64_t{1} << 30;
    check(graph.validate(), name);
    check(graph.build_operation_graph(handle), name);
    // Merely listing engines can compile one.
    check(
        graph.create_execution_plans(is_compiled ? std::vector{fe::HeurMode_t::A}
                                                 : std::vector{fe::HeurMode_t::A, fe::HeurMode_t::FALLBACK}),
        name);
    graph.deselect_numeric_notes({NONDETERMINISTIC, DOWN_CONVERT_INPUTS});
    if (settings.element() == Element::F32 && !settings.tf32) {
      graph.deselect_numeric_notes({TENSOR_CORE});
    }
    if (!is_compiled) {
      graph.deselect_behavior_notes({fe::BehaviorNote_t::RUNTIME_COMPILATION})
          .deselect_workspace_greater_than(largest_convolution_workspace);
    }
    check(graph.check_support(), name);
    check(graph.build_plans(), name);
  }

  gpu::Device& device_;
  std::shared_ptr<cudnnContext> handle_ = cudnn::start(device_.stream());
  std::map<std::string, Built> built_;
  gpu::Buffer workspace_;
  /// Last, since their threads use the rest.
  std::vector<std::future<void>> builds_;
};

CudnnGraphs::CudnnGraphs(gpu::Device& device, const Settings& settings)
    : operations_(std::make_unique<Operations>(device, settings)) {}

CudnnGraphs::~CudnnGraphs() = default;

void CudnnGraphs::finish() {
  operations_->finish();
}

CudnnGraphs::Call CudnnGraphs::convolution(Pass pass, const Shape& input, const Shape& output,
                                           const Window& window, bool bias_and_relu) {
  const std::string name =
      fmt::format("{} a convolution from {} to {} over {} pixels{}",
                  std::array{"the output of", "the input's gradient in", "the filter's gradient in"}.at(
                      static_cast<int>(pass)),
                  text_of(input), text_of(output), window.size, bias_and_relu ? " with a bias" : "");
  return operations_->add(name, false, [&](Description& description) {
    fe::graph::Graph& graph = *description.graph;
    const std::array layouts = {
        image(input), image({output.channels, window.size, window.size, input.channels}), image(output)};
    const auto given = [&](int place) { return description.input(place, layouts.at(place)); };
    if (pass == Pass::InputGradient) {
      Description::output(
          graph.conv_dgrad(given(2), given(1), sliding<fe::graph::Conv_dgrad_attributes>(window)), 0,
          layouts[0]);
    } else if (pass == Pass::FilterGradient) {
      Description::output(
          graph.conv_wgrad(given(2), given(0), sliding<fe::graph::Conv_wgrad_attributes>(window)), 1,
          layouts[1]);
    } else {
      Tensor result = graph.conv_fprop(given(0), given(1), sliding<fe::graph::Conv_fprop_attributes>(window));
      if (bias_and_relu) {
        const auto mode = [](fe::PointwiseMode_t chosen) {
          return fe::graph::Pointwise_attributes().set_mode(chosen);
        };
        result = graph.pointwise(result, description.input(3, image({.channels = output.channels})),
                                 mode(fe::PointwiseMode_t::ADD));
        result = graph.pointwise(result, mode(fe::PointwiseMode_t::RELU_FWD));
      }
      Description::output(result, 2, layouts[2]);
    }
  });
}

CudnnGraphs::Call CudnnGraphs::layer_norm(const Shape& shape, const LayerNorm& norm, bool centred) {
  return operations_->add("a norm of " + text_of(shape), true, [&](Description& description) {
    fe::graph::Graph& graph = *description.graph;
    const bool training = operations_->settings.training;
    const auto phase = training ? fe::NormFwdPhase_t::TRAINING : fe::NormFwdPhase_t::INFERENCE;
    const Layout rows = image({shape.rows(), 1, 1, shape.channels});
    const Layout by_channel = image({.channels = shape.channels});
    const Tensor input = description.input(0, rows);
    const Tensor scale = description.input(1, by_channel);
    Tensor epsilon = graph.tensor(norm.epsilon);
    std::array<Tensor, 3> results;
    if (centred) {
      results =
          graph.layernorm(input, scale, description.input(2, by_channel),
                          fe::graph::Layernorm_attributes().set_forward_phase(phase).set_epsilon(epsilon));
    } else {
      const auto [output, inverse_deviation] = graph.rmsnorm(
          input, scale, fe::graph::Rmsnorm_attributes().set_forward_phase(phase).set_epsilon(epsilon));
      results = {output, nullptr, inverse_deviation};
    }
    Description::output(results[0], 3, rows);
    for (int i = centred ? 1 : 2; training && i < 3; ++i) {
      Description::output(results.at(i), 3 + i, floats({.batch = shape.rows()}));
    }
  });
}

CudnnGraphs::Call CudnnGraphs::layer_norm_backward(const Shape& shape, bool centred) {
  return operations_->add(
      "the gradients of a norm of " + text_of(shape), true, [&](Description& description) {
        fe::graph::Graph& graph = *description.graph;
        const Layout rows = image({shape.rows(), 1, 1, shape.channels});
        const Layout by_channel = image({.channels = shape.channels});
        const Layout by_row = floats({.batch = shape.rows()});
        const Tensor input = description.input(0, rows);
        const Tensor scale = description.input(1, by_channel);
        const Tensor gradient = description.input(3, rows);
        const Tensor inverse_deviation = description.input(5, by_row);
        const auto [input_gradient, scale_gradient, shift_gradient] =
            centred ? graph.layernorm_backward(
                          gradient, input, scale,
                          fe::graph::Layernorm_backward_attributes().set_saved_mean_and_inv_variance(
                              description.input(4, by_row), inverse_deviation))
                    : graph.rmsnorm_backward(gradient, input, scale, inverse_deviation,
                                             fe::graph::Rmsnorm_backward_attributes().has_dbias(false));
        Description::output(input_gradient, 6, rows);
        Description::output(scale_gradient, 7, by_channel);
        if (centred) {
          Description::output(shift_gradient, 2, by_channel);
        }
      });
}

CudnnGraphs::Call CudnnGraphs::attention(const Shape& input, const Attention& attention) {
  return operations_->add("attention over " + text_of(input), true, [&](Description& description) {
    const bool training = operations_->settings.training;
    const Heads heads(input, attention);
    const auto [output, statistics] =
        description.graph->sdpa(description.input(0, heads.queries), description.input(1, heads.keys),
                                description.input(2, heads.keys),
                                heads.attributes<fe::graph::SDPA_attributes>(description, attention, training)
                                    .set_generate_stats(training));
    Description::output(output, 3, heads.output);
    if (training) {
      Description::output(statistics, 4, heads.statistics);
    }
  });
}

CudnnGraphs::Call CudnnGraphs::attention_backward(const Shape& input, const Attention& attention) {
  return operations_->add(
      "the gradients of attention over " + text_of(input), true, [&](Description& description) {
        const Heads heads(input, attention);
        auto attributes = heads.attributes<fe::graph::SDPA_backward_attributes>(description, attention, true);
        // Before 9.15.1 other lengths need a padding mask, and the one that the frontend would add is copied
        // from host memory that is gone when a CUDA graph replays.
        if (input.height % 128 != 0 && SB_CUDNN(cudnnGetVersion)() < 91501) {
          const Layout lengths = image({.batch = input.batch}, fe::DataType_t::INT32);
          attributes.set_padding_mask(true)
              .set_seq_len_q(description.input(11, lengths))
              .set_seq_len_kv(description.input(12, lengths));
        }
        const auto [queries, keys, values] = description.graph->sdpa_backward(
            description.input(0, heads.queries), description.input(1, heads.keys),
            description.input(2, heads.keys), description.input(3, heads.output),
            description.input(7, heads.output), description.input(4, heads.statistics),
            attributes.set_deterministic_algorithm(true));
        Description::output(queries, 8, heads.queries);
        Description::output(keys, 9, heads.keys);
        Description::output(values, 10, heads.keys);
      });
}

}  // namespace sb::training
