sb_library(sb_diagnose SOURCES diagnosis.cpp run_records.cpp PUBLIC sb_os)
