include(tables.cmake)

sb_library(sb_catalogue SOURCES catalogue.cpp unavailable.cpp PUBLIC sb_core)

sb_library(sb_host_benchmarks PUBLIC sb_worker sb_probe sb_catalogue)
sb_program(sb-worker FOLDER libexec/sb SOURCES host_worker.cpp LIBRARIES sb_host_benchmarks)

foreach(family cpu storage network command)
  add_subdirectory(${family})
endforeach()

sb_write_tables()
