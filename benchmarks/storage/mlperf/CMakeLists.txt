pkg_check_modules(isal REQUIRED IMPORTED_TARGET GLOBAL libisal)

sb_library(sb_mlperf_results SOURCES results.cpp PRIVATE sb_core sb_os nlohmann_json::nlohmann_json)

sb_benchmarks(host
  NAMES mlperf_storage
  DESCRIPTORS mlperf_storage.cpp recipe.cpp
  RUN
    data_file.cpp
    dataset.cpp
    loader.cpp
    mlperf_storage_run.cpp
    npz.cpp
    run_files.cpp
    run_record.cpp
    tfrecord.cpp
    trainer.cpp
  LIBRARIES sb_mlperf_results nlohmann_json::nlohmann_json PkgConfig::isal)
