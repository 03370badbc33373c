#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/yaml.hpp"

// What cublas-function and cudnn-function share: a case is a small JSON object, which also names its metric.
namespace sb {

/// Throws InputError.
yaml::Node parse_case(std::string_view text);

/// `name_{function}`, then `_{key}_{value}` for the other keys in byte order, all in lower case.
std::string case_name(const yaml::Node& node);

}  // namespace sb
