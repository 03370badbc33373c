sb_program(sb FOLDER bin
  SOURCES
    benchmark.cpp
    command_line.cpp
    config_options.cpp
    diagnose.cpp
    exec.cpp
    main.cpp
    run.cpp
    version.cpp
  LIBRARIES sb_catalogue sb_config sb_report sb_run CLI11::CLI11)
