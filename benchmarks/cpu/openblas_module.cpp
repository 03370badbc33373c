#include <cblas.h>
#include <f77blas.h>
#include <sched.h>

#include <algorithm>
#include <vector>

#include "benchmarks/cpu/dense_solver.hpp"

// Only OpenBLAS's build for POSIX threads has it.
#pragma weak openblas_setaffinity

namespace sb {
namespace {

int start_threads(std::span<const int> cpus) {
  openblas_set_num_threads(static_cast<int>(cpus.size()));
  const int threads = openblas_get_num_threads();
  for (int thread = 0; thread < threads && openblas_setaffinity != nullptr; ++thread) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpus[thread * cpus.size() / threads], &only);
    openblas_setaffinity(thread, sizeof only, &only);
  }
  return threads;
}

void solve(const LinearSystem& system, int block, const std::function<void()>& after_block) {
  auto order = static_cast<blasint>(system.right_side.size());
  const auto at = [&](std::size_t row, std::size_t column) {
    return system.matrix.data() + column * order + row;
  };
  std::vector<blasint> pivots(order);
  blasint one = 1;
  // A singular matrix shows in the residual.
  blasint ignored = 0;
  for (blasint first = 0; first < order; first += block) {
    blasint rows = order - first;
    blasint width = std::min(block, rows);
    blasint next = first + width;
    blasint rest = order - next;
    dgetrf_(&rows, &width, at(first, first), &order, &pivots[first], &ignored);
    for (blasint row = first; row < next; ++row) {
      pivots[row] += first;
    }
    blasint first_from_one = first + 1;
    dlaswp_(&first, at(0, 0), &order, &first_from_one, &next, pivots.data(), &one);
    if (rest > 0) {
      dlaswp_(&rest, at(0, next), &order, &first_from_one, &next, pivots.data(), &one);
      cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, width, rest, 1,
                  at(first, first), order, at(first, next), order);
      cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rest, rest, width, -1, at(next, first), order,
                  at(first, next), order, 1, at(next, next), order);
    }
    after_block();
  }
  char not_transposed = 'N';
  dgetrs_(&not_transposed, &order, &one, at(0, 0), &order, pivots.data(), system.right_side.data(), &order,
          &ignored);
}

}  // namespace

extern "C" const SolverFunctions sb_solver = {start_threads, solve};

}  // namespace sb
