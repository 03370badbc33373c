#pragma once

#include <optional>
#include <string_view>

#include "os/file_descriptor.hpp"

// Sockets between one user's processes on one machine. Their names are abstract: they need no writable
// folder, and vanish with their process. Any user can reach such a name, so both ends check who the other is.
namespace sb::os {

/// Unset if somebody listens there already.
std::optional<FileDescriptor> listen_locally(std::string_view name);
FileDescriptor connect_locally(std::string_view name);
/// Does not wait.
std::optional<FileDescriptor> accept_locally(const FileDescriptor& listener);

}  // namespace sb::os
