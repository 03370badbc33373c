sb_library(sb_report
  SOURCES
    catalogue_text.cpp
    figures_text.cpp
    plan_text.cpp
    table.cpp
    terminal.cpp
  PUBLIC sb_diagnose
  PRIVATE sb_catalogue)
