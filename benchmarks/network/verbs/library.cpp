#include "benchmarks/network/verbs/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/error.hpp"

namespace sb::network {

Library::Library(std::string file) : file_(std::move(file)), handle_(dlopen(file_.c_str(), RTLD_NOW)) {
  if (handle_ == nullptr) {
    throw Unavailable(fmt::format("{} is not installed ({})", file_, dlerror()));
  }
}

void* Library::symbol(const char* name) const {
  void* found = dlsym(handle_, name);
  if (found == nullptr) {
    throw Unavailable(fmt::format("{} is too old: it lacks {}", file_, name));
  }
  return found;
}

}  // namespace sb::network
