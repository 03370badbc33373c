#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sb {

/// The hosts of `--host-list`, in its order. None at all means this machine, without MPI. Throws InputError.
std::vector<std::string> parse_host_list(std::string_view list);

}  // namespace sb
