sb_library(sb_schedule SOURCES fabric.cpp schedule.cpp PUBLIC sb_core PRIVATE sb_os)

sb_library(sb_run
  SOURCES
    budget.cpp
    conclusions.cpp
    container.cpp
    coordinator.cpp
    culprit_search.cpp
    deploy.cpp
    execute.cpp
    group_evidence.cpp
    history.cpp
    joint_step.cpp
    journal.cpp
    ledger.cpp
    local_cluster.cpp
    mpi_cluster.cpp
    mpirun.cpp
    mpirun_command.cpp
    names.cpp
    node_folder.cpp
    placement.cpp
    prober.cpp
    progress.cpp
    remote_script.cpp
    remote_shell.cpp
    rendezvous.cpp
    results_json.cpp
    resume.cpp
    review.cpp
    run_folder.cpp
    summary.cpp
    team.cpp
  PUBLIC sb_config sb_diagnose sb_os sb_schedule
  PRIVATE sb_catalogue sb_node nlohmann_json::nlohmann_json spdlog::spdlog)
