sb_test(diagnose_tests
  SOURCES
    commands_test.cpp
    criterion_test.cpp
    fleets.cpp
    input_test.cpp
    judge_test.cpp
    limits_test.cpp
    meaning_test.cpp
    report_test.cpp
    rules_test.cpp
    run_verdict_test.cpp
    training_test.cpp
  LIBRARIES sb_probe sb_report sb_run nlohmann_json::nlohmann_json)
# ASan maps terabytes.
target_compile_definitions(diagnose_tests PRIVATE SB_MEMORY_CAP_KIB="$<IF:$<BOOL:${SB_SANITIZE}>,unlimited,1048576>")
