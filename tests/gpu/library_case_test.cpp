#include <filesystem>
#include <set>

#include "benchmarks/library/blas_case.hpp"
#include "benchmarks/library/convolution_case.hpp"
#include "benchmarks/library/library_case.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

template <class Parse>
std::set<std::string> names_of(const std::vector<std::string>& cases, Parse parse) {
  std::set<std::string> names;
  for (const std::string& text : cases) {
    names.insert(parse(text).name);
  }
  return names;
}

TEST(LibraryCase, NamesFollowSuperBenchsRule) {
  EXPECT_THAT(names_of(default_blas_cases(), parse_blas_case),
              Contains("name_cublascgemm_k_32_m_512_n_512_transa_1_transb_0"));
  EXPECT_THAT(names_of(default_convolution_cases(), parse_convolution_case),
              Contains(testing::StartsWith("name_cudnnconvolutionbackwardfilter_algo_0_arraylength_2_"
                                           "convtype_0_dilationa_[1_1]_filterdims_[32_128_3_3]_")));
}

TEST(LibraryCase, TheDefaultsAreSuperBenchs) {
  const std::filesystem::path folder = SB_SOURCE_DIR "/../shared/reference";
  if (!std::filesystem::exists(folder)) {
    GTEST_SKIP() << "no reference cases";
  }
  const auto reference = [&](const char* file) {
    std::set<std::string> names;
    for (const yaml::Node& node : yaml::load(folder / file).items()) {
      names.insert(case_name(node));
    }
    return names;
  };
  EXPECT_EQ(names_of(default_blas_cases(), parse_blas_case), reference("cublas-default-cases.json"));
  EXPECT_EQ(names_of(default_convolution_cases(), parse_convolution_case),
            reference("cudnn-default-cases.json"));
}

TEST(LibraryCase, MistakesAreNamed) {
  EXPECT_THAT(
      input_error_of([] { parse_blas_case("{name: cublasSgem, m: 1, n: 1, k: 1, transa: 0, transb: 0}"); }),
      HasSubstr("nearest is 'cublasSgemm'"));
  EXPECT_THAT(input_error_of([] { parse_blas_case("{name: cublasSgemm, m: 1}"); }),
              HasSubstr("'n' is missing"));
  std::string text = default_convolution_cases().front();
  text.replace(text.find("padA: [1, 1]"), 12, "padA: [2, 1]");
  EXPECT_THAT(input_error_of([&] { parse_convolution_case(text); }), HasSubstr("do not fit"));
}

}  // namespace
}  // namespace sb::test
