sb_test(probe_tests SOURCES container_test.cpp infiniband_test.cpp pci_bus_test.cpp xids_test.cpp LIBRARIES sb_probe)

if(SB_WITH_CUDA)
  add_library(fake_nvml SHARED fake_nvml/fake_nvml.cpp)
  target_link_libraries(fake_nvml PRIVATE nvidia::headers)
  set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)

  sb_test(health_tests SOURCES gpu_health_test.cpp health_commands_test.cpp LIBRARIES sb_probe nlohmann_json::nlohmann_json)
  target_compile_definitions(health_tests PRIVATE SB_FAKE_NVML_DIR="$<TARGET_FILE_DIR:fake_nvml>")
  add_dependencies(health_tests fake_nvml)
endif()
