sb_library(sb_yaml SOURCES yaml.cpp yaml_edit.cpp yaml_text.cpp PUBLIC sb_core PRIVATE sb_os PkgConfig::yaml)
sb_library(sb_config
  SOURCES config.cpp entry.cpp host_choice.cpp host_file.cpp hosts.cpp inventory.cpp modes.cpp
  PUBLIC sb_yaml PRIVATE sb_catalogue sb_os)
