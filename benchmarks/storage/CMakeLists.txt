add_subdirectory(disk)
add_subdirectory(mlperf)
