pkg_check_modules(blkid REQUIRED IMPORTED_TARGET GLOBAL blkid)
find_library(AIO_LIBRARY aio REQUIRED)

sb_benchmarks(host
  NAMES disk_benchmark
  DESCRIPTORS disk_benchmark.cpp disk_job.cpp
  RUN disk.cpp disk_benchmark_run.cpp io_queue.cpp job_run.cpp request_loop.cpp sector_pattern.cpp
  LIBRARIES PkgConfig::blkid PkgConfig::uring ${AIO_LIBRARY})
