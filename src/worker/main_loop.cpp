#include "worker/main_loop.hpp"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>

#include "core/codec.hpp"
#include "os/channel.hpp"

namespace sb {
namespace {

class SocketUplink final : public Uplink {
 public:
  void send(const Message& message) override {
    const std::scoped_lock lock(sending_);
    channel_.send(encode(message));
    channel_.flush();
  }

  Message receive() override {
    while (lines_.empty()) {
      if (channel_.closed()) {
        // Nobody is left to report to, and tidying up a GPU takes longer than the kernel does.
        std::_Exit(EXIT_SUCCESS);
      }
      os::wait_for(channel_, Seconds(60));
      std::ranges::move(channel_.receive(), std::back_inserter(lines_));
    }
    auto message = decode<Message>(lines_.front());
    lines_.pop_front();
    return message;
  }

 private:
  os::Channel channel_{os::FileDescriptor(supervisor_descriptor)};
  std::deque<std::string> lines_;
  std::mutex sending_;
};

}  // namespace

int serve(std::span<const Runner> runners, HardwareProbe probe) {
  try {
    // What libraries print reaches the log at once.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    SocketUplink uplink;
    Workplace workplace;
    uplink.send(Heartbeat{});
    while (true) {
      const Message message = uplink.receive();
      if (const Job* job = std::get_if<Job>(&message)) {
        uplink.send(run_job(*job, runners, uplink, workplace));
      } else if (const auto* request = std::get_if<Probe>(&message); request != nullptr && probe != nullptr) {
        uplink.send(probe(*request, workplace.topology));
      }
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace sb
