sb_benchmarks(gpu
  NAMES matmul sharding_matmul overlap dist_inference
  DESCRIPTORS descriptors.cpp
  RUN dist_inference_run.cpp elementwise_kernels.cu matmul_run.cpp overlap_run.cpp stages.cpp)
