sb_library(sb_network_test_support SOURCES group.cpp PUBLIC sb_test_support sb_host_benchmarks sb_network)
add_library(verbs_test_cases OBJECT verbs_test.cpp)
target_link_libraries(verbs_test_cases PUBLIC sb_network_test_support)

# A library that is already loaded under a name is the one that dlopen gives for that name.
add_library(fake_verbs SHARED fake_verbs.cpp)
target_include_directories(fake_verbs PRIVATE ${PROJECT_SOURCE_DIR} ${ibverbs_INCLUDE_DIRS})
set_target_properties(fake_verbs PROPERTIES OUTPUT_NAME ibverbs SOVERSION 1)
file(CREATE_LINK libibverbs.so.1 ${CMAKE_CURRENT_BINARY_DIR}/libcuda.so.1 SYMBOLIC)

sb_test(network_tests
  SOURCES context_test.cpp parts_test.cpp tcp_traffic_test.cpp verbs_faults_test.cpp
  LIBRARIES verbs_test_cases fake_verbs)
# The fakes must win over LD_LIBRARY_PATH too.
target_link_options(network_tests PRIVATE LINKER:--disable-new-dtags)

# The same cases on the real libibverbs, for with_soft_roce.sh.
sb_test_program(soft_roce_tests LIBRARIES verbs_test_cases)

add_library(faulty_mpi MODULE faulty_mpi.cpp)
target_include_directories(faulty_mpi SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(faulty_mpi PRIVATE OMPI_SKIP_MPICXX)

sb_test_program(network_host_tests SOURCES hosts_test.cpp)
add_dependencies(network_host_tests faulty_mpi)
target_compile_definitions(network_host_tests PRIVATE SB_FAULTY_MPI="$<TARGET_FILE:faulty_mpi>")
add_test(NAME NetworkHosts
  COMMAND ${PROJECT_SOURCE_DIR}/tests/cluster/with_hosts.sh 10 $<TARGET_FILE:network_host_tests>)
set_tests_properties(NetworkHosts PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
