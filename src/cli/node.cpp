#include <memory>

#include "cli/commands.hpp"
#include "cli/config_options.hpp"
#include "cli/local_probe.hpp"
#include "core/error.hpp"
#include "os/files.hpp"

namespace sb::cli {
namespace {

int node_info(const ConfigOptions& options) {
  const std::optional<Hello> hello = ask(*connect_local(), {.system_info = true}, Seconds(120));
  if (!hello || hello->system_info.empty()) {
    throw Unavailable("the hardware could not be read; 'sb check' may say why");
  }
  os::replace_file(options.output_folder() / "sys_info.json", hello->system_info);
  print(hello->system_info);
  return 0;
}

}  // namespace

void add_node(Command root) {
  const auto options = std::make_shared<ConfigOptions>();
  Command info = root.subcommand("node", "Describe this machine")
                     .subcommand("info", "Print its hardware and software, and save sys_info.json");
  info.option("--output-dir", options->output_dir, "Where the file goes; by default outputs/<date and time>")
      .value_name("DIR");
  info.on_run([options] { return node_info(*options); });
}

}  // namespace sb::cli
