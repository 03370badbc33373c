sb_benchmarks(gpu
  NAMES mem_bw gpu_copy_bw nvbandwidth
  DESCRIPTORS gpu_copy_bw.cpp mem_bw.cpp nvbandwidth.cpp
  RUN copy_engine.cpp copy_kernels.cu gpu_copy_bw_run.cpp mem_bw_run.cpp nvbandwidth_run.cpp)
