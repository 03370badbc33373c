#include <rapidcheck.h>

#include "benchmarks/nccl/collective.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

using enum Operation;

TEST(Collective, SizesAndBusFactorsAreThoseOfNcclTests) {
  struct Row {
    Operation operation;
    std::size_t count;
    std::size_t bytes;
    double bus_factor;
  };
  for (const Row& row : {Row{AllReduce, 250, 1000, 4.0 / 3}, Row{Broadcast, 250, 1000, 1},
                         Row{Reduce, 250, 1000, 1}, Row{AllGather, 80, 960, 2.0 / 3},
                         Row{ReduceScatter, 80, 960, 2.0 / 3}, Row{AllToAll, 80, 960, 2.0 / 3}}) {
    const Collective collective = Collective::of_size(row.operation, Element::F32, 3, 1000);
    EXPECT_EQ(collective.count, row.count);
    EXPECT_EQ(collective.bytes(), row.bytes);
    EXPECT_DOUBLE_EQ(collective.bus_factor(), row.bus_factor);
  }
  EXPECT_EQ(Collective::of_size(AllGather, Element::F32, 8, 64).count, 0);
  EXPECT_THAT(size_sweep(8, 600, 4), ElementsAre(8, 32, 128, 512));
}

TEST(Collective, SmallSizesLieSideBySideAndLargeOnesAlone) {
  EXPECT_TRUE(rc::check([] {
    const std::size_t smallest = std::size_t{*rc::gen::inRange(1U, 8U)} << *rc::gen::inRange(0, 28);
    std::vector<Collective> sweep;
    for (const std::size_t bytes : size_sweep(smallest, std::size_t{8} << 30, *rc::gen::inRange(2, 6))) {
      sweep.push_back(Collective::of_size(AllReduce, Element::I8, 2, bytes));
    }
    auto next = sweep.begin();
    for (const std::vector<Placed>& batch : batches_of(sweep)) {
      RC_ASSERT(batch.size() == 1 || batch.back().collective.bytes() <= 16U << 20);
      RC_ASSERT(next == sweep.begin() || batch.front().collective.bytes() > 16U << 20);
      std::size_t taken = 0;
      for (const Placed& placed : batch) {
        RC_ASSERT(placed.collective.count == next++->count);
        RC_ASSERT(placed.offset >= taken && placed.offset % 4096 == 0);
        taken = placed.end();
      }
    }
    RC_ASSERT(next == sweep.end());
  }));
}

TEST(Collective, TheExpectedSumIsTheSumOfWhatEachRankSends) {
  EXPECT_TRUE(rc::check([] {
    const Collective collective{*rc::gen::element(AllReduce, ReduceScatter), Element::F32,
                                *rc::gen::inRange(1, 40), 16};
    const int receiver = *rc::gen::inRange(0, collective.ranks);
    const auto index = *rc::gen::inRange<std::size_t>(0, 16);
    int sum = 0;
    for (int rank = 0; rank < collective.ranks; ++rank) {
      sum += collective.sent(rank, index + (collective.operation == ReduceScatter ? 16 * receiver : 0));
    }
    RC_ASSERT(collective.expected(receiver, index) == sum);
  }));
}

TEST(Collective, PiecesComeFromTheirOwnRanks) {
  const Collective gather{AllGather, Element::F32, 4, 16};
  const Collective exchange{AllToAll, Element::F32, 4, 16};
  EXPECT_EQ(gather.expected(1, 3 * 16 + 5), gather.sent(3, 5));
  EXPECT_EQ(exchange.expected(1, 3 * 16 + 5), exchange.sent(3, 16 + 5));
  EXPECT_NE(gather.sent(3, 5), gather.sent(2, 5));
}

}  // namespace
}  // namespace sb::test
