// SuperBench runs these through PyTorch, which is why its results and ours know them as pytorch-*.

#include <algorithm>

#include "benchmarks/parameters.hpp"
#include "benchmarks/training/models.hpp"

namespace sb {
namespace {

using enum ValueType;

/// The limits keep every product of sizes within 64 bits.
Parameter size(std::string name, std::optional<int> fallback, std::string help, int maximum = 1 << 16) {
  return positive(std::move(name), fallback, std::move(help), maximum);
}

constexpr int most_layers = 1024;

std::vector<Parameter> shared_parameters() {
  return {
      size("batch_size", 32, "Samples in each rank's step."),
      {.name = "precision",
       .fallback = "float32 float16",
       .help =
           "Models run in float32, float16 and bfloat16, and transformers in fp8_hybrid and fp8_e4m3 too. "
           "Others are skipped.",
       .is_list = true,
       .choices = {"float32", "float16", "bfloat16", "fp8_hybrid", "fp8_e4m3", "fp8_e5m2", "float64", "uint8",
                   "int8", "int16", "int32", "int64"}},
      {.name = "model_action",
       .fallback = "train",
       .help = "A training step is the forward pass, the backward pass and the update.",
       .is_list = true,
       .choices = {"train", "inference"}},
      warm_up_count("num_warmup", "steps"),
      {.name = "num_steps", .type = Integer, .help = "Timed steps; unset, or 0 or less, sets no count."},
      flag("force_fp32", "float32 does not use TF32."),
      flag("exclude_copy_time", "The input is not copied from the host in each step."),
      {.name = "deterministic_seed",
       .type = Integer,
       .fallback = "42",
       .help = "Of weights, data and dropout."},
      flag("enable_determinism",
           "Also report the deterministic_* metrics. Training is always deterministic."),
      positive("check_frequency", 100, "Steps between the samples behind those metrics."),
      flag("no_gpu", "Cannot be honoured: the benchmark is reported as not run."),
      no_effect("sample_count", Integer, "each rank trains on one batch"),
      no_effect("num_workers", Integer, "there is no data loader"),
      no_effect("pin_memory", Flag, "the input is always pinned"),
      no_effect("log_n_steps", Integer, "results keep the steps' times"),
      no_effect("distributed_impl", Word, "the ranks of a group always train together"),
      no_effect("distributed_backend", Word, "they use NCCL")};
}

std::vector<Metric> metrics() {
  using enum Better;
  constexpr Reporting each = Reporting::EachRank;
  return {
      {"{precision}_train_step_time", "ms", Lower, "training",
       "A step; in a group, each step counts as long as its slowest rank's. The precision is fp32, fp16, "
       "bf16, fp8_hybrid or fp8_e4m3.",
       each, MetricRole::GroupPace},
      {"{precision}_train_throughput", "samples/s", Higher, "training", "Of one rank, at that pace.", each,
       MetricRole::GroupPace},
      {"{precision}_train_compute_time", "ms", Lower, "training",
       "In a group: this rank's own work in a step.", each, MetricRole::OwnWork},
      {"{precision}_train_wait_time", "ms", Neither, "training",
       "In a group: its wait for the summed gradients, after its backward pass.", each, MetricRole::Waiting},
      {"{precision}_inference_step_time", "ms", Lower, "inference", "A forward pass."},
      {"{precision}_inference_throughput", "samples/s", Higher, "inference", "At that pace."},
      {"{precision}_inference_step_time_{percentile}", "ms", Lower, "inference",
       "At 50, 90, 95, 99 and 99.9 percent."},
      {"{precision}_inference_throughput_{percentile}", "samples/s", Higher, "inference", "Likewise."},
      {"{precision}_{action}_fingerprint", "", Neither, "the model's results",
       "A hash of logits, losses, gradients and weights, over steps that this GPU takes alone.", each,
       MetricRole::Fingerprint},
      {"{precision}_{action}_fingerprint_basis", "", Neither, "the model's results",
       "A hash of the GPU's model, the software and the parameters. Where it is equal, fingerprints must be.",
       each, MetricRole::FingerprintBasis},
      {"deterministic_config_{parameter}", "", Neither, "the model's settings",
       "With enable_determinism: a parameter's value."},
      {"deterministic_{quantity}", "", Neither, "the model's results",
       "With enable_determinism: the mean loss, act_mean and step of the samples, and their check_count. In "
       "a group each ends in `_rank` and the rank."}};
}

Descriptor describe_model(std::string name, std::string summary, std::vector<Parameter> parameters,
                          std::vector<Variant> variants = {}) {
  std::ranges::move(shared_parameters(), std::back_inserter(parameters));
  return {.name = std::move(name),
          .summary = std::move(summary),
          .scope = Scope::Gpu,
          .worker = WorkerKind::Gpu,
          .parameters = std::move(parameters),
          .metrics = metrics(),
          .check = [](const Arguments& arguments) { training::network_of(arguments); },
          .engine = "native",
          .variants = std::move(variants)};
}

Variant transformer_variant(const std::string& name, std::string architecture, int hidden, int layers,
                            int heads, int inner = 0, int key_value_heads = 0) {
  Variant variant{"pytorch-" + name,
                  {{"architecture", std::move(architecture)},
                   {"hidden_size", std::to_string(hidden)},
                   {"num_hidden_layers", std::to_string(layers)},
                   {"num_attention_heads", std::to_string(heads)}}};
  if (inner > 0) {
    variant.defaults["intermediate_size"] = std::to_string(inner);
  }
  if (key_value_heads > 0) {
    variant.defaults["num_key_value_heads"] = std::to_string(key_value_heads);
  }
  return variant;
}

}  // namespace

training::Network training::network_of(const Arguments& arguments) {
  if (find_parameter(arguments.benchmark(), "architecture") != nullptr) {
    return transformer(arguments);
  }
  return find_parameter(arguments.benchmark(), "model_type") != nullptr ? cnn(arguments) : lstm(arguments);
}

Descriptor describe_transformer() {
  return describe_model(
      "Transformers", "Training and inference of a transformer, checked bit for bit.",
      {{.name = "architecture", .help = "The kind of transformer.", .choices = {"bert", "gpt2", "llama"}},
       size("hidden_size", {}, "Width of the model."),
       size("num_hidden_layers", {}, "Blocks.", most_layers),
       size("num_attention_heads", {}, "Heads of the queries."),
       size("num_key_value_heads", {}, "Heads of the keys and values; unset means as many."),
       size("intermediate_size", {}, "Width of the feed-forward part; unset means four times hidden_size.",
            1 << 18),
       size("seq_len", 512, "Tokens in a sample."),
       size("num_classes", 100, "Outputs of the head.")},
      {transformer_variant("bert-base", "bert", 768, 12, 12, 3072),
       transformer_variant("bert-large", "bert", 1024, 24, 16, 4096),
       transformer_variant("gpt2-small", "gpt2", 768, 12, 12),
       transformer_variant("gpt2-medium", "gpt2", 1024, 24, 16),
       transformer_variant("gpt2-large", "gpt2", 1280, 36, 20),
       transformer_variant("gpt2-xl", "gpt2", 1600, 48, 25),
       transformer_variant("llama2-7b", "llama", 4096, 32, 32, 11008, 32),
       transformer_variant("llama2-13b", "llama", 5120, 40, 40, 13824, 40),
       transformer_variant("llama2-70b", "llama", 8192, 80, 64, 28672, 8)});
}

Descriptor describe_cnn() {
  std::vector<Variant> variants;
  for (const std::string& name : training::cnn_names()) {
    variants.push_back({"pytorch-" + name, {{"model_type", name}}});
  }
  return describe_model(
      "Convolutional networks", "Training and inference of a convolutional network, checked bit for bit.",
      {{.name = "model_type", .help = "The network.", .choices = training::cnn_names()},
       size("image_size", 224, "Height and width of a sample.", 1 << 13),
       size("num_classes", 1000, "Classes that occur as labels; the head always has 1000.", 1000)},
      std::move(variants));
}

Descriptor describe_lstm() {
  return describe_model(
      "pytorch-lstm", "Training and inference of a stack of LSTM layers, checked bit for bit.",
      {size("input_size", 256, "Features at each position."), size("hidden_size", 1024, "Width of a layer."),
       size("num_layers", 8, "Layers.", most_layers), flag("bidirectional", "Each layer reads both ways."),
       size("seq_len", 512, "Positions in a sample."), size("num_classes", 100, "Outputs of the head.")});
}

}  // namespace sb
