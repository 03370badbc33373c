// libFuzzer's entry. SB_FUZZ names the parser.

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "os/environment.hpp"
#include "tests/fuzz/parsers.hpp"

namespace sb::test {
namespace {

const Parser& chosen_parser() {
  const auto found = std::ranges::find(parsers(), value_of("SB_FUZZ", os::environment()), &Parser::name);
  if (found == parsers().end()) {
    throw std::invalid_argument("SB_FUZZ must name a folder of tests/fuzz/seeds");
  }
  return *found;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the library's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Parser& parser = chosen_parser();
  accepts(parser, {data, data + size});
  return 0;
}

}  // namespace sb::test
