#pragma once

#include <array>
#include <cstddef>
#include <string_view>

// GPCNeT's tests, as the worker and sb-gpcnet both know them.
namespace sb::gpcnet {

enum class Shape {
  RingSend,
  RingGet,
  RingPut,
  AllReduce,
  AllToAll,
  PairwiseAllToAll,
  SendIncast,
  PutIncast,
  GetBroadcast,
};

struct Test {
  /// What its metrics start with, alone and under congestion. The second is empty if it is not run there.
  std::string_view name;
  std::string_view impact_name;
  Shape shape = Shape::RingSend;
  std::size_t message_bytes = 8;
  /// Messages in flight to each neighbour.
  int window = 1;
  bool random_ring = true;
  bool ends_with_barrier = false;

  bool is_latency() const { return message_bytes == 8; }
};

/// The one-sided tests are last, so that an MPI without them still gives the other figures.
inline constexpr std::array network_tests = {
    Test{"rr_two-sided_lat", "rr_two-sided_lat_x"},
    Test{.name = "rr_two-sided_bw", .message_bytes = 131072, .window = 8},
    Test{"rr_two-sided+sync_bw", "rr_two-sided+sync_bw_x", Shape::RingSend, 131072, 8, true, true},
    Test{.name = "nat_two-sided_bw", .message_bytes = 131072, .window = 8, .random_ring = false},
    Test{"multiple_allreduce_time", "multiple_allreduce_x", Shape::AllReduce},
    Test{.name = "multiple_alltoall_bw", .shape = Shape::AllToAll, .message_bytes = 4096},
    Test{.name = "rr_get_lat", .shape = Shape::RingGet},
    Test{.name = "rr_put_bw", .shape = Shape::RingPut, .message_bytes = 131072, .window = 8},
};

inline constexpr std::array congestors = {
    Test{.name = "alltoall congestor", .shape = Shape::PairwiseAllToAll, .message_bytes = 4096},
    Test{.name = "two-sided incast congestor", .shape = Shape::SendIncast, .message_bytes = 4096},
    Test{.name = "put incast congestor", .shape = Shape::PutIncast, .message_bytes = 4096},
    Test{.name = "get broadcast congestor", .shape = Shape::GetBroadcast, .message_bytes = 4096},
};

/// Four fifths of the hosts congest. Each congestor needs two, and so do the tests.
inline constexpr int fewest_hosts_under_load = 10;

// sb-gpcnet's lines start with one of these words.
/// A sign of life.
inline constexpr std::string_view progress_word = "sb-progress";
/// Then the test's name, 1 if under load, the 99th percentile of an iteration in seconds, and the estimate.
inline constexpr std::string_view figure_word = "sb-figure";
/// Then the rank that saw it, and what it saw.
inline constexpr std::string_view wrong_word = "sb-wrong";
/// All data has been checked, and found right.
inline constexpr std::string_view done_word = "sb-done";

}  // namespace sb::gpcnet
