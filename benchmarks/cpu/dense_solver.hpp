#pragma once

#include <functional>
#include <memory>
#include <span>

namespace sb {

/// `matrix * x = right_side`, with the square matrix stored column by column.
struct LinearSystem {
  std::span<double> matrix;
  std::span<double> right_side;
};

/// What the module around OpenBLAS offers.
struct SolverFunctions {
  /// Binds a thread to each CPU, this one among them, and gives how many there are: OpenBLAS has a limit.
  int (*start_threads)(std::span<const int> cpus);
  /// LU with partial pivoting, `block` columns at a time. x replaces the right side.
  void (*solve)(const LinearSystem& system, int block, const std::function<void()>& after_block);
};

/// OpenBLAS is large and starts threads, so it is in the process only while this object lives.
class DenseSolver {
 public:
  /// Throws Unavailable.
  DenseSolver();

  const SolverFunctions* operator->() const { return functions_; }

 private:
  std::unique_ptr<void, int (*)(void*)> module_;
  const SolverFunctions* functions_;
};

}  // namespace sb
