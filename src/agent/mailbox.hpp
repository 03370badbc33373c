#pragma once

#include <mpi.h>

#include <list>
#include <optional>
#include <string>

#include "core/time.hpp"

namespace sb {

/// Text between MPI ranks. No call waits for a peer, since Open MPI never reports that one has died.
class Mailbox {
 public:
  struct Letter {
    int rank = 0;
    std::string text;
  };

  Mailbox();

  int rank() const { return rank_; }
  int size() const { return size_; }
  void send(int rank, std::string text);
  std::optional<Letter> receive();
  /// Waits up to `timeout` for what was sent to leave.
  void flush(Seconds timeout);

  /// How long to sleep before looking again: MPI offers nothing to wait on but a busy loop.
  Seconds pause() const;

 private:
  struct Transfer {
    Letter letter;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static bool is_complete(Transfer& transfer);
  void note_traffic(const Letter& letter);

  int rank_ = 0;
  int size_ = 0;
  std::list<Transfer> sending_;
  std::list<Transfer> receiving_;
  Instant last_traffic_ = Clock::now();
};

}  // namespace sb
