sb_benchmarks(host
  NAMES cpu_stream
  DESCRIPTORS cpu_stream.cpp
  RUN cpu_stream_run.cpp stream_kernels.cpp)

# One header for each kind of processor says how to store past the caches.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_include_directories(sb_host_benchmarks PRIVATE x86_64)
else()
  target_include_directories(sb_host_benchmarks PRIVATE portable)
endif()
