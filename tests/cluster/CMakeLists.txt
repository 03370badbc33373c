sb_test_program(cluster_tests SOURCES dispatch_test.cpp)
add_test(NAME Dispatch COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_hosts.sh 4 $<TARGET_FILE:cluster_tests>)
set_tests_properties(Dispatch PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
