#include "benchmarks/network/verbs/api.hpp"

#include <fmt/core.h>

#include <system_error>

#include "core/error.hpp"

namespace sb::network {

const SharedLibrary& verbs_library() {
  static const SharedLibrary library("libibverbs.so.1");
  return library;
}

void throw_verbs_error(int error, std::string_view action) {
  const std::string text = fmt::format("cannot {} ({})", action, std::generic_category().message(error));
  switch (error) {
    case ENOMEM:
      throw Unavailable(text + "; the limit on locked memory (ulimit -l) may be too low");
    case EACCES:
    case EPERM:
    case ENOENT:
    case EMFILE:
    case EINVAL:
    case ENOSYS:
    case EOPNOTSUPP:
      throw Unavailable(text);
    default:
      throw Fault(text);
  }
}

}  // namespace sb::network
