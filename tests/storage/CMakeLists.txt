sb_test(storage_tests
  SOURCES
    disk_benchmark_test.cpp
    disk_parts_test.cpp
    mlperf_results_test.cpp
    mlperf_storage_test.cpp
    sample_formats_test.cpp
  LIBRARIES sb_host_benchmarks sb_mlperf_results)

sb_test_program(mlperf_hosts_tests SOURCES mlperf_hosts_test.cpp)
add_test(NAME MlperfHosts COMMAND ${PROJECT_SOURCE_DIR}/tests/cluster/with_hosts.sh 2 $<TARGET_FILE:mlperf_hosts_tests>)
set_tests_properties(MlperfHosts PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
