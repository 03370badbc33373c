#include <set>

#include "benchmarks/network/tcp/socket.hpp"
#include "benchmarks/network/traffic/end.hpp"
#include "benchmarks/network/traffic/pairs.hpp"
#include "benchmarks/network/traffic/payload.hpp"
#include "benchmarks/network/traffic/slow_parts.hpp"
#include "benchmarks/network/verbs/adapters.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

using namespace network;

/// Feeds messages of 1000 bytes that arrive at 1 MB/s, in pieces of `piece` bytes.
Estimate metered(const Sampling& sampling, std::int64_t piece) {
  Meter meter(sampling, 1000);
  for (Instant now; !meter.done(); now += Seconds(piece / 1e6)) {
    meter.add(piece, now);
  }
  return meter.estimate();
}

TEST(Meter, TheRateDoesNotDependOnHowTheBytesAreCutUp) {
  for (const std::int64_t piece : {70, 1000, 1448, 32000}) {
    const Estimate estimate = metered({}, piece);
    EXPECT_NEAR(estimate.per_iteration.count(), 1e-3, 1e-9) << piece;
    EXPECT_EQ(estimate.quality.stop, StopReason::Sure);
  }
}

TEST(Meter, TimesExactlyTheCountThatWasAskedFor) {
  for (const std::int64_t count : {1, 5, 1001}) {
    const Estimate estimate = metered({.count = count}, 32000);
    EXPECT_EQ(estimate.quality.iterations, count);
    EXPECT_NEAR(estimate.per_iteration.count(), 1e-3, 1e-9);
  }
}

TEST(Meter, AStallIsPartOfTheFigure) {
  Meter meter({.count = 1000}, 1);
  Instant now;
  for (int message = 0; !meter.done(); ++message) {
    meter.add(1, now += Seconds(message == 500 ? 1.001 : 0.001));
  }
  EXPECT_NEAR(meter.estimate().per_iteration.count(), 0.002, 1e-9);
}

TEST(Pairs, ARingJoinsEachHostToBothNeighboursWithNoHostTwiceInARound) {
  for (int hosts = 3; hosts <= 9; ++hosts) {
    std::set<Pair> links;
    for (const PairRound& round : ring_rounds(hosts)) {
      std::set<int> busy;
      for (const Pair& pair : round) {
        EXPECT_TRUE(busy.insert(pair.server).second && busy.insert(pair.client).second);
        EXPECT_EQ(pair.client, (pair.server + 1) % hosts);
        links.insert(pair);
      }
    }
    EXPECT_EQ(links.size(), hosts);
  }
  EXPECT_EQ(format_rounds(ring_rounds(2)), "0,1;\n");
}

TEST(Pairs, FansAreSuperBenchs) {
  EXPECT_EQ(format_rounds(one_to_many_rounds(3)), "1,0;2,0;\n0,1;2,1;\n0,2;1,2;\n");
  EXPECT_EQ(format_rounds(many_to_one_rounds(3)), "0,1;0,2;\n1,0;1,2;\n2,0;2,1;\n");
}

TEST(Pairs, AFileIsReadWithItsMistakesNamed) {
  EXPECT_EQ(format_rounds(parse_rounds("0,1; 2 ,3;\r\n\n3,0", "f", 4)), "0,1;2,3;\n3,0;\n");
  const auto error = [](const std::string& text) {
    return input_error_of([&] { parse_rounds(text, "f", 4); });
  };
  EXPECT_THAT(error("0,1\n0,4"), AllOf(HasSubstr("f:2"), HasSubstr("there is no host 4")));
  EXPECT_THAT(error("-1,1"), HasSubstr("there is no host -1"));
  EXPECT_THAT(error("0,1,2"), AllOf(HasSubstr("f:1"), HasSubstr("server,client")));
  EXPECT_THAT(error("a,b"), HasSubstr("f:1"));
  EXPECT_THAT(error("\n;\n"), HasSubstr("no pair"));
  std::string crowd;
  for (int pair = 0; pair <= 10000; ++pair) {
    crowd += "0,1;";
  }
  EXPECT_THAT(error(crowd), HasSubstr("at most 10000 pairs"));
}

/// Among five ranks that all send to one another at `under_load`, or at `alone` when measured again.
std::vector<SlowPart> slow_parts(double (*under_load)(int, int), double (*alone)(int, int) = nullptr) {
  std::vector<Speed> speeds;
  for (const PairRound& round : many_to_one_rounds(5)) {
    for (const auto& [server, client] : round) {
      speeds.push_back({server, client, under_load(server, client)});
    }
  }
  return find_slow_parts(speeds, 0.8, [&](const Speed& speed) {
    return (alone != nullptr ? alone : under_load)(speed.server, speed.client);
  });
}

