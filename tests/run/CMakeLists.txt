sb_test(run_tests SOURCES coordinator_test.cpp schedule_test.cpp summary_test.cpp LIBRARIES sb_run)
