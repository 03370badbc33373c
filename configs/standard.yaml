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
    gpu-copy-bw:
      enable: true
    bert_models:
      enable: true
      models: [bert-large]
      parameters: {precision: float16, seq_len: 224}
    resnet_models:
      enable: true
      models: [resnet50]
      parameters: {precision: float16, batch_size: 128}
    cpu-stream:
      enable: true
    cpu-memory-bw-latency:
      enable: true
      parameters: {tests: [bandwidth_matrix, latency_matrix, max_bandwidth]}
    numa-copy:
      enable: true
    cpu-hpl:
      enable: true
    disk-benchmark:
      enable: true
    ib-loopback:
      enable: true
      parameters: {ib_index: all, msg_size: 8M}
    pytorch-computation-communication-overlap:node:
      enable: true
      modes: [{name: mpi, node_num: 1}]
    nccl-bw:node:
      enable: true
      modes: [{name: mpi, node_num: 1}]
      parameters: *large_messages
    tcp-bw:pairs:
      enable: true
      modes: *pairs
    ib-traffic:
      enable: true
      parameters: {ib_dev: all, pattern: ring}
    nccl-bw:pairs:
      enable: true
      modes: *pairs
      parameters: *large_messages
