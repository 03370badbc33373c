# `sb run --level burn-in`: the standard suite with an hour at the power limit, before the checks that heat can fail.
superbench:
  var:
    large_messages: &large_messages {minbytes: 256M, maxbytes: 1G}
    pairs: &pairs [{name: mpi, pattern: {type: k-batch, batch: 2}}]
  benchmarks:
    gpu-burn:
      enable: true
      parameters: {time: 3600}
    kernel-launch:
      enable: true
    gemm-flops:
      enable: true
    mem-bw:
      enable: true
    gpu-stream:
      enable: true
    gpu-sm-check:
      enable: true
    gpu-memtest:
      enable: true
    cpu-stream:
      enable: true
    nccl-bw:node:
      enable: true
      modes: [{name: mpi, node_num: 1}]
      parameters: *large_messages
    tcp-bw:pairs:
      enable: true
      modes: *pairs
    nccl-bw:pairs:
      enable: true
      modes: *pairs
      parameters: *large_messages
    nccl-bw:all:
      enable: true
      modes: [{name: mpi, pattern: {type: all-nodes}}]
      parameters: *large_messages
