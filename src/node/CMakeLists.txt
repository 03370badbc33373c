sb_library(sb_node SOURCES running_task.cpp supervisor.cpp worker_pool.cpp worker_process.cpp
  PUBLIC sb_os PRIVATE sb_catalogue sb_schedule)
