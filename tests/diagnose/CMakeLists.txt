sb_test(diagnose_tests
  SOURCES
    commands_test.cpp
    criterion_test.cpp
    fleets.cpp
    input_test.cpp
    judge_test.cpp
    meaning_test.cpp
    report_test.cpp
    rules_test.cpp
    run_verdict_test.cpp
  LIBRARIES sb_report nlohmann_json::nlohmann_json)
