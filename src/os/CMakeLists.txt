sb_library(sb_os
  SOURCES
    channel.cpp
    environment.cpp
    file_descriptor.cpp
    files.cpp
    install_tree.cpp
    local_socket.cpp
    mapped_memory.cpp
    memory_file.cpp
    output_file.cpp
    process.cpp
    signals.cpp
  PUBLIC sb_core)

sb_library(sb_topology SOURCES topology.cpp PUBLIC sb_core PRIVATE PkgConfig::hwloc)
