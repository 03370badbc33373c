sb_program(sb FOLDER bin
  SOURCES
    baseline.cpp
    bench.cpp
    benchmark.cpp
    check.cpp
    command_line.cpp
    compare.cpp
    completion.cpp
    config_options.cpp
    deploy.cpp
    diagnose.cpp
    duration.cpp
    exec.cpp
    host_options.cpp
    main.cpp
    node.cpp
    passwords.cpp
    report_options.cpp
    result.cpp
    run.cpp
    verdict_options.cpp
    version.cpp
  LIBRARIES sb_bench sb_catalogue sb_config sb_mlperf_results sb_report sb_run CLI11::CLI11)

install(FILES completion/sb.bash DESTINATION share/bash-completion/completions RENAME sb)
install(FILES completion/sb.zsh DESTINATION share/zsh/site-functions RENAME _sb)
install(FILES completion/sb.fish DESTINATION share/fish/vendor_completions.d)
