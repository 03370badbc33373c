# All that needs no CUDA goes with the descriptors, so that it is tested anywhere.
sb_benchmarks(gpu
  NAMES transformer cnn lstm
  DESCRIPTORS cnn.cpp descriptors.cpp lstm.cpp memory_plan.cpp network.cpp rounds.cpp settings.cpp transformer.cpp
  RUN attention_passes.cpp basis.cpp cudnn_graphs.cpp linear_passes.cpp lstm_passes.cpp passes.cpp trainer.cpp
    training_run.cpp weights.cpp
    kernels/attention.cu kernels/batch_norm.cu kernels/fp8.cu kernels/movement.cu kernels/pointwise.cu
    kernels/pooling.cu kernels/step.cu kernels/update.cu
  LIBRARIES sb_model_report)
sb_library(sb_model_report SOURCES model_report.cpp PUBLIC sb_worker sb_catalogue)

# cudnn-frontend only describes work, and takes minutes to optimise.
if(SB_WITH_CUDA)
  set_source_files_properties(cudnn_graphs.cpp TARGET_DIRECTORY sb_gpu_benchmarks PROPERTIES COMPILE_OPTIONS -O0)
endif()
