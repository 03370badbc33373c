# `sb run --level quick`, and what runs without a config: at most 15 s on a node. Each host leaves out what it has
# no hardware for. Steps across hosts run last, without the nodes that have failed by then.
superbench:
  benchmarks:
    kernel-launch:
      enable: true
    gpu-sm-check:
      enable: true
    cublaslt-gemm:
      enable: true
      parameters: {shapes: '8192,8192,8192', in_types: bf16}
    gpu-memtest:
      enable: true
    mem-bw:
      enable: true
    cpu-stream:
      enable: true
    cpu-memory-bw-latency:
      enable: true
      parameters: {tests: latency_matrix}
    ib-loopback:
      enable: true
      parameters: {ib_index: all, msg_size: 8M}
    nccl-bw:node:
      enable: true
      modes: [{name: mpi, node_num: 1}]
      parameters: {minbytes: 1G, maxbytes: 1G}
    tcp-bw:pairs:
      enable: true
      modes: [{name: mpi, pattern: {type: k-batch, batch: 2}}]
