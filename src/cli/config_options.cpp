#include "cli/config_options.hpp"

#include "run/run_folder.hpp"

namespace sb::cli {

void ConfigOptions::add_to(Command command) {
  command.option("-c,--config-file", file, "What to run; without it, a quick suite for the hardware found")
      .value_name("FILE");
  command
      .option("--level", level, "A built-in suite: quick (15 s), standard (2 minutes) or burn-in (an hour)")
      .one_of({"quick", "standard", "burn-in"});
  command.option("-C,--config-override", overrides, "Change the config: superbench.enable=mem-bw")
      .value_name("KEY=VALUE");
  command.option("--output-dir", output_dir, "Where results go; by default outputs/<date and time>")
      .value_name("DIR");
}

Config ConfigOptions::load() const {
  if (file && level) {
    throw InputError("give either --config-file or --level");
  }
  Config config = file ? read_config(yaml::load(*file), overrides)
                       : read_built_in_suite(level.value_or("quick"), overrides);
  for (const std::string& warning : config.warnings) {
    warn("warning: " + warning);
  }
  return config;
}

std::filesystem::path ConfigOptions::output_folder() const {
  if (output_dir == "") {
    throw InputError("--output-dir is empty");
  }
  return output_dir ? std::filesystem::path(*output_dir) : make_default_folder();
}

}  // namespace sb::cli
