#include "benchmarks/cpu/dense_solver.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <vector>

#include "blas_kernels.hpp"
#include "core/error.hpp"
#include "os/install_tree.hpp"

namespace sb {
namespace {

/// OpenBLAS reads its settings from the environment as it is loaded. The user's own stay in force.
void* open_module() {
  std::vector<const char*> set_here;
  for (const auto& [name, value] :
       {std::pair("OPENBLAS_NUM_THREADS", "1"), {"OPENBLAS_CORETYPE", blas_kernels()}}) {
    if (value != nullptr && std::getenv(name) == nullptr) {
      setenv(name, value, 0);
      set_here.push_back(name);
    }
  }
  void* module = dlopen(os::helper_path("sb-openblas.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  for (const char* name : set_here) {
    unsetenv(name);
  }
  return module;
}

}  // namespace

DenseSolver::DenseSolver()
    : module_(open_module(), dlclose),
      functions_(module_ ? static_cast<const SolverFunctions*>(dlsym(module_.get(), "sb_solver")) : nullptr) {
  if (functions_ == nullptr) {
    throw Unavailable(fmt::format("OpenBLAS cannot be loaded: {}", dlerror()));
  }
}

}  // namespace sb
