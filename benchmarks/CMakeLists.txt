# Each family's folder adds its descriptors to sb_catalogue, and its run functions to one of the other two.
sb_library(sb_catalogue SOURCES catalogue.cpp unavailable.cpp PUBLIC sb_core)

sb_library(sb_host_benchmarks SOURCES host_runners.cpp PUBLIC sb_worker sb_probe sb_catalogue)
sb_program(sb-worker FOLDER libexec/sb SOURCES host_worker.cpp LIBRARIES sb_host_benchmarks)

foreach(family command cpu)
  add_subdirectory(${family})
endforeach()
