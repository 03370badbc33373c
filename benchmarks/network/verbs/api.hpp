#pragma once

#include <infiniband/verbs.h>

#include <memory>
#include <string_view>

#include "probe/shared_library.hpp"

// Posting and polling are inline in verbs.h and go straight to the driver. All else is looked up by name.
namespace sb::network {

/// Throws Unavailable.
const SharedLibrary& verbs_library();

template <class Object>
using Owned = std::unique_ptr<Object, int (*)(Object*)>;

/// Throws Unavailable for an error that comes from limits, permissions or a missing feature, and else Fault.
[[noreturn]] void throw_verbs_error(int error, std::string_view action);

/// For the calls that return an errno.
inline void require_success(int error, std::string_view action) {
  if (error != 0) {
    throw_verbs_error(error, action);
  }
}

/// For the calls that return null and set errno.
template <class Object>
Owned<Object> own(Object* object, int (*destroy)(Object*), std::string_view action) {
  if (object == nullptr) {
    throw_verbs_error(errno, action);
  }
  return {object, destroy};
}

}  // namespace sb::network

/// `SB_VERBS(ibv_alloc_pd)(context)` calls that function.
#define SB_VERBS(name) SB_SHARED_FUNCTION(sb::network::verbs_library(), name)
