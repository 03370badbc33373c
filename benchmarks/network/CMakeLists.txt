# What sb-gpcnet shares with the workers.
sb_library(sb_network_data SOURCES traffic/estimate_text.cpp traffic/payload.cpp PUBLIC sb_core)

sb_library(sb_network
  SOURCES
    gpcnet/mpi_job.cpp
    tcp/address.cpp
    tcp/socket.cpp
    tcp/tcp_end.cpp
    traffic/board.cpp
    traffic/engine.cpp
    traffic/heat.cpp
    traffic/meter.cpp
    traffic/pairs.cpp
    traffic/rounds.cpp
    traffic/slow_parts.cpp
    verbs/adapters.cpp
    verbs/api.cpp
    verbs/gpu_memory.cpp
    verbs/host_memory.cpp
    verbs/port.cpp
    verbs/queue_pair.cpp
    verbs/rail.cpp
    verbs/verbs_end.cpp
  PUBLIC sb_network_data sb_worker sb_hosts sb_probe
  PRIVATE sb_schedule nlohmann_json::nlohmann_json)
# Only the header: libibverbs is opened at run time, so that sb-worker starts on a host without it.
target_include_directories(sb_network SYSTEM PUBLIC ${ibverbs_INCLUDE_DIRS})

sb_program(sb-gpcnet FOLDER libexec/sb SOURCES gpcnet/exchange.cpp gpcnet/main.cpp LIBRARIES sb_network_data MPI::MPI_C)
target_compile_definitions(sb-gpcnet PRIVATE OMPI_SKIP_MPICXX)

sb_benchmarks(host
  NAMES ib_loopback ib_traffic tcp_bw tcp_lat tcp_connectivity gpcnet_network_test gpcnet_network_load_test
  DESCRIPTORS gpcnet.cpp ib_loopback.cpp ib_traffic.cpp parameters.cpp tcp_connectivity.cpp tcp_traffic.cpp
  RUN gpcnet_run.cpp ib_loopback_run.cpp ib_traffic_run.cpp tcp_connectivity_run.cpp tcp_traffic_run.cpp
  LIBRARIES sb_network)
