#include "diagnose/return_codes.hpp"

#include <algorithm>
#include <array>

namespace sb {

CodeMeaning meaning_of_code(double code) {
  using enum CodeMeaning::Blame;
  static constexpr auto meanings = std::to_array<CodeMeaning>({
      {1, "a parameter was wrong", SetUp},
      {2, "the benchmark's type was wrong", SetUp},
      {3, "its result was wrong"},
      {4, "it ended with an exception"},
      {10, "no precision could be used", SetUp},
      {13, "its ranks could not meet"},
      {14, "its ranks could not part"},
      {15, "its data set could not be made", SetUp},
      {16, "its data loader could not be made", SetUp},
      {17, "its optimizer could not be made", SetUp},
      {18, "its model could not be made"},
      {30, "no program was named", SetUp},
      {31, "its program was not found", SetUp},
      {32, "its program failed"},
      {33, "its output was not understood"},
      {34, "the GPU is not supported", SetUp},
      {35, "its device was not found", SetUp},
      {36, "its group of ranks failed", Nobody},
      {50, "no image was named", SetUp},
      {51, "no container was named", SetUp},
      {52, "its image could not be pulled", SetUp},
      {53, "its container failed"},
      {54, "its output was not understood"},
      {124, "it ran out of time"},
      {130, "it was interrupted", Nobody},
      {255, "the node was lost"},
  });
  const auto* const found = std::ranges::find(meanings, code, &CodeMeaning::code);
  return found != meanings.end() ? *found : CodeMeaning{.text = "it failed"};
}

}  // namespace sb
