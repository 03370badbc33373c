sb_test(bench_tests SOURCES axes_test.cpp bench_test.cpp LIBRARIES sb_bench nlohmann_json::nlohmann_json)
