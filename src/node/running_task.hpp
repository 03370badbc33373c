#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "node/worker_process.hpp"

namespace sb {

/// Follows one task on its worker, and turns whatever the worker does or fails to do into a Result.
class RunningTask {
 public:
  /// Starts the job. Messages for sb, the Result last, are appended to `outbox`.
  RunningTask(const Job& job, std::unique_ptr<WorkerProcess> worker, std::vector<Message>& outbox);

  /// Reads what the worker has said, and enforces the deadline.
  void advance();
  void resume(const Gathered& gathered);
  void cancel(const Cancel& cancel);

  const TaskId& id() const { return result_.task; }
  bool finished() const { return finished_; }
  bool passed() const { return result_.outcome == Outcome::Passed; }
  WorkerProcess& worker() { return *worker_; }
  std::unique_ptr<WorkerProcess> release_worker() { return std::move(worker_); }

 private:
  void accept(Message message);
  void log(const std::vector<std::string>& lines);
  void note_exit(const os::ExitStatus& status);
  void check_deadline();
  void abort(Outcome outcome, int code, std::string text, std::string advice);
  void finish();

  std::unique_ptr<WorkerProcess> worker_;
  std::vector<Message>& outbox_;
  std::optional<Seconds> timeout_;
  Seconds patience_;
  Instant started_ = Clock::now();
  Instant last_progress_ = started_;
  Result result_;
  std::size_t logged_bytes_ = 0;
  std::string last_line_;
  bool waits_for_group_ = false;
  bool finished_ = false;
};

}  // namespace sb
