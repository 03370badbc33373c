sb_benchmarks(gpu
  NAMES cublas_function cudnn_function
  DESCRIPTORS blas_case.cpp convolution_case.cpp descriptors.cpp library_case.cpp
  RUN convolution_kernels.cu cublas_function_run.cpp cudnn_function_run.cpp cudnn_library.cpp)
target_link_libraries(sb_catalogue PRIVATE sb_yaml)
