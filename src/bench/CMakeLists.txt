sb_library(sb_bench
  SOURCES axes.cpp clock_lock.cpp rows.cpp
  PUBLIC sb_os
  PRIVATE sb_report sb_yaml nlohmann_json::nlohmann_json)
