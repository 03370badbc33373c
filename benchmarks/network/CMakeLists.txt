sb_library(sb_network
  SOURCES
    tcp/address.cpp
    tcp/socket.cpp
    tcp/tcp_end.cpp
    traffic/board.cpp
    traffic/engine.cpp
    traffic/heat.cpp
    traffic/meter.cpp
    traffic/pairs.cpp
    traffic/payload.cpp
    traffic/rounds.cpp
  PUBLIC sb_worker
  PRIVATE nlohmann_json::nlohmann_json)

sb_benchmarks(host
  NAMES tcp_bw tcp_lat
  DESCRIPTORS parameters.cpp tcp_traffic.cpp
  RUN tcp_traffic_run.cpp
  LIBRARIES sb_network)
