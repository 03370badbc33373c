#pragma once

#include <deque>
#include <list>
#include <memory>
#include <vector>

#include "node/running_task.hpp"
#include "node/worker_pool.hpp"

namespace sb {

/// Runs one host's assignments on workers. It never touches a driver and never blocks on a worker.
/// sb-supervisor has one, and so has sb itself in a run on one machine.
class Supervisor {
 public:
  ~Supervisor();

  void handle(const Message& message);
  /// Waits up to `timeout` for something to tell sb, or for one of the caller's own descriptors.
  std::vector<Message> poll(Seconds timeout, std::vector<pollfd> other_interests = {});

 private:
  struct Waiting {
    Job job;
    WorkerSpec spec;
  };

  void assign(const Assignment& assignment);
  void cancel(const Cancel& cancel);
  void advance();
  void advance_probe();
  void start_waiting_tasks();
  void wait(Seconds timeout, std::vector<pollfd> interests);

  WorkerPool pool_;
  std::vector<Message> outbox_;
  std::unique_ptr<WorkerProcess> prober_;
  Instant probe_deadline_;
  std::deque<Waiting> waiting_;
  std::list<RunningTask> running_;
};

}  // namespace sb
