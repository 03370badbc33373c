sb_library(sb_core
  SOURCES
    arguments.cpp
    codec.cpp
    descriptor.cpp
    error.cpp
    frames.cpp
    hardware.cpp
    launch.cpp
    records.cpp
    regex.cpp
    result.cpp
    sampler.cpp
    secrets.cpp
    session.cpp
    shell_words.cpp
    statistics.cpp
    text.cpp
    version.cpp
  PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::pcre2)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS SB_VERSION="${PROJECT_VERSION}")
