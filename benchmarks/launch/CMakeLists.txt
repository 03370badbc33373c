sb_benchmarks(gpu NAMES kernel_launch DESCRIPTORS kernel_launch.cpp RUN kernel_launch_run.cpp launch_kernels.cu)
