sb_library(sb_schedule SOURCES fabric.cpp schedule.cpp PUBLIC sb_core PRIVATE sb_os)

sb_library(sb_run
  SOURCES
    coordinator.cpp
    execute.cpp
    local_cluster.cpp
    mpi_cluster.cpp
    node_folder.cpp
    placement.cpp
    progress.cpp
    rendezvous.cpp
    results_json.cpp
    run_folder.cpp
    summary.cpp
  PUBLIC sb_os sb_schedule
  PRIVATE sb_catalogue sb_node nlohmann_json::nlohmann_json spdlog::spdlog)
