#include "probe/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/error.hpp"

namespace sb {

SharedLibrary::SharedLibrary(std::string file_name)
    : file_name_(std::move(file_name)), handle_(dlopen(file_name_.c_str(), RTLD_LAZY)) {
  if (handle_ == nullptr) {
    throw Unavailable(dlerror());
  }
}

void* SharedLibrary::find(const char* name) const {
  return dlsym(handle_, name);
}

void* SharedLibrary::require(const char* name) const {
  void* symbol = find(name);
  if (symbol == nullptr) {
    throw Unavailable(fmt::format("{} is too old: it has no {}", file_name_, name));
  }
  return symbol;
}

}  // namespace sb
