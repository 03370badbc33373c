#include "tests/support/assertions.hpp"
#include "tests/training/model_job.hpp"

namespace sb::test {
namespace {

TEST(Models, NetworksHaveTorchvisionsParameterCounts) {
  const std::map<std::string, std::int64_t> published = {
      {"resnet18", 11689512},          {"resnet34", 21797672},
      {"resnet50", 25557032},          {"resnet101", 44549160},
      {"resnet152", 60192808},         {"wide_resnet50_2", 68883240},
      {"wide_resnet101_2", 126886696}, {"densenet121", 7978856},
      {"densenet161", 28681000},       {"densenet169", 14149480},
      {"densenet201", 20013928},       {"vgg11", 132863336},
      {"vgg11_bn", 132868840},         {"vgg13", 133047848},
      {"vgg13_bn", 133053736},         {"vgg16", 138357544},
      {"vgg16_bn", 138365992},         {"vgg19", 143667240},
      {"vgg19_bn", 143678248}};
  for (const std::string& name : training::cnn_names()) {
    EXPECT_EQ(network_named(name).parameter_count(), published.at(name)) << name;
  }
}

TEST(Models, TransformersHaveThePublishedParameterCounts) {
  // Llama's counts include a head over its 32,000 tokens, which the others share with the embedding.
  const std::map<std::string, std::int64_t> published = {
      {"bert-base", 109482240},   {"bert-large", 335141888},   {"gpt2-small", 124439808},
      {"gpt2-medium", 354823168}, {"gpt2-large", 774030080},   {"gpt2-xl", 1557611200},
      {"llama2-7b", 6738415616},  {"llama2-13b", 13015864320}, {"llama2-70b", 68976648192}};
  for (const auto& [name, count] : published) {
    const training::Network network = network_named(name);
    const std::int64_t hidden = network.values[1].channels;
    const std::int64_t their_head = name.starts_with("llama") ? 32000 * hidden : 0;
    EXPECT_EQ(network.parameter_count() - 100 * (hidden + 1) + their_head, count) << name;
  }
}

TEST(Models, AnLstmCountsItsWeightsButNotTheirPadding) {
  const Given sizes = {{"input_size", "5"},
                       {"hidden_size", "8"},
                       {"num_layers", "2"},
                       {"bidirectional", "true"},
                       {"num_classes", "3"}};
  EXPECT_EQ(network_named("lstm", sizes).parameter_count(),
            2 * 32 * (5 + 8 + 2) + 2 * 32 * (16 + 8 + 2) + 3 * 17);
}

TEST(Models, ArithmeticIsThatOfThePublishedModels) {
  const auto multiply_adds = [](const char* name) {
    return network_named(name, {{"batch_size", "1"}}).operations(false) / 2e9;
  };
  EXPECT_NEAR(multiply_adds("resnet50"), 4.09, 0.01);
  EXPECT_NEAR(multiply_adds("vgg16"), 15.47, 0.01);
  EXPECT_NEAR(multiply_adds("densenet121"), 2.83, 0.01);
  const training::Network bert = network_named("bert-base", {{"batch_size", "1"}});
  EXPECT_NEAR(bert.operations(true), 6.0 * 512 * 12 * (12 * 768 * 768 + 2 * 512 * 768), 1e7);
}

TEST(Models, SizesThatDoNotFitTogetherAreNamed) {
  const auto error = [](const char* model, const Given& given) {
    return input_error_of([&] { network_named(model, given); });
  };
  EXPECT_THAT(error("bert-base", {{"seq_len", "513"}}), HasSubstr("only 512 positions"));
  EXPECT_THAT(error("bert-base", {{"num_attention_heads", "7"}}), HasSubstr("multiples of 8"));
  EXPECT_THAT(error("llama2-7b", {{"num_key_value_heads", "5"}}),
              HasSubstr("multiple of num_key_value_heads"));
  EXPECT_THAT(error("vgg16", {{"image_size", "31"}}), HasSubstr("too small"));
  EXPECT_THAT(error("vgg16", {{"image_size", "8192"}}), HasSubstr("at most"));
}

}  // namespace
}  // namespace sb::test
