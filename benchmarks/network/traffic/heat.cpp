#include "benchmarks/network/traffic/heat.hpp"

#include <algorithm>
#include <list>
#include <thread>

#include "benchmarks/network/traffic/board.hpp"
#include "benchmarks/network/traffic/estimate_text.hpp"

namespace sb::network {
namespace {

/// A notice about an end starts with one of these. Each overrules those before it.
enum Tag : char { Figure = 'a', Broke = 'b', Lacking = 'c', Defective = 'd', Corrupted = 'e' };

/// This rank's end of a transfer.
struct Station {
  Station(int seat, const Traffic& traffic) : number(seat), meter(traffic.sampling, traffic.message_bytes) {}

  /// Twice the transfer's index, and one more for the client.
  int number;
  Meter meter;
  std::unique_ptr<End> end;
  /// A tagged notice; empty while the transfer goes on.
  std::string news;
  std::atomic<bool> busy = false;
  std::jthread thread;

  void attempt(Tag on_fault, Tag on_other_error, const std::function<void()>& action) {
    try {
      action();
    } catch (const WrongData& error) {
      news = static_cast<char>(Corrupted) + std::string(error.what());
    } catch (const Fault& error) {
      news = static_cast<char>(on_fault) + std::string(error.what());
    } catch (const std::exception& error) {
      news = static_cast<char>(on_other_error) + std::string(error.what());
    }
  }

  void start(std::function<void(const std::stop_token&)> work) {
    busy = true;
    thread = std::jthread([this, work = std::move(work)](const std::stop_token& stop) {
      attempt(Broke, Lacking, [&] { work(stop); });
      busy = false;
    });
  }
};

class Heat {
 public:
  Heat(Context& context, std::span<const Transfer> transfers) : context_(context), transfers_(transfers) {}

  void connect(const Traffic& traffic) {
    Notices greetings;
    for (int number = 0; number < 2 * std::ssize(transfers_); ++number) {
      if (rank_at(number) == context_.position().group_rank) {
        Station& station = stations_.emplace_back(number, traffic);
        station.attempt(Defective, Lacking, [&] {
          station.end = traffic.make_end(
              {number % 2 == 0 ? Role::Server : Role::Client, transfers_[number / 2].reversed});
          greetings[number] = station.end->greeting();
        });
      }
    }
    greetings = swap_notices(context_, greetings);
    for (Station& station : stations_) {
      if (const auto peer = greetings.find(station.number ^ 1);
          peer != greetings.end() && station.news.empty()) {
        station.start([&station, greeting = peer->second](const auto&) { station.end->connect(greeting); });
      }
    }
    drop_failed_transfers();
  }

  void run() {
    for (Station& station : stations_) {
      station.start([&station](const std::stop_token& stop) { station.end->run(station.meter, stop); });
    }
    wait_everywhere([](const Station& station) {
      return station.busy && station.end->measures() && !station.meter.done();
    });
    for (Station& station : stations_) {
      station.thread.request_stop();
    }
    drop_failed_transfers();
  }

  void check() {
    for (Station& station : stations_) {
      station.attempt(Broke, Lacking, [&] { station.end->check(); });
      if (station.news.empty() && station.meter.done()) {
        station.news = static_cast<char>(Figure) + to_text(station.meter.estimate());
      }
    }
    share_news();
  }

  TransferResult result(int transfer) const {
    const auto notice = [&](int number) { return news_.contains(number) ? news_.at(number) : ""; };
    const std::string server = notice(2 * transfer);
    const std::string client = notice(2 * transfer + 1);
    const bool from_server = server.substr(0, 1) > client.substr(0, 1);
    const std::string& decisive = from_server ? server : client;
    const char tag = decisive.at(0);
    if (tag == Figure) {
      return {.estimate = estimate_from(decisive.substr(1))};
    }
    TransferResult result{.ending = tag == Broke ? Ending::Failed : Ending::NotSetUp,
                          .witness = rank_at(2 * transfer + (from_server ? 0 : 1)),
                          .trouble = decisive.substr(1),
                          .own_fault = tag == Defective};
    if (tag == Corrupted) {
      result.ending = Ending::WrongData;
    }
    return result;
  }

 private:
  int rank_at(int number) const {
    const Transfer& transfer = transfers_[number / 2];
    return number % 2 == 0 ? transfer.server : transfer.client;
  }

  /// Returns when no station of any rank is `pending`. Ranks meet now and then meanwhile, which shows their
  /// supervisors that they have not hung.
  void wait_everywhere(bool (*pending)(const Station&)) {
    constexpr Seconds meeting_interval{5};
    constexpr Seconds nap{0.001};
    const auto any_pending = [&] { return std::ranges::any_of(stations_, pending); };
    do {
      for (const Instant due = Clock::now() + meeting_interval; any_pending() && Clock::now() < due;) {
        std::this_thread::sleep_for(nap);
        context_.progress();
      }
    } while (!context_.gather(any_pending() ? "busy" : "").empty());
  }

  /// Waits for the work of all stations to end.
  void drop_failed_transfers() {
    wait_everywhere([](const Station& station) { return station.busy.load(); });
    share_news();
    stations_.remove_if([&](const Station& station) {
      return news_.contains(station.number) || news_.contains(station.number ^ 1);
    });
  }

  void share_news() {
    Notices own;
    for (const Station& station : stations_) {
      if (!station.news.empty()) {
        own[station.number] = station.news;
      }
    }
    news_.merge(swap_notices(context_, own));
  }

  Context& context_;
  std::span<const Transfer> transfers_;
  std::list<Station> stations_;
  Notices news_;
};

}  // namespace

std::vector<TransferResult> run_heat(Context& context, std::span<const Transfer> transfers,
                                     const Traffic& traffic) {
  Heat heat(context, transfers);
  heat.connect(traffic);
  heat.run();
  heat.check();
  std::vector<TransferResult> results;
  results.reserve(transfers.size());
  for (int transfer = 0; transfer < std::ssize(transfers); ++transfer) {
    results.push_back(heat.result(transfer));
  }
  return results;
}

}  // namespace sb::network
