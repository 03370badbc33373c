#include "os/install_tree.hpp"

namespace sb::os {

std::filesystem::path install_root() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const bool is_helper = folder.filename() == "sb" && folder.parent_path().filename() == "libexec";
  return is_helper ? folder.parent_path().parent_path() : folder.parent_path();
}

std::filesystem::path helper_path(std::string_view name) {
  return install_root() / "libexec/sb" / name;
}

std::filesystem::path built_in_config(std::string_view name) {
  return install_root() / "share/sb/configs" / name;
}

}  // namespace sb::os
