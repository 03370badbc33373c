sb_benchmarks(host
  NAMES cpu_stream cpu_memory_bw_latency cpu_hpl numa_copy
  DESCRIPTORS cpu_stream.cpp hpl.cpp memory_bw_latency.cpp numa_copy.cpp
  RUN
    copy_tasks.cpp
    cpu_stream_run.cpp
    dense_solver.cpp
    dsa_queue.cpp
    hpl_run.cpp
    memory_bw_latency_run.cpp
    numa_copy_run.cpp
    numa_memory.cpp
    pointer_chain.cpp
    stream_kernels.cpp
  LIBRARIES sb_yaml ${CMAKE_DL_LIBS})

# Each kind of processor has its own folder of headers for what C++ cannot say.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_include_directories(sb_host_benchmarks PRIVATE x86_64)
else()
  target_include_directories(sb_host_benchmarks PRIVATE portable)
endif()

# Only cpu-hpl loads OpenBLAS, through this module. The old kind of search path also serves OpenBLAS's own needs.
add_library(sb-openblas MODULE openblas_module.cpp)
target_include_directories(sb-openblas PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sb-openblas PRIVATE PkgConfig::openblas)
target_link_options(sb-openblas PRIVATE LINKER:--disable-new-dtags)
set_target_properties(sb-openblas PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/sb
  INSTALL_RPATH "$ORIGIN/../../lib/sb")
add_dependencies(sb_host_benchmarks sb-openblas)
install(TARGETS sb-openblas RUNTIME_DEPENDENCY_SET sb_runtime DESTINATION libexec/sb)
