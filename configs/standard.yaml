# `sb run --level standard`: at most 2 minutes on a node. quick.yaml says how a built-in suite is run.
superbench:
  var:
    large_messages: &large_messages {minbytes: 256M, maxbytes: 1G}
    pairs: &pairs [{name: mpi, pattern: {type: k-batch, batch: 2}}]
  benchmarks:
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
    gpu-burn:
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
