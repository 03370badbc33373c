sb_test(benchmark_tests
  SOURCES cpu_stream_test.cpp fake_dsa.cpp hpl_test.cpp memory_bw_latency_test.cpp numa_copy_test.cpp topology_test.cpp
  LIBRARIES sb_host_benchmarks)
