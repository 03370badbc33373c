sb_program(sb FOLDER bin
  SOURCES
    baseline.cpp
    bench.cpp
    benchmark.cpp
    check.cpp
    command_line.cpp
    compare.cpp
    config_options.cpp
    deploy.cpp
    diagnose.cpp
    exec.cpp
    main.cpp
    node.cpp
    report_options.cpp
    result.cpp
    run.cpp
    verdict_options.cpp
    version.cpp
  LIBRARIES sb_bench sb_catalogue sb_config sb_mlperf_results sb_report sb_run CLI11::CLI11)
