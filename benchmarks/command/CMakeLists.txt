target_sources(sb_catalogue PRIVATE command.cpp)
target_sources(sb_host_benchmarks PRIVATE command_run.cpp)
target_link_libraries(sb_host_benchmarks PRIVATE nlohmann_json::nlohmann_json)
