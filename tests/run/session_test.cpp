#include <rapidcheck.h>

#include <deque>

#include "core/session.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(Session, EachMessageArrivesOnceAndInOrderHoweverOftenTheConnectionBreaks) {
  EXPECT_TRUE(rc::check([] {
    Session sender(1);
    Session receiver(2);
    std::deque<std::string> in_flight;
    std::vector<std::string> sent;
    std::vector<std::string> received;
    const auto deliver = [&] {
      if (const auto message = receiver.accept(in_flight.front()).message) {
        received.emplace_back(*message);
      }
      in_flight.pop_front();
    };
    for (const int event : *rc::gen::container<std::vector<int>>(rc::gen::element(0, 0, 1, 1, 2, 3))) {
      if (event == 0) {
        in_flight.push_back(sender.packet(sent.emplace_back(std::to_string(sent.size()))));
      } else if (event == 1 && !in_flight.empty()) {
        deliver();
      } else if (event == 2) {
        sender.accept(receiver.heartbeat());
      } else if (event == 3) {
        const std::vector<std::string> replay = sender.replay();
        in_flight.assign(replay.begin(), replay.end());
      }
    }
    while (!in_flight.empty()) {
      deliver();
    }
    RC_ASSERT(received == sent);
    sender.accept(receiver.heartbeat());
    RC_ASSERT(sender.replay() == std::vector{sender.heartbeat()});
  }));
}

TEST(Session, AnotherProcessIsNotTakenForThePeer) {
  Session own(1);
  EXPECT_FALSE(own.accept(Session(2).heartbeat()).stranger);
  const std::string packet = Session(3).packet("{}");
  EXPECT_TRUE(own.accept(packet).stranger);
  EXPECT_FALSE(own.accept(packet).message);
  EXPECT_THAT(input_error_of([&] { own.accept("2 x"); }), HasSubstr("no valid head"));
}

}  // namespace
}  // namespace sb::test
