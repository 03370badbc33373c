#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/descriptor.hpp"

// Parameters that several network benchmarks share.
namespace sb::network {

/// Throws InputError for shell text that no rank could expand.
void check_expression(std::string_view text);
/// Throws InputError past 1 GiB.
void check_message_size(std::string_view text);

Parameter iterations_parameter();
Parameter timeout_parameter();

/// `own`, followed by those that say which hosts meet.
std::vector<Parameter> with_pattern_parameters(std::vector<Parameter> own, std::string default_pattern);

}  // namespace sb::network
