// Takes two steps of a model without dropout, and one of inference, and writes what parity.py compares.
// Usage: training_dump FOLDER RANK RANKS MODEL PARAMETER=VALUE...

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "benchmarks/training/trainer.hpp"
#include "os/files.hpp"
#include "tests/gpu/on_gpu.hpp"
#include "tests/training/model_job.hpp"

namespace sb::test {
namespace {

using namespace training;
using std::filesystem::path;

/// Ranks meet in a folder, with a file for each rank at each meeting.
class FolderUplink : public Uplink {
 public:
  FolderUplink(path folder, Position position) : folder_(std::move(folder)), position_(std::move(position)) {}

  void send(const Message& message) override {
    if (const auto* arrived = std::get_if<Arrived>(&message)) {
      ++meetings_;
      os::replace_file(file_of(position_.group_rank), arrived->payload);
    }
  }

  Message receive() override {
    Gathered gathered;
    for (int rank = 0; rank < position_.group_size; ++rank) {
      while (!std::filesystem::exists(file_of(rank))) {
        std::this_thread::sleep_for(Seconds(0.01));
      }
      if (const std::string payload = *os::read_attribute(file_of(rank)); !payload.empty()) {
        gathered.payloads[rank] = payload;
      }
    }
    return gathered;
  }

 private:
  path file_of(int rank) const { return folder_ / fmt::format("meeting{}.{}", meetings_, rank); }

  path folder_;
  Position position_;
  int meetings_ = 0;
};

std::string from_gpu(const void* data, std::size_t bytes) {
  std::string copy(bytes, '\0');
  gpu::check(cudaMemcpy(copy.data(), data, bytes, cudaMemcpyDeviceToHost), "a copy");
  return copy;
}

void write_weights(const Trainer& trainer, std::byte* (Weights::*address)(int) const, const path& file) {
  gpu::check(cudaDeviceSynchronize(), "the GPU's work");
  const os::FileDescriptor output = os::open_for_append(file);
  for (int i = 0; i < std::ssize(trainer.network().weights); ++i) {
    const Weight& weight = trainer.network().weights[i];
    const std::size_t bytes = bytes_of(trainer.weights().store(weight.wide).element, weight.stored());
    os::write_all(output, from_gpu((trainer.weights().*address)(i), bytes), file);
  }
}

Network without_dropout(Network network) {
  for (Layer& layer : network.layers) {
    std::visit(
        [](auto& operation) {
          if constexpr (requires { operation.dropout; }) {
            operation.dropout = 0;
          }
        },
        layer.operation);
  }
  return network;
}

/// The output of each ReLU in the first step, from a trainer that keeps them.
void write_relus(gpu::Device& device, const Network& network, Settings settings, const path& file) {
  settings.keeps_values = true;
  Trainer trainer(device, network, settings);
  trainer.start_round(Company::Alone);
  trainer.step(1);
  for (ValueId value = 1; value < std::ssize(network.values); ++value) {
    const Layer& layer = network.layers[value - 1];
    if (std::visit(Overloaded{[](const BatchNorm& norm) { return norm.relu; },
                              [](const Pointwise& pointwise) { return pointwise.function == Function::Relu; },
                              [&](const Convolution& /*convolution*/) { return layer.weights.size() > 1; },
                              [](const auto& /*other*/) { return false; }},
                   layer.operation)) {
      os::append_to_file(file, from_gpu(trainer.address(value),
                                        bytes_of(settings.element(), network.values[value].count())));
    }
  }
}

nlohmann::json train(Trainer& trainer, Company company, const path& folder) {
  trainer.start_round(company);
  write_weights(trainer, &Weights::values, folder / "weights");
  nlohmann::json facts = {{"loss", trainer.step(1).front().loss}, {"loss_scale", trainer.loss_scale()}};
  write_weights(trainer, &Weights::gradient, folder / "gradients");
  trainer.step(1);
  write_weights(trainer, &Weights::values, folder / "updated");
  for (const Weight& weight : trainer.network().weights) {
    facts["weights"].push_back(
        {weight.name, weight.rows, weight.columns, weight.padded_rows, weight.padded_columns, weight.wide});
  }
  return facts;
}

/// Three rounds in the group. In the second, one bit of the last rank's last weight flips.
int odd_steps_after_a_flip(Trainer& trainer, const Position& position) {
  Rounds rounds(trainer, Company::Group);
  rounds.run(round_steps + 3);
  if (position.group_rank == position.group_size - 1) {
    const int last = static_cast<int>(trainer.network().weights.size()) - 1;
    flip_bit({trainer.weights().values(last), 2}, 1, 2);
  }
  rounds.run(round_steps);
  return rounds.finish().odd_steps;
}

void dump(const std::vector<std::string>& words) {
  const Position position{.group_rank = std::stoi(words.at(1)), .group_size = std::stoi(words.at(2))};
  const path folder = path(words.at(0)) / words.at(1);
  Given given;
  for (const std::string& word : std::span(words).subspan(4)) {
    given[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  FolderUplink uplink(words.at(0), position);
  ModelJob job(words.at(3), given, uplink, position);
  const Arguments& arguments = job.context().arguments();
  const Network network = without_dropout(network_of(arguments));
  Settings settings{.precision = *find_precision(given.at("precision")),
                    .tf32 = !arguments.flag("force_fp32"),
                    .seed = 7,
                    .learning_rate = 1e-3F};

  nlohmann::json facts;
  if (position.group_size > 1) {
    Communicator group(job.context());
    Trainer trainer(group.device(), network, settings);
    trainer.join(group);
    facts = train(trainer, Company::Group, folder);
    if (given.at("precision") == "float16") {
      facts["odd_steps"] = odd_steps_after_a_flip(trainer, position);
    }
  } else {
    gpu::Device device(job.context());
    Trainer trainer(device, network, settings);
    facts = train(trainer, Company::Alone, folder);
    if (given.contains("image_size")) {
      write_relus(device, network, settings, folder / "relus");
    }
    settings.training = false;
    Trainer inference(device, network, settings);
    inference.start_round(Company::Alone);
    inference.step(2);
    const auto write_value = [&](const char* name, ValueId value, Element element) {
      os::replace_file(folder / name,
                       from_gpu(inference.address(value), bytes_of(element, network.values[value].count())));
    };
    write_value("input", input_value, network.input_channels == 0 ? Element::I32 : settings.element());
    write_value("logits", static_cast<ValueId>(network.layers.size()), settings.element());
  }
  for (int sample = 0; sample < network.batch(); ++sample) {
    facts["labels"].push_back(label_of(settings.seed, sample, static_cast<int>(network.label_classes)));
  }
  facts["learning_rate"] = settings.learning_rate;
  os::replace_file(folder / "facts.json", facts.dump());
}

}  // namespace
}  // namespace sb::test

int main(int count, char** words) {
  sb::test::dump({words + 1, words + count});
}
