add_subdirectory(disk)
