# `sb run --level quick`, and what runs without a config: at most 15 s on a node. Each host leaves out what it has
# no hardware for. Steps across hosts run last, without the nodes that have failed by then.
superbench:
  benchmarks:
    kernel-launch:
      enable: true
    cublaslt-gemm:
      enable: true
      parameters: {shapes: '8192,8192,8192', in_types: bf16}
    mem-bw:
      enable: true
    cpu-stream:
      enable: true
    tcp-bw:pairs:
      enable: true
      modes: [{name: mpi, pattern: {type: k-batch, batch: 2}}]
