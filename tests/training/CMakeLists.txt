sb_test(training_logic_tests SOURCES memory_plan_test.cpp models_test.cpp rounds_test.cpp LIBRARIES sb_model_report)

if(SB_WITH_CUDA)
  sb_test(training_tests SOURCES trainer_test.cpp LIBRARIES sb_gpu_benchmarks)
  sb_test_program(training_dump SOURCES dump.cpp LIBRARIES sb_gpu_benchmarks)
  add_test(NAME training_parity COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/parity.sh $<TARGET_FILE:training_dump>)
  set_tests_properties(training_parity PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()