TEST(SlowParts, ARankThatSendsSlowlyToAllIsNamedAndItsPartnersAreNot) {
  const auto parts = slow_parts([](int, int client) { return client == 3 ? 50.0 : 100; });
  ASSERT_EQ(parts.size(), 1);
  EXPECT_EQ(parts[0].rank, 3);
  EXPECT_EQ(parts[0].usual_bytes_per_second, 100);
}

TEST(SlowParts, OneSlowLinkBlamesNeitherEndAlone) {
  const auto parts =
      slow_parts([](int server, int client) { return server == 1 && client == 4 ? 79.0 : 100; });
  ASSERT_EQ(parts.size(), 1);
  EXPECT_EQ(parts[0].rank, std::nullopt);
  EXPECT_EQ(std::pair(parts[0].proof.server, parts[0].proof.client), std::pair(1, 4));
}

TEST(SlowParts, WhatIsSlowOnlyUnderLoadIsNoFault) {
  EXPECT_THAT(
      slow_parts([](int server, int) { return server < 2 ? 30.0 : 100; }, [](int, int) { return 81.0; }),
      IsEmpty());
}

TEST(Payload, StaleAndUntouchedMessagesAreWrong) {
  const Payload payload(100);
  EXPECT_NO_THROW(payload.verify(payload.message(5).subspan(40), 5, 40));
  EXPECT_THROW(payload.verify(payload.message(4), 5), WrongData);
  EXPECT_THROW(payload.verify(std::span<const std::byte>(payload.poison(5)).last(1), 5, 99), WrongData);
}

TEST(Addresses, ASharedSubnetBeatsARouteWhichBeatsAnAddressThatWeHaveToo) {
  const LocalAddress bridge{"172.17.0.1", "172.17.0.0/16"};
  const LocalAddress routed{"10.2.0.9", "10.2.0.0/24"};
  const std::vector<LocalAddress> own = {bridge, {"10.1.0.1", "10.1.0.0/24"}};
  EXPECT_THAT(addresses_to_try({{bridge, routed, {"10.1.0.2", "10.1.0.0/24"}}}, own),
              ElementsAre("10.1.0.2"));
  EXPECT_THAT(addresses_to_try({{bridge, routed}}, own), ElementsAre("10.2.0.9"));
  EXPECT_THAT(addresses_to_try({&bridge, 1}, own), ElementsAre("172.17.0.1"));
}

TEST(Addresses, AHostOffersTheOneThatItsNameStandsFor) {
  const std::vector<LocalAddress> own = {{"127.0.0.1", "x"}, {"10.1.0.1", "y"}, {"10.2.0.1", "z"}};
  EXPECT_EQ(to_text(offered_addresses(own, "10.2.0.1")), " 10.2.0.1 z");
  EXPECT_EQ(to_text(offered_addresses(own, "127.0.0.1")), " 10.1.0.1 y 10.2.0.1 z");
}

TEST(Listener, LetsInOnlyThoseWhoKnowItsSecret) {
  const Seconds patience(60);
  const Listener listener("lo");
  const auto call = [&](const std::string& words) {
    Stream stream(connect_to(resolve("127.0.0.1", listener.port()).front(), patience), patience);
    stream.send(std::as_bytes(std::span(words)));
    return stream;
  };
  const Stream silent = call("");
  const Stream guessing = call(std::string(listener.secret().size(), '0') + "?");
  EXPECT_THROW(listener.accept(1, Seconds(0.05)), Fault);

  const Stream dawdling = call(listener.secret().substr(0, 3));
  const Stream invited = call(listener.secret() + "!");
  std::byte first{};
  listener.accept(1, patience).front().receive({&first, 1});
  EXPECT_EQ(first, std::byte{'!'});
  EXPECT_NE(listener.secret(), Listener("lo").secret());
}

TEST(Adapters, AnIndexCountsInfiniBandAdaptersUnlessThereAreNone) {
  const std::vector<Adapter> mixed = {{.name = "eth"}, {.name = "ib", .infiniband = true}};
  EXPECT_EQ(choose_adapter(mixed, "0").name, "ib");
  EXPECT_EQ(choose_adapter(mixed, "eth").name, "eth");
  EXPECT_EQ(choose_adapter(mixed, "ib:2").port, 2);
  EXPECT_EQ(choose_adapter({mixed.data(), 1}, "0").name, "eth");
  EXPECT_THROW(choose_adapter(mixed, "1"), Unavailable);
}

}  // namespace
}  // namespace sb::test
