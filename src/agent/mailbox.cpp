#include "agent/mailbox.hpp"

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

#include "core/session.hpp"

namespace sb {
namespace {

constexpr int tag = 0;

}  // namespace

// There is no MPI_Finalize to match: it blocks for ever once a rank has died.
Mailbox::Mailbox() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

bool Mailbox::is_complete(Transfer& transfer) {
  int complete = 0;
  MPI_Test(&transfer.request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

void Mailbox::note_traffic(const Letter& letter) {
  if (Session::carries_message(letter.text)) {
    last_traffic_ = Clock::now();
  }
}

void Mailbox::send(int rank, std::string text) {
  auto& [letter, request] = sending_.emplace_back(Transfer{{rank, std::move(text)}});
  MPI_Isend(letter.text.data(), static_cast<int>(letter.text.size()), MPI_CHAR, rank, tag, MPI_COMM_WORLD,
            &request);
  note_traffic(letter);
}

std::optional<Mailbox::Letter> Mailbox::receive() {
  sending_.remove_if(is_complete);
  for (int found = 1; found != 0;) {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &message, &status);
    if (found != 0) {
      int size = 0;
      MPI_Get_count(&status, MPI_CHAR, &size);
      auto& [letter, request] =
          receiving_.emplace_back(Transfer{{status.MPI_SOURCE, std::string(size, '\0')}});
      MPI_Imrecv(letter.text.data(), size, MPI_CHAR, &message, &request);
    }
  }
  // One sender's letters stay in order, and one that died mid-letter holds up nobody else's.
  std::set<int> held_up;
  for (auto transfer = receiving_.begin(); transfer != receiving_.end(); ++transfer) {
    if (!held_up.contains(transfer->letter.rank) && is_complete(*transfer)) {
      Letter letter = std::move(transfer->letter);
      receiving_.erase(transfer);
      note_traffic(letter);
      return letter;
    }
    held_up.insert(transfer->letter.rank);
  }
  return std::nullopt;
}

void Mailbox::flush(Seconds timeout) {
  for (const Instant deadline = Clock::now() + timeout; !sending_.empty() && Clock::now() < deadline;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    sending_.remove_if(is_complete);
  }
}

Seconds Mailbox::pause() const {
  // A long letter moves only while both ends look.
  const Seconds longest(receiving_.empty() ? 0.02 : 0.002);
  return std::clamp<Seconds>((Clock::now() - last_traffic_) / 10, Seconds(0.001), longest);
}

}  // namespace sb
