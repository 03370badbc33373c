#include <fmt/core.h>

#include <atomic>
#include <thread>

#include "benchmarks/network/tcp/socket.hpp"
#include "tests/network/group.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

using enum Outcome;
using testing::Each;

void run_on_loopback(Group& group, const std::string& benchmark,
                     std::map<std::string, std::string> arguments = {}) {
  arguments.emplace("interface", "lo");
  arguments.emplace("timeout", "60");
  if (benchmark == "tcp-bw") {
    // On a busy machine any link may be slow.
    arguments.emplace("slow_below", "0");
  }
  group.run(benchmark, arguments);
}

TEST(TcpBandwidth, APairIsMeasuredBothWaysAndTheFirstRankReports) {
  Group group(2);
  run_on_loopback(group, "tcp-bw", {{"iters", "37"}});

  ASSERT_THAT(group.outcomes(), Each(Passed)) << group.problems();
  ASSERT_THAT(group.metrics(),
              ElementsAre("link_131072_bw_0_0:b_a:0", "link_131072_bw_1_0:a_b:0", "slowest_131072_bw"));
  const auto& readings = group.rank(0).readings;
  const Reading& link = readings.at("link_131072_bw_0_0:b_a:0");
  EXPECT_EQ(link.evidence->bytes_processed, 37 * 131072);
  EXPECT_NEAR(link.value, 37 * 131072 / link.evidence->quality.seconds / 1e9, link.value * 1e-5);
  EXPECT_EQ(readings.at("slowest_131072_bw").value,
            std::min(link.value, readings.at("link_131072_bw_1_0:a_b:0").value));
}

TEST(TcpBandwidth, NamesCarryThePatternsRoundAndGroup) {
  Group group(2, 2);
  group.rank(0).position.pattern_group = 3;
  run_on_loopback(group, "tcp-bw", {{"bidirectional", "true"}, {"msg_size", "1K"}, {"streams", "1"}});

  EXPECT_THAT(group.metrics(),
              ElementsAre("link_7_3:1024_bw_0_0:a_b:0", "link_7_3:1024_bw_0_0:a_b:1",
                          "link_7_3:1024_bw_0_0:b_a:0", "link_7_3:1024_bw_0_0:b_a:1", "slowest_7_3:1024_bw"));
}

TEST(TcpBandwidth, OneWrongBitNamesItsLinkAndTheOtherLinksAreMeasured) {
  Group group(3);
  std::atomic<int> reads = 0;
  group.rank(1).plant_fault = [&](std::span<std::byte> output) {
    if (++reads == 3) {
      flip_last_bit(output);
    }
  };
  run_on_loopback(group, "tcp-bw");

  EXPECT_THAT(group.outcomes(), ElementsAre(Passed, Failed, Passed));
  EXPECT_EQ(group.rank(1).done.return_code, return_code::bad_result);
  EXPECT_THAT(group.problems(), HasSubstr("link from a lo to b lo: delivered wrong data: byte"));
  EXPECT_THAT(group.metrics(), AllOf(testing::SizeIs(5), Not(Contains("link_131072_bw_1_0:a_b:0")),
                                     Not(Contains("slowest_131072_bw"))));
}

TEST(TcpBandwidth, AMissingInterfaceIsNamed) {
  Group group(2);
  run_on_loopback(group, "tcp-bw", {{"interface", "absent$((NODE_RANK+4))"}});
  EXPECT_THAT(group.outcomes(), Each(NotRun));
  EXPECT_THAT(group.rank(1).problem_text(), HasSubstr("absent5: could not run: no interface of that name"));
}

TEST(TcpBandwidth, OneHostIsTooFew) {
  Group group(1);
  run_on_loopback(group, "tcp-bw");
  EXPECT_EQ(group.rank(0).done.return_code, return_code::no_hardware);
  EXPECT_THAT(group.problems(), HasSubstr("at least two hosts"));
}

TEST(TcpLatency, IsHalfARoundTrip) {
  Group group(2);
  run_on_loopback(group, "tcp-lat", {{"iters", "50"}});

  ASSERT_THAT(group.metrics(), ElementsAre("link_8_lat_0_0:b_a:0", "slowest_8_lat")) << group.problems();
  const Reading& link = group.rank(0).readings.at("link_8_lat_0_0:b_a:0");
  EXPECT_NEAR(link.value, link.evidence->quality.seconds / 50 / 2 * 1e6, link.value * 1e-5);
}

TEST(TcpLatency, AWrongEchoIsAFault) {
  Group group(2);
  group.rank(1).plant_fault = flip_last_bit;
  run_on_loopback(group, "tcp-lat");
  EXPECT_THAT(group.outcomes(), ElementsAre(Passed, Failed));
  EXPECT_THAT(group.metrics(), IsEmpty());
}

TEST(TcpConnectivity, DoesNotOverflowTheQueueOfASlowListener) {
  const os::FileDescriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
  network::SocketAddress address = network::resolve("127.0.0.1", 0).front();
  ASSERT_EQ(bind(listener.get(), address.get(), address.length), 0);
  ASSERT_EQ(listen(listener.get(), 1), 0);
  ASSERT_EQ(getsockname(listener.get(), address.get(), &address.length), 0);
  const std::jthread server([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(Seconds(0.01));
      const os::FileDescriptor caller(accept(listener.get(), nullptr, nullptr));
    }
  });
  Sandbox box;
  box.write("hosts", "127.0.0.1\n");

  // A connection that finds the queue full is tried again after a second.
  Group group(1);
  group.run("tcp-connectivity",
            {{"hostfile", box.path("hosts")}, {"port", std::to_string(address.port())}, {"timeout", "0.9"}});
  EXPECT_EQ(group.rank(0).readings.at("127.0.0.1_successed_count").value, 10) << group.problems();
}

