sb_library(sb_test_support
  SOURCES recording_uplink.cpp sandbox.cpp
  PUBLIC sb_worker sb_catalogue GTest::gmock rapidcheck
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(sb_test_support PUBLIC SB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
