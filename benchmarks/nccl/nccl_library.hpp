#pragma once

#include <nccl.h>

#include <string_view>

#include "probe/shared_library.hpp"

#define SB_NCCL(function) SB_SHARED_FUNCTION(sb::nccl::library(), function)

// NCCL, opened when first needed.
namespace sb::nccl {

const SharedLibrary& library();

/// Only a failure of this rank's own GPU is a Fault: any other may be a peer's, or the set-up's.
void check(ncclResult_t status, std::string_view action);

}  // namespace sb::nccl
