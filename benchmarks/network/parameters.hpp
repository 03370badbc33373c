#pragma once

#include <string>
#include <vector>

#include "core/descriptor.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

// Parameters that several network benchmarks share.
namespace sb::network {

/// One that may hold `$LOCAL_RANK` and arithmetic.
Parameter expression_parameter(std::string name, std::string fallback, std::string help);
Parameter message_size_parameter(std::string fallback, std::string help);
Parameter iterations_parameter();
Parameter timeout_parameter(std::string fallback = "10",
                            std::string help = "Seconds without progress after which a transfer has failed.");
Parameter gid_parameter();
Parameter slow_below_parameter();

/// `own`, followed by those that say which hosts meet.
std::vector<Parameter> with_pattern_parameters(std::vector<Parameter> own, std::string default_pattern);
void check_pattern_parameters(const Arguments& arguments);

}  // namespace sb::network
