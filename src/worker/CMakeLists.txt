sb_library(sb_worker SOURCES context.cpp job.cpp main_loop.cpp thread_team.cpp
  PUBLIC sb_os sb_topology Threads::Threads PRIVATE sb_catalogue sb_probe)
