#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"

namespace sb::network {

struct ListedHost {
  std::string name;
  Location location;
};

/// The first word of each line, as in an MPI hostfile. Throws InputError, also if there is none.
std::vector<ListedHost> read_hostfile(const std::string& path);

}  // namespace sb::network
