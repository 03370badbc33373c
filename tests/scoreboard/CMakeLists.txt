add_test(NAME scoreboard COMMAND python3 -B -m unittest tests.scoreboard.scoreboard_test
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(scoreboard PROPERTIES TIMEOUT 120 ENVIRONMENT SB_BUILD=${PROJECT_BINARY_DIR})
