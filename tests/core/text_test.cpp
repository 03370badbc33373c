#include "core/arguments.hpp"
#include "core/regex.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(Text, SizesUseBinaryUnits) {
  EXPECT_EQ(parse_bytes("8"), 8);
  EXPECT_EQ(parse_bytes("1K"), 1024);
  EXPECT_EQ(parse_bytes("1.5MiB"), 3 << 19);
  EXPECT_EQ(parse_bytes("16g"), std::int64_t{16} << 30);
  for (const char* text : {"", "K", "-1", "1X", "1.2.3K", "1.5", "99999999T"}) {
    EXPECT_THROW(parse_bytes(text), InputError) << text;
  }
}

TEST(Text, NumbersAreReadWholeOrRefused) {
  EXPECT_EQ(parse_integer("-100"), -100);
  EXPECT_EQ(parse_real("1e3"), 1000);
  EXPECT_EQ(parse_integer("+1_000_000"), 1'000'000);
  for (const char* text : {"", "1.5", "12abc", "010", "-010", "+-1", "_1", "1__0", "99999999999999999999"}) {
    EXPECT_THROW(parse_integer(text), InputError) << text;
  }
  EXPECT_THROW(parse_real("nan"), InputError);
  EXPECT_THAT(parse_index_list("0,2-4"), ElementsAre(0, 2, 3, 4));
}

TEST(Arguments, BoundsHoldForEachItemInItsOwnUnit) {
  const Parameter sizes{.type = ValueType::Bytes, .is_list = true, .minimum = 1, .maximum = 1024};
  const auto error_in = [&](const std::string& text) {
    return input_error_of([&] { checked_items(sizes, {&text, 1}); });
  };
  EXPECT_EQ(error_in("1 1K"), "(accepted)");
  EXPECT_EQ(error_in("1 2K"), "2048 is above the maximum of 1024");
  EXPECT_EQ(error_in("0 1K"), "0 is below the minimum of 1");
}

TEST(Regex, ARunawayPatternIsRefused) {
  EXPECT_THAT(Regex(R"(ib(\d)_(x)?)").search("an ib3_bw").value(), ElementsAre("ib3_", "3", ""));
  EXPECT_THROW(Regex("(a+)+$").search(std::string(60, 'a') + '!'), InputError);
}

TEST(Secrets, EachFormIsMaskedWhole) {
  const std::string line =
      "A_KEY=zebra B_KEY='a zebra too' x --token hunter2 --key-file id_rsa http://me:p@ssword@h:80/a@b "
      "N=12345";
  Secrets secrets;
  secrets.note_assignments(line);
  EXPECT_EQ(secrets.masked(line),
            "A_KEY=*** B_KEY='***' x --token *** --key-file id_rsa http://me:***@h:80/a@b N=12345");
}

}  // namespace
}  // namespace sb::test
