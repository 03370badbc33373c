sb_library(sb_yaml SOURCES yaml.cpp yaml_edit.cpp yaml_text.cpp PUBLIC sb_core PRIVATE sb_os PkgConfig::yaml)
sb_library(sb_hosts SOURCES host_file.cpp hosts.cpp inventory.cpp PUBLIC sb_core PRIVATE sb_os sb_yaml)
sb_library(sb_config
  SOURCES config.cpp entry.cpp host_choice.cpp modes.cpp plan_size.cpp
  PUBLIC sb_hosts sb_yaml PRIVATE sb_catalogue sb_os)
