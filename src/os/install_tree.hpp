#pragma once

#include <filesystem>
#include <string_view>

// Files that come with sb are found relative to the running program, so the tree can be moved.
namespace sb::os {

/// The folder that holds bin/, libexec/ and share/.
std::filesystem::path install_root();
std::filesystem::path helper_path(std::string_view name);
/// A file from configs/.
std::filesystem::path built_in_config(std::string_view name);

}  // namespace sb::os
