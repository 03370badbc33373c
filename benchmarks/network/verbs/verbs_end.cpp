#include "benchmarks/network/verbs/verbs_end.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "benchmarks/network/traffic/payload.hpp"
#include "benchmarks/network/verbs/queue_pair.hpp"
#include "core/rounding.hpp"

namespace sb::network {
namespace {

constexpr int small_batch = 32;

/// Where messages lie in an end's memory: first the slots that it sends from, then those that it receives in.
/// Message i uses slot i modulo their number, so that neighbours in the queue do not fight for a cache line.
struct Layout {
  explicit Layout(const VerbsTest& test)
      : stride(round_up(test.message_bytes, 64)),
        slots(test.latency ? 1 : std::clamp<std::int64_t>((64 << 10) / test.message_bytes, 1, 32)) {}

  std::size_t source(std::int64_t message) const { return message % slots * stride; }
  std::size_t target(std::int64_t message) const { return slots * stride + source(message); }
  std::size_t bytes() const { return 2 * slots * stride; }

  std::size_t stride;
  std::int64_t slots;
};

std::unique_ptr<Memory> register_memory(const Port& port, const CudaDevice* gpu, const VerbsTest& test) {
  // Some CPUs reach the line rate only with relaxed PCIe ordering. A ping-pong relies on the order.
  const unsigned access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |
                          (test.latency ? 0 : IBV_ACCESS_RELAXED_ORDERING);
  const std::size_t bytes = Layout(test).bytes();
  return gpu != nullptr ? gpu->register_memory(port.domain.get(), bytes, access)
                        : register_host_memory(port.domain.get(), bytes, access);
}

class VerbsEnd final : public End {
 public:
  VerbsEnd(Context& context, const Port& port, const CudaDevice* gpu, const VerbsTest& test, Role role)
      : context_(context),
        test_(test),
        is_client_(role == Role::Client),
        timeout_(context.arguments().real("timeout")),
        layout_(test),
        payload_(test.message_bytes),
        memory_(register_memory(port, gpu, test)),
        queue_(port, *memory_, test.latency && gpu == nullptr) {
    for (std::int64_t slot = 0; slot < layout_.slots; ++slot) {
      memory_->write(layout_.source(slot), payload_.message(slot));
      memory_->write(layout_.target(slot), payload_.poison(slot));
    }
    if (watches_memory()) {
      last_byte(layout_.target(0)) = 0;
    }
    if (takes_receives()) {
      refill_receives();
    }
  }

  std::string greeting() const override { return queue_.address(); }
  void connect(const std::string& peer_greeting) override { queue_.connect(peer_greeting); }
  bool measures() const override { return is_client_; }

  void run(Meter& meter, std::stop_token stop) override {
    if (test_.ping_pong()) {
      play_ping_pong(meter, stop);
    } else if (is_client_) {
      keep_queue_full(meter, stop);
    } else if (takes_receives()) {
      while (wait(stop, [&] { return receives_posted_ - queue_.received() < QueuePair::receive_depth; })) {
        refill_receives();
      }
    }
  }

  void check() override {
    if (!gets_data()) {
      return;
    }
    std::vector<std::byte> arrived(test_.message_bytes - (watches_memory() ? 1 : 0));
    for (std::int64_t slot = 0; slot < layout_.slots && !arrived.empty(); ++slot) {
      memory_->read(layout_.target(slot), arrived);
      context_.before_check(arrived.data(), arrived.size());
      payload_.verify(arrived, slot);
    }
  }

 private:
  bool gets_data() const { return test_.ping_pong() || is_client_ == (test_.verb == Verb::Read); }

  /// A plain write announces itself by its last byte. The CPU cannot watch GPU memory, so there each write
  /// carries an immediate value, which raises a completion.
  bool watches_memory() const { return test_.ping_pong() && test_.verb == Verb::Write && !test_.uses_gpu; }

  bool takes_receives() const {
    return test_.ping_pong() ? !watches_memory() : test_.verb == Verb::Send && !is_client_;
  }

  std::atomic_ref<unsigned char> last_byte(std::size_t offset) const {
    return std::atomic_ref(
        reinterpret_cast<unsigned char&>(memory_->on_host()[offset + test_.message_bytes - 1]));
  }

  void refill_receives() {
    for (; receives_posted_ - queue_.received() < QueuePair::receive_depth; ++receives_posted_) {
      queue_.post_receive(layout_.target(receives_posted_), test_.message_bytes);
    }
  }

