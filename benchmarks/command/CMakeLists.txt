sb_benchmarks(host NAMES command DESCRIPTORS command.cpp RUN command_run.cpp LIBRARIES nlohmann_json::nlohmann_json)
