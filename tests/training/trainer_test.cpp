// These need a GPU, and are skipped without one. parity.py holds the arithmetic against PyTorch's.

#include <cmath>

#include "benchmarks/runners.hpp"
#include "benchmarks/training/trainer.hpp"
#include "tests/gpu/on_gpu.hpp"
#include "tests/support/assertions.hpp"
#include "tests/training/model_job.hpp"

namespace sb::test {
namespace {

using namespace training;

Given small(const std::string& model) {
  if (model == "lstm") {
    return {{"batch_size", "8"},   {"seq_len", "6"},    {"input_size", "16"},
            {"hidden_size", "64"}, {"num_layers", "2"}, {"num_classes", "4"}};
  }
  if (find_parameter(benchmark_named(model), "image_size") != nullptr) {
    return {{"batch_size", "8"}, {"image_size", "64"}};
  }
  return {{"batch_size", "8"},          {"seq_len", "32"},
          {"hidden_size", "128"},       {"num_hidden_layers", "2"},
          {"num_attention_heads", "2"}, {"num_key_value_heads", "2"},
          {"intermediate_size", "256"}};
}

class Training : public OnGpu {
 protected:
  Outcome run_small(const std::string& model, Given more) {
    more.merge(small(model));
    more.emplace("num_warmup", "3");
    more.emplace("num_steps", "20");
    uplink_.readings.clear();
    return uplink_.run(gpu_runners(), model, more);
  }

