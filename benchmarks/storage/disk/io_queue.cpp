#include "benchmarks/storage/disk/io_queue.hpp"

#include <fmt/core.h>
#include <libaio.h>
#include <liburing.h>

#include <cstring>

#include "core/error.hpp"

namespace sb::disk {
namespace {

/// Repeats a call that a signal interrupts, and throws for any other error.
template <class Call>
int until_done(const char* name, Call call) {
  int result = call();
  while (result == -EINTR) {
    result = call();
  }
  if (result < 0) {
    throw Unavailable(fmt::format("{} failed: {}", name, std::strerror(-result)));
  }
  return result;
}

class UringQueue final : public IoQueue {
 public:
  UringQueue(int file, std::size_t slots) : file_(file) {
    // Since Linux 6.1, completions can wait for us and need not interrupt.
    if (io_uring_queue_init(slots, &ring_, IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN) < 0) {
      until_done("io_uring_setup", [&] { return io_uring_queue_init(slots, &ring_, 0); });
    }
    // It came with the plain read and write operations.
    if ((ring_.features & IORING_FEAT_RW_CUR_POS) == 0) {
      io_uring_queue_exit(&ring_);
      throw Unavailable("io_uring needs Linux 5.6");
    }
  }

  ~UringQueue() override { io_uring_queue_exit(&ring_); }

  void add(std::size_t slot, const Request& request, std::span<std::uint64_t> buffer) override {
    io_uring_sqe* entry = io_uring_get_sqe(&ring_);
    io_uring_prep_rw(request.is_write ? IORING_OP_WRITE : IORING_OP_READ, entry, file_, buffer.data(),
                     buffer.size_bytes(), request.offset);
    entry->user_data = slot;
  }

  void submit() override {
    until_done("io_uring_enter", [&] { return io_uring_submit(&ring_); });
  }

  void exchange(std::vector<Completion>& completions) override {
    until_done("io_uring_enter", [&] { return io_uring_submit_and_wait(&ring_, 1); });
    completions.clear();
    for (io_uring_cqe* entry = nullptr; io_uring_peek_batch_cqe(&ring_, &entry, 1) == 1;) {
      completions.push_back({entry->user_data, entry->res});
      io_uring_cqe_seen(&ring_, entry);
    }
  }

 private:
  int file_;
  io_uring ring_{};
};

class AioQueue final : public IoQueue {
 public:
  AioQueue(int file, std::size_t slots) : file_(file), requests_(slots), events_(slots) {
    until_done("io_setup", [&] { return io_setup(static_cast<int>(slots), &context_); });
  }

  ~AioQueue() override { io_destroy(context_); }

  void add(std::size_t slot, const Request& request, std::span<std::uint64_t> buffer) override {
    (request.is_write ? io_prep_pwrite : io_prep_pread)(&requests_[slot], file_, buffer.data(),
                                                        buffer.size_bytes(), request.offset);
    added_.push_back(&requests_[slot]);
  }

  void submit() override {
    for (std::span<iocb*> rest = added_; !rest.empty();) {
      rest = rest.subspan(
          until_done("io_submit", [&] { return io_submit(context_, std::ssize(rest), rest.data()); }));
    }
    added_.clear();
  }

  void exchange(std::vector<Completion>& completions) override {
    submit();
    const int count = until_done("io_getevents", [&] {
      return io_getevents(context_, 1, std::ssize(events_), events_.data(), nullptr);
    });
    completions.clear();
    for (const io_event& event : std::span(events_).first(count)) {
      completions.push_back(
          {static_cast<std::size_t>(event.obj - requests_.data()), static_cast<std::int64_t>(event.res)});
    }
  }

 private:
  int file_;
  io_context_t context_ = nullptr;
  std::vector<iocb> requests_;
  std::vector<iocb*> added_;
  std::vector<io_event> events_;
};

}  // namespace

std::unique_ptr<IoQueue> make_io_queue(Engine engine, int file, std::size_t slots) {
  if (engine == Engine::IoUring) {
    return std::make_unique<UringQueue>(file, slots);
  }
  return std::make_unique<AioQueue>(file, slots);
}

}  // namespace sb::disk
