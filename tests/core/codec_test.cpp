#include "core/codec.hpp"
#include "core/frames.hpp"
#include "core/messages.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(Codec, AResultSurvivesTheJourney) {
  const Result sent{
      .task = {1, 2, 3},
      .outcome = Outcome::TimedOut,
      .return_code = 124,
      .gpu = Gpu{.index = 5, .serial = "123"},
      .readings = {{"bw", 1, 0.1 + 0.2, Reporting::Once, Evidence{.flops = 4e15, .series = {1, 2}}}},
      .problems = {{Severity::Fault, "line\nbreak"}}};
  const std::string line = to_line({7, encode<Message>(sent)});
  ASSERT_THAT(line, Not(HasSubstr("\n")));

  const Frame frame = parse_frame(line).value();
  const auto received = std::get<Result>(decode<Message>(frame.message));
  EXPECT_EQ(frame.host, 7);
  EXPECT_EQ(received.readings.at(0).value, 0.1 + 0.2);
  EXPECT_EQ(received.outcome, Outcome::TimedOut);
  EXPECT_FALSE(received.readings.at(0).evidence->bytes_processed);
  EXPECT_EQ(encode(received), encode(sent));
}

TEST(Codec, WhatItDoesNotUnderstandIsNeverAPass) {
  for (const char* text :
       {"", "7", "[]", "{}", R"({"type":"nonsense"})", R"({"type":"done","outcome":"exploded"})",
        R"({"type":"result","task":3})", R"({"type":"done")", R"({"type":"done"})",
        R"({"type":"problem","text":"x"})", R"({"type":"done","outcome":"failed","return_code":4294967296})",
        R"({"type":"done","outcome":"failed","return_code":0.5})"}) {
    EXPECT_THROW(decode<Message>(text), InputError) << text;
  }
}

}  // namespace
}  // namespace sb::test
