sb_test(gpu_logic_tests SOURCES collective_test.cpp copy_schedule_test.cpp gemm_logic_test.cpp library_case_test.cpp sm_answers_test.cpp
  LIBRARIES sb_yaml)

if(SB_WITH_CUDA)
  sb_test(gpu_tests SOURCES benchmarks_test.cpp groups_test.cpp LIBRARIES sb_gpu_benchmarks)
endif()
