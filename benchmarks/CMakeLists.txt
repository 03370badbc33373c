include(tables.cmake)

sb_library(sb_catalogue SOURCES catalogue.cpp unavailable.cpp PUBLIC sb_core)

sb_library(sb_host_benchmarks PUBLIC sb_worker sb_probe sb_catalogue)
sb_program(sb-worker FOLDER libexec/sb SOURCES host_worker.cpp LIBRARIES sb_host_benchmarks)

if(SB_WITH_CUDA)
  sb_library(sb_gpu_benchmarks PUBLIC sb_gpu sb_catalogue PRIVATE CUDA::cublas CUDA::cublasLt)
  sb_program(sb-worker-gpu FOLDER libexec/sb SOURCES gpu_worker.cpp LIBRARIES sb_gpu_benchmarks)
  set_property(TARGET sb-worker-gpu APPEND PROPERTY INSTALL_RPATH /usr/local/cuda/lib64)
endif()

foreach(family launch gemm library copy memory stress nccl distributed training cpu storage network command)
  add_subdirectory(${family})
endforeach()

sb_write_tables()