  void post(int completes) {
    const std::size_t source = layout_.source(posted_);
    const std::size_t target = layout_.target(posted_++);
    if (test_.verb == Verb::Read) {
      queue_.post(IBV_WR_RDMA_READ, target, source, test_.message_bytes, completes);
      return;
    }
    const ibv_wr_opcode write = takes_receives() ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE;
    queue_.post(test_.verb == Verb::Send ? IBV_WR_SEND : write, source, target, test_.message_bytes,
                completes);
  }

  /// Polls until `ready`, or gives false when told to stop.
  template <class Condition>
  bool wait(const std::stop_token& stop, Condition ready) {
    // Far longer than a round trip, so that looking at the clock and yielding never add to a latency.
    constexpr int polls_between_pauses = 4096;
    std::optional<Instant> deadline;
    for (std::int64_t polls = 1; !stop.stop_requested(); ++polls) {
      queue_.poll();
      if (ready()) {
        return true;
      }
      if (polls % polls_between_pauses == 0) {
        deadline = deadline.value_or(Clock::now() + timeout_);
        if (Clock::now() > *deadline) {
          throw Fault(fmt::format("no message arrived for {} s", timeout_.count()));
        }
        std::this_thread::yield();
      }
    }
    return false;
  }

  bool has_small_messages() const { return test_.message_bytes <= 8192; }

  /// Reading the clock for each small message would add to its time.
  void count(Meter& meter, std::int64_t messages) {
    uncounted_ += messages;
    if (!has_small_messages() || uncounted_ >= small_batch) {
      meter.add(std::exchange(uncounted_, 0) * test_.message_bytes);
    }
  }

  void keep_queue_full(Meter& meter, const std::stop_token& stop) {
    constexpr std::int64_t most_bytes_in_flight = 32 << 20;
    const std::int64_t depth =
        test_.latency
            ? 1
            : std::clamp<std::int64_t>(most_bytes_in_flight / test_.message_bytes, 4, QueuePair::send_depth);
    // With small messages, a completion for each would cost more than the message.
    const int batch = !test_.latency && has_small_messages() ? small_batch : 1;
    std::int64_t counted = 0;
    do {
      while (posted_ + batch - queue_.completed() <= depth) {
        for (int i = 1; i <= batch; ++i) {
          post(i == batch ? batch : 0);
        }
      }
      // The clock starts once every slot has its data.
      if (queue_.completed() >= layout_.slots) {
        count(meter, queue_.completed() - counted);
      }
      counted = queue_.completed();
    } while (wait(stop, [&] { return queue_.completed() > counted; }));
  }

  void play_ping_pong(Meter& meter, const std::stop_token& stop) {
    const auto has_arrived = [&](std::int64_t due) {
      return posted_ - queue_.completed() < QueuePair::send_depth &&
             (watches_memory() ? last_byte(layout_.target(0)) == static_cast<unsigned char>(due)
                               : queue_.received() >= due);
    };
    for (std::int64_t due = is_client_ ? 0 : 1; wait(stop, [&] { return has_arrived(due); }); ++due) {
      if (watches_memory()) {
        last_byte(layout_.source(0)) = static_cast<unsigned char>(posted_ + 1);
      }
      post(1);
      // This is done while the message is under way.
      if (takes_receives()) {
        refill_receives();
      }
      if (is_client_ && due > 0) {
        count(meter, 1);
      }
    }
  }

  Context& context_;
  VerbsTest test_;
  bool is_client_;
  Seconds timeout_;
  Layout layout_;
  Payload payload_;
  std::unique_ptr<Memory> memory_;
  QueuePair queue_;
  std::int64_t posted_ = 0;
  std::int64_t receives_posted_ = 0;
  std::int64_t uncounted_ = 0;
};

}  // namespace

Verb verb_in(std::string_view name) {
  if (name.find("read") != std::string_view::npos) {
    return Verb::Read;
  }
  return name.find("send") != std::string_view::npos ? Verb::Send : Verb::Write;
}

std::vector<std::int64_t> all_message_sizes() {
  std::vector<std::int64_t> sizes;
  for (std::int64_t size = 2; size <= 8 << 20; size *= 2) {
    sizes.push_back(size);
  }
  return sizes;
}

Sampling verbs_sampling(const Context& context) {
  return context.sampling({.minimum_time = Seconds(0.05), .time_cap = Seconds(0.25)}, {}, "iters");
}

std::unique_ptr<End> make_verbs_end(Context& context, const Port& port, const CudaDevice* gpu,
                                    const VerbsTest& test, Role role) {
  return std::make_unique<VerbsEnd>(context, port, gpu, test, role);
}

}  // namespace sb::network
