sb_library(sb_simulation SOURCES simulation.cpp PUBLIC sb_run)

sb_test(run_tests
  SOURCES
    budget_test.cpp
    coordinator_test.cpp
    culprit_test.cpp
    fabric_test.cpp
    review_test.cpp
    schedule_test.cpp
    session_test.cpp
    summary_test.cpp
  LIBRARIES sb_simulation)

sb_test_program(simulate_cluster SOURCES simulate_cluster.cpp LIBRARIES sb_simulation)
add_test(NAME SimulatedCluster COMMAND simulate_cluster 40 ${CMAKE_CURRENT_BINARY_DIR}/simulated)