  double value(const std::string& metric) const { return uplink_.readings.at(metric).value; }
};

class EachModel : public Training, public testing::WithParamInterface<std::pair<std::string, std::string>> {};

TEST_P(EachModel, TheLossFallsOnAFixedBatchAndARoundRepeatsBitForBit) {
  const auto [model, precision] = GetParam();
  ModelJob job(model, small(model), uplink_);
  gpu::Device device(job.context());
  const Network network = network_named(model, small(model));
  const bool is_lstm = model == std::string("lstm");
  Trainer trainer(device, network,
                  {.precision = *find_precision(precision), .learning_rate = is_lstm ? 0.2F : 2e-3F});
  Rounds rounds(trainer, Company::Alone);
  const std::vector<StepReport> steps = rounds.run(round_steps);
  EXPECT_LT(steps.back().loss, 0.95 * steps.front().loss);
  const Findings findings = rounds.finish();
  EXPECT_EQ(findings.odd_rounds(), 0);
  EXPECT_FALSE(findings.overflowed);
}

INSTANTIATE_TEST_SUITE_P(
    Training, EachModel,
    testing::Values(std::pair("bert-base", "float16"), std::pair("gpt2-small", "float32"),
                    std::pair("gpt2-small", "fp8_hybrid"), std::pair("llama2-7b", "bfloat16"),
                    std::pair("lstm", "float16"), std::pair("resnet18", "bfloat16"),
                    std::pair("densenet121", "float32"), std::pair("vgg11_bn", "float16")));

// PyTorch cannot be given the same dropout, so the gradient is held against the slope of the loss itself.
TEST_F(Training, WithDropoutTheGradientIsTheSlopeOfTheLoss) {
  ModelJob job("bert-base", {}, uplink_);
  gpu::Device device(job.context());
  Trainer trainer(device, network_named("bert-base", small("bert-base")),
                  {.precision = *find_precision("float32"), .tf32 = false, .learning_rate = 0});
  const auto read = [&](const std::byte* address, std::size_t count) {
    std::vector<float> values(count);
    gpu::check(cudaMemcpy(values.data(), address, count * sizeof(float), cudaMemcpyDefault), "a copy");
    return values;
  };
  trainer.start_round(Company::Alone);
  const double first_loss = trainer.step(1).front().loss;
  std::map<int, std::vector<float>> gradients;
  for (int i = 0; i < std::ssize(trainer.network().weights); ++i) {
    gradients[i] = read(trainer.weights().gradient(i), trainer.network().weights[i].stored());
  }
  EXPECT_NE(trainer.step(1).front().loss, first_loss) << "each step drops other elements";

  for (const auto& entry : gradients) {
    const std::vector<float>& gradient = entry.second;
    double squares = 0;
    for (const float each : gradient) {
      squares += each * each;
    }
    const auto loss_after = [&](double distance) {
      trainer.start_round(Company::Alone);
      gpu::synchronize(device.stream());
      std::vector<float> values = read(trainer.weights().values(entry.first), gradient.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] += static_cast<float>(distance * gradient[i] / std::sqrt(squares));
      }
      gpu::check(cudaMemcpyAsync(trainer.weights().values(entry.first), values.data(),
                                 values.size() * sizeof(float), cudaMemcpyDefault, device.stream()),
                 "a copy");
      return trainer.step(1).front().loss;
    };
    constexpr double distance = 0.02;
    EXPECT_NEAR((loss_after(distance) - loss_after(-distance)) / (2 * distance), std::sqrt(squares),
                0.01 * std::sqrt(squares) + 2e-5)
        << trainer.network().weights[entry.first].name;
  }
}

TEST_F(Training, ASeedHasOneFingerprintHoweverLongTheRun) {
  const Given both = {{"precision", "float16"}, {"model_action", "train inference"}};
  ASSERT_EQ(run_small("resnet18", both), Outcome::Passed) << uplink_.problem_text();
  const auto first = uplink_.readings;
  EXPECT_EQ(first.at("fp16_train_step_time").evidence->quality.iterations, 20);
  EXPECT_NEAR(value("fp16_train_throughput") * value("fp16_train_step_time"), 8000, 1e-6);
  EXPECT_LE(value("fp16_inference_step_time_50"), value("fp16_inference_step_time_99.9"));

  for (const auto& [name, same] : {std::pair("num_steps", true), std::pair("deterministic_seed", false)}) {
    Given changed = both;
    changed[name] = "5";
    ASSERT_EQ(run_small("resnet18", changed), Outcome::Passed);
    for (const char* metric :
         {"fp16_train_fingerprint", "fp16_train_fingerprint_basis", "fp16_inference_fingerprint"}) {
      EXPECT_EQ(value(metric) == first.at(metric).value, same) << name << ' ' << metric;
    }
  }
}

TEST_F(Training, OneFlippedBitInOneRoundIsWrongData) {
  for (const std::string action : {"train", "inference"}) {
    int round = 0;
    uplink_.plant_fault = [&](std::span<std::byte> weights) {
      // Inference shows only what reaches the logits.
      if (++round == 2) {
        flip_bit(weights, action == "train" ? 0 : 1, action == "train" ? 0 : 2);
      }
    };
    EXPECT_EQ(run_small("resnet18", {{"precision", "bfloat16"}, {"model_action", action}}), Outcome::Failed);
    EXPECT_THAT(uplink_.problem_text(),
                HasSubstr("bf16_" + action + " gave other bits from the same seed in 1 of 3 rounds"));
    EXPECT_THAT(uplink_.readings, IsEmpty());
  }
}

TEST_F(Training, AModelTooLargeSaysWhatItNeeds) {
  EXPECT_EQ(uplink_.run(gpu_runners(), "llama2-70b", {{"precision", "float32"}, {"batch_size", "1"}}),
            Outcome::NotRun);
  EXPECT_THAT(uplink_.problem_text(),
              testing::ContainsRegex("skipped fp32_train: it needs 10[0-9][0-9].[0-9] GiB of GPU memory"));
}

TEST_F(Training, APrecisionThatTheModelLacksIsSkippedButNoneAtAllIsNoPass) {
  EXPECT_EQ(run_small("lstm", {{"precision", "fp8_hybrid float32"}}), Outcome::Passed)
      << uplink_.problem_text();
  EXPECT_EQ(run_small("lstm", {{"precision", "fp8_hybrid int8"}}), Outcome::NotRun);
}

}  // namespace
}  // namespace sb::test
