#pragma once

#include <string_view>

// The files of this folder, which the build turns into strings.
namespace sb::page_assets {

extern const std::string_view html;
extern const std::string_view style;
extern const std::string_view script;

}  // namespace sb::page_assets
