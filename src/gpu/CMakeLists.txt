sb_library(sb_gpu
  SOURCES cuda.cpp device.cpp gate.cu measure.cpp pattern.cu tally.cpp telemetry.cpp
  PUBLIC sb_worker sb_probe CUDA::cudart_static)
