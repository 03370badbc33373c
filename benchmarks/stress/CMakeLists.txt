sb_benchmarks(gpu
  NAMES gpu_burn gpu_sm_check
  DESCRIPTORS gpu_burn.cpp gpu_sm_check.cpp sm_answers.cpp
  RUN gpu_burn_run.cpp gpu_sm_check_run.cpp sm_kernels.cu)
