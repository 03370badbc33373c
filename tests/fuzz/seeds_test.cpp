#include <filesystem>
#include <map>
#include <random>

#include "os/files.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {

/// CTest's names would hold a dump of its bytes otherwise.
static std::ostream& operator<<(std::ostream& stream, const Parser& parser) {
  return stream << parser.name;
}

namespace {

class Seeds : public testing::TestWithParam<Parser> {
 protected:
  Seeds() {
    const auto folder = std::filesystem::path(SB_SOURCE_DIR "/tests/fuzz/seeds") / GetParam().name;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
      seeds_[path.filename()] = os::read_file(path, 1 << 20);
    }
  }

  /// By their file's name.
  std::map<std::string, std::string> seeds_;
};

TEST_P(Seeds, AreAcceptedUnlessNamedRefused) {
  for (const auto& [name, text] : seeds_) {
    EXPECT_EQ(accepts(GetParam(), text), !name.starts_with("refused-"))
        << name << ": " << input_error_of([&] { GetParam().read(text); });
  }
}

TEST_P(Seeds, GiveAResultOrARefusalWhenDamaged) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must come again.
  for (const auto& [name, seed] : seeds_) {
    for (int round = 0; round < 200; ++round) {
      std::string text = seed;
      const std::string patch = seed.substr(random() % seed.size(), random() % 8);
      const std::size_t place = random() % seed.size();
      text.replace(place, random() % 8, patch);
      EXPECT_NO_THROW(accepts(GetParam(), text)) << text;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Parser, Seeds, testing::ValuesIn(parsers().begin(), parsers().end()),
                         testing::PrintToStringParamName());

}  // namespace

}  // namespace sb::test
