sb_benchmarks(gpu
  NAMES cublaslt_gemm gemm_flops
  DESCRIPTORS cublaslt_gemm.cpp formats.cpp gemm_flops.cpp shapes.cpp
  RUN cublaslt_gemm_run.cpp exact_product.cpp gemm.cpp gemm_case.cpp gemm_flops_run.cpp matmul.cpp plain_gemm.cu
    product_kernels.cu)
