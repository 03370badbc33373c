sb_library(sb_probe
  SOURCES
    infiniband.cpp
    judge_health.cpp
    monitor.cpp
    pci_bus.cpp
    probe.cpp
    shared_library.cpp
    sysfs.cpp
    system_info.cpp
    throttle.cpp
    xids.cpp
  PUBLIC sb_os sb_topology Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

if(SB_WITH_CUDA)
  target_sources(sb_probe PRIVATE gpu_driver.cpp gpu_readings.cpp nvml.cpp)
  target_link_libraries(sb_probe PUBLIC nvidia::headers)
  sb_program(sb-clock-lock FOLDER libexec/sb SOURCES clock_lock_main.cpp LIBRARIES sb_probe)
else()
  target_sources(sb_probe PRIVATE no_gpu_driver.cpp)
endif()
