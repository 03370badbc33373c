#include "tests/support/sandbox.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <ostream>
#include <thread>

#include "core/json.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/install_tree.hpp"

namespace sb::test {

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
  return stream << "exit " << finished.exit_code << "\nstdout:\n"
                << finished.out << "stderr:\n"
                << finished.err;
}

Sandbox::Sandbox() {
  std::string name = std::filesystem::temp_directory_path() / "sb-test-XXXXXX";
  os::checked(mkdtemp(name.data()) == nullptr ? -1 : 0, "cannot make a scratch folder");
  root_ = name;
}

Sandbox::~Sandbox() {
  process_.reset();
  std::filesystem::remove_all(root_);
}

void Sandbox::write(const std::string& name, const std::string& content) const {
  os::replace_file(path(name), content);
}

std::string Sandbox::read(const std::string& name) const {
  return os::read_file(path(name), 1 << 30);
}

Metrics Sandbox::metrics(const std::string& name) const {
  return Json::parse(read(name)).get<Metrics>();
}

void Sandbox::start(const std::string& line) {
  Variables environment = os::environment();
  environment["PATH"] = fmt::format("{}:{}", (os::install_root() / "bin").string(), environment["PATH"]);
  const std::string script =
      fmt::format("cd {}; echo $$ >.pid; exec >.out 2>.err; {}", shell_quoted(root_.string()), line);
  process_ = std::make_unique<os::Process>(os::Command{{"/bin/sh", "-c", script}, environment});
}

void Sandbox::signal(int number) const {
  kill(std::stoi(read(".pid")), number);
}

Finished Sandbox::finish() {
  const auto status = process_->wait(Seconds(100));
  process_.reset();
  return {status ? status->code : -1, read(".out"), read(".err")};
}

Finished Sandbox::run(const std::string& line) {
  start(line);
  return finish();
}

bool Sandbox::wait_for_text(const std::string& name, const std::string& text) const {
  return eventually([&] { return exists(name) && read(name).find(text) != std::string::npos; });
}

bool eventually(const std::function<bool()>& condition) {
  const Instant deadline = Clock::now() + Seconds(40);
  while (!condition()) {
    if (Clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

bool is_running(const std::string& pid_text) {
  const auto status = os::read_attribute(fmt::format("/proc/{}/stat", parse_integer(trim(pid_text))));
  return status && status->find(") Z") == std::string::npos;
}

std::string command_config(const std::vector<std::pair<std::string, std::string>>& entries) {
  std::string text = "superbench:\n  benchmarks:\n";
  for (const auto& [annotation, keys] : entries) {
    text += fmt::format("    command:{}: {{enable: true, {}}}\n", annotation, keys);
  }
  return text;
}

}  // namespace sb::test
