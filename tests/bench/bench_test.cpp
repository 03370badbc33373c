#include "bench/rows.hpp"
#include "core/json.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

TEST(Bench, SweepsTheProductOfItsAxesIntoEveryFormat) {
  Sandbox box;
  const Finished finished = box.run(
      "sb bench cpu-stream -a 'array_size[pow2]=[16:17]' -a 'duration=[0.01,0.02]' --csv t.csv --json "
      "t.json");
  ASSERT_EQ(finished.exit_code, 0) << finished;
  EXPECT_THAT(finished.out, AllOf(HasSubstr("| array_size | duration | metric"),
                                  HasSubstr("| 131072     | 0.02     | triad_throughput")));
  EXPECT_THAT(box.read("t.csv"), testing::StartsWith("array_size,duration,metric,value,unit,samples,noise,"));

  const Json document = Json::parse(box.read("t.json"));
  int triads = 0;
  for (const Json& row : document["rows"]) {
    if (row["metric"] == "triad_throughput") {
      ++triads;
      EXPECT_DOUBLE_EQ(row["bytes_per_second"].get<double>(), 1e6 * row["value"].get<double>());
      EXPECT_GT(row["items_per_second"], 0);
      EXPECT_GT(row["bytes_processed"], 0);
      EXPECT_EQ(row["series"].size(), row["samples"]);
    }
  }
  EXPECT_EQ(triads, 4);
}

TEST(Bench, ASkipGivesItsReasonAndIsNoPass) {
  const Finished finished = Sandbox().run("sb bench cpu-stream -a 'cores=[9999]' --csv stdout");
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.out, HasSubstr("9999,skipped,\"could not run: CPU 9999 is not there"));
}

TEST(Bench, AFileThatCannotBeWrittenDoesNotCostTheResults) {
  const Finished finished =
      Sandbox().run(R"(touch file; sb bench command -a 'run=echo "{\"bw\": 7}"' --csv file/t.csv)");
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.out, HasSubstr("| bw     | 7 ")) << finished;
}

TEST(Bench, AFigureWithoutSamplesHasNoQuartiles) {
  const Descriptor benchmark{.metrics = {{"bw", "GB/s"}}};
  const Evidence evidence{.quality = {.iterations = 1, .seconds = 1}};
  const Sweep sweep{.benchmark = &benchmark,
                    .plan = {.steps = {{}}},
                    .results = {{.readings = {{.metric = "bw", .value = 7, .evidence = evidence}}}}};
  EXPECT_THAT(sweep_csv(sweep), AllOf(HasSubstr("bw,7.0,GB/s"), Not(HasSubstr("median"))));
}

TEST(Bench, AFormulaStaysTextInCsv) {
  EXPECT_THAT(Sandbox().run(R"(sb bench command -a 'run=echo "{\"=1+1\": -2}"' --csv -)").out,
              HasSubstr(",'=1+1,-2"));
}

TEST(Bench, CompareReadsItsJson) {
  const Finished finished = Sandbox().run(R"(for value in 100 50; do echo "{\"read_bw\": $value}" >figure
      sb bench command -a 'run=cat figure' --json $value.json >/dev/null; done; sb compare 100.json 50.json)");
  EXPECT_THAT(finished.out, AllOf(HasSubstr("read_bw"), HasSubstr("-50"))) << finished;
}

}  // namespace
}  // namespace sb::test
