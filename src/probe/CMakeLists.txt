sb_library(sb_probe
  SOURCES pci_bus.cpp probe.cpp shared_library.cpp
  PUBLIC sb_os sb_topology
  PRIVATE ${CMAKE_DL_LIBS})
if(SB_WITH_CUDA)
  target_sources(sb_probe PRIVATE gpu_driver.cpp nvml.cpp)
  target_link_libraries(sb_probe PUBLIC nvidia::headers)
else()
  target_sources(sb_probe PRIVATE no_gpu_driver.cpp)
endif()
