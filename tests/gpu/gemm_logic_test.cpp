#include "benchmarks/gemm/formats.hpp"
#include "benchmarks/gemm/shapes.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(Shapes, RangesExpandAsInSuperBench) {
  EXPECT_THAT(expand_range("0"), ElementsAre(0));
  EXPECT_THAT(expand_range("96:400"), ElementsAre(96, 192, 384));
  EXPECT_THAT(expand_range("2:32:x4"), ElementsAre(2, 8, 32));
  EXPECT_THAT(expand_range("2:32:4"), ElementsAre(2, 8, 32));
  EXPECT_THAT(expand_range("1:7:+3"), ElementsAre(1, 4, 7));
  EXPECT_THAT(expand_range("8:4"), ElementsAre(8));
  EXPECT_THAT(expand_shapes("16:32,5,1:2"),
              ElementsAre(testing::FieldsAre(16, 5, 1, 1), testing::FieldsAre(16, 5, 2, 1),
                          testing::FieldsAre(32, 5, 1, 1), testing::FieldsAre(32, 5, 2, 1)));
}

TEST(Shapes, BadOnesAreRefused) {
  for (const char* text :
       {"4096", "1,2", "0,1,1", "-1,1,1", "a,1,1", "1:2:3:4,1,1", "1:999:+1,1:999:+1,1", "99999999999,1,1"}) {
    EXPECT_THROW(expand_shapes(text), InputError) << text;
  }
}

TEST(Formats, PeaksMatchTheH100sDatasheet) {
  const auto teraflops = [](std::span<const GemmFormat> formats, const char* name, double gigahertz) {
    return operations_per_cycle(*find_format(formats, name), 90).value() * 132 * gigahertz / 1e3;
  };
  EXPECT_NEAR(teraflops(input_types(), "bf16", 1.83), 989.4, 0.5);
  EXPECT_NEAR(teraflops(input_types(), "fp32", 1.83), 494.7, 0.5);
  EXPECT_NEAR(teraflops(input_types(), "int8", 1.83), 1979, 0.5);
  EXPECT_NEAR(teraflops(precisions(), "fp64", 1.98), 33.5, 0.1);
  EXPECT_NEAR(teraflops(precisions(), "fp32", 1.98), 66.9, 0.1);
  EXPECT_FALSE(operations_per_cycle(input_types().front(), 990));
}

}  // namespace
}  // namespace sb::test
