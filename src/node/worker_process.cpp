#include "node/worker_process.hpp"

#include <unistd.h>

#include <utility>

#include "core/codec.hpp"
#include "core/error.hpp"
#include "os/install_tree.hpp"

namespace sb {
namespace {

constexpr std::size_t longest_output_line = 1 << 16;

Variables environment_of(const WorkerSpec& spec, const Variables& inherited) {
  Variables environment = spec.settings;
  environment.insert(inherited.begin(), inherited.end());
  // So that a GPU has one number in CUDA, NVML and nvidia-smi.
  environment.emplace("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  environment["SB_ROOT"] = os::install_root();
  return environment;
}

std::vector<std::string> words_of(const WorkerSpec& spec) {
  std::vector<std::string> words = spec.wrapper;
  words.push_back(os::helper_path(spec.kind == WorkerKind::Gpu ? "sb-worker-gpu" : "sb-worker"));
  return words;
}

}  // namespace

WorkerProcess::WorkerProcess(const WorkerSpec& spec, const Variables& inherited)
    : WorkerProcess(spec, environment_of(spec, inherited), os::make_socket_pair(), os::make_pipe()) {}

WorkerProcess::WorkerProcess(WorkerSpec spec, const Variables& environment, os::Ends channel, os::Ends output)
    : spec_(std::move(spec)),
      channel_(std::move(channel.ours)),
      output_(std::move(output.ours), longest_output_line),
      process_({.words = words_of(spec_),
                .environment = environment,
                .descriptors = {{STDOUT_FILENO, output.theirs.get()},
                                {STDERR_FILENO, output.theirs.get()},
                                {supervisor_descriptor, channel.theirs.get()}}}) {
  for (const auto& [name, value] : environment) {
    secrets_.note(name, value);
  }
}

void WorkerProcess::send(const Message& message) {
  if (const Job* job = std::get_if<Job>(&message)) {
    secrets_.note(job->task.step);
  }
  channel_.send(encode(message));
}

WorkerProcess::News WorkerProcess::receive() {
  // Asked first, so that all that it said before it ended is read below.
  News news{.exit = process_.poll()};
  for (const std::string& line : channel_.receive()) {
    try {
      news.messages.push_back(decode<Message>(line));
      has_spoken_ = true;
    } catch (const InputError&) {
      news.garbage = secrets_.masked(line).substr(0, 60);
      break;
    }
  }
  news.output = masked(output_.receive());
  return news;
}

std::vector<std::string> WorkerProcess::drain_output() {
  std::vector<std::string> lines = output_.receive();
  if (std::string rest = output_.take_unfinished_line(); !rest.empty()) {
    lines.push_back(std::move(rest));
  }
  return masked(std::move(lines));
}

std::vector<std::string> WorkerProcess::masked(std::vector<std::string> lines) const {
  for (std::string& line : lines) {
    line = secrets_.masked(std::move(line));
  }
  return lines;
}

void WorkerProcess::add_interests(std::vector<pollfd>& interests) const {
  interests.push_back(channel_.interest());
  interests.push_back(output_.interest());
}

}  // namespace sb
