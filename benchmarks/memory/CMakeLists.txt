sb_benchmarks(gpu
  NAMES gpu_stream gpu_memtest
  DESCRIPTORS gpu_memtest.cpp gpu_stream.cpp
  RUN gpu_memtest_run.cpp gpu_stream_kernels.cu gpu_stream_run.cpp)
