sb_test(cli_tests
  SOURCES commands_test.cpp completion_test.cpp docs_test.cpp output_folder_test.cpp run_options_test.cpp supervision_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