class Patterns : public testing::Test {
 protected:
  /// The pairs that four hosts measure, as `round:client_server`.
  std::vector<std::string> pairs(const std::map<std::string, std::string>& arguments) {
    run_on_loopback(group_, "tcp-lat", arguments);
    std::vector<std::string> found;
    for (const std::string& metric : group_.metrics()) {
      if (metric.starts_with("link_8_lat_")) {
        found.push_back(metric.substr(11, 1) + metric.substr(14, 4));
      }
    }
    return found;
  }

  /// a and c are on one switch, and b and d on another. Only the GUIDs of `known` hosts are given.
  std::vector<std::string> pairs_on_a_fabric_of(const std::vector<std::string>& known) {
    const std::string dump =
        R"(Switch 4 "S-10"
[1] "H-a"[1]
[2] "H-c"[1]
[3] "S-11"[3]
Switch 4 "S-11"
[1] "H-b"[1]
[2] "H-d"[1]
Ca 1 "H-a"
Ca 1 "H-b"
Ca 1 "H-c"
Ca 1 "H-d"
)";
    std::string guids;
    for (const std::string& host : known) {
      guids += fmt::format("VM_hostname {0}\n0x{0:0>16}\n", host);
    }
    return pairs(
        {{"pattern", "topo-aware"}, {"ibnetdiscover", file("dump", dump)}, {"ibstat", file("guids", guids)}});
  }

  std::string file(const std::string& name, const std::string& content) const {
    box_.write(name, content);
    return box_.path(name);
  }

  Sandbox box_;
  Group group_{4};
};

TEST_F(Patterns, OneToOneIsSuperBenchsPairWiseSchedule) {
  EXPECT_THAT(pairs({{"pattern", "one-to-one"}}),
              ElementsAre("0:d_a", "0:c_b", "1:b_a", "1:d_c", "2:c_a", "2:b_d"));
}

TEST_F(Patterns, AHostTakesSeveralPartnersAtOnce) {
  EXPECT_THAT(pairs({{"pattern", "many-to-one"}, {"hostfile", file("hosts", "b\nc\nd\n")}}),
              ElementsAre("0:c_b", "0:d_b", "1:b_c", "1:d_c", "2:b_d", "2:c_d"));
  EXPECT_THAT(group_.rank(0).problem_text(), HasSubstr("was in none of the pairs"));
}

TEST_F(Patterns, AConfigFileCountsTheLinesOfTheHostfile) {
  EXPECT_THAT(pairs({{"config", file("rounds", "0,1;2,3\n1,2\n")},
                     {"hostfile", file("hosts", "# backwards\nd slots=8\nc\nb\na\n")}}),
              ElementsAre("0:c_d", "0:a_b", "1:b_c"));
}

TEST_F(Patterns, AConfigFileMayHaveAByteOrderMarkAndAnyLineEnds) {
  EXPECT_THAT(pairs({{"config", file("rounds", "\ufeff0,1;2,3\r1,2\r\n")}}),
              ElementsAre("0:b_a", "0:d_c", "1:c_b"));
}

TEST_F(Patterns, TopoAwarePairsByHops) {
  EXPECT_THAT(pairs_on_a_fabric_of({"a", "b", "c", "d"}), ElementsAre("0:c_a", "0:d_b", "1:b_a", "1:d_c"));
}

TEST_F(Patterns, AHostThatIsMissingFromTheFabricDoesNotPass) {
  EXPECT_THAT(pairs_on_a_fabric_of({"a", "b", "c"}), ElementsAre("0:c_a", "1:b_a"));
  EXPECT_THAT(group_.outcomes(), ElementsAre(Passed, Passed, Passed, NotRun));
}

TEST_F(Patterns, EveryRankLearnsOfAMistakeInAFile) {
  EXPECT_THAT(pairs({{"hostfile", file("hosts", "a\nbb\n")}}), IsEmpty());
  EXPECT_THAT(group_.outcomes(), Each(NotRun));
  EXPECT_THAT(group_.rank(3).problem_text(), AllOf(HasSubstr("hosts:2"), HasSubstr("'bb'")));
}

TEST_F(Patterns, BadParametersAreRefusedBeforeAnythingRuns) {
  const auto error = [&](const std::string& name, const std::string& value) {
    return input_error_of([&] { pairs({{name, value}}); });
  };
  EXPECT_THAT(error("pattern", "topo-aware"), HasSubstr("needs the parameter 'ibnetdiscover'"));
  EXPECT_THAT(error("min_dist", "7"), HasSubstr("above max_dist"));
  EXPECT_THAT(error("msg_size", "2G"), HasSubstr("above the maximum"));
  EXPECT_THAT(error("interface", "$(ls)"), HasSubstr("only $NAME"));
}

}  // namespace
}  // namespace sb::test
