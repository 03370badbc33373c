# What `sb run --budget` assumes of a benchmark that --history says nothing about.
#
# defect_percent: the share of nodes that the nearest benchmark found defective among some 3,000 A100 machines in
# the SuperBench paper (USENIX ATC 2024), as a public summary of it gives them. Those marked "assumed" are not in it.
# seconds: a cautious guess for a node with 8 GPUs, not a measurement.
benchmarks:
  ib-loopback: {defect_percent: 6.04, seconds: 3}
  mem-bw: {defect_percent: 2.03, seconds: 8}
  gpu-copy-bw: {defect_percent: 2.03, seconds: 15}
  pytorch-bert-large: {defect_percent: 1.59, seconds: 15}
  cpu-memory-bw-latency: {defect_percent: 1.33, seconds: 8}
  ib-traffic: {defect_percent: 1.10, seconds: 10}
  pytorch-resnet50: {defect_percent: 0.73, seconds: 15}
  pytorch-gpt2-large: {defect_percent: 0.53, seconds: 15}
  pytorch-lstm: {defect_percent: 0.46, seconds: 15}
  pytorch-densenet169: {defect_percent: 0.40, seconds: 15}
  pytorch-computation-communication-overlap: {defect_percent: 0.33, seconds: 10}
  nccl-bw: {defect_percent: 0.30, seconds: 10}
  cublaslt-gemm: {defect_percent: 0.23, seconds: 3}
  gemm-flops: {defect_percent: 0.23, seconds: 6}
  # Assumed.
  cpu-stream: {defect_percent: 0.3, seconds: 3}
  gpu-stream: {defect_percent: 0.2, seconds: 3}
  gpu-sm-check: {defect_percent: 0.2, seconds: 2}
  gpu-memtest: {defect_percent: 0.2, seconds: 5}
  gpu-burn: {defect_percent: 0.2, seconds: 12}
  kernel-launch: {defect_percent: 0.1, seconds: 2}
  tcp-bw: {defect_percent: 0.2, seconds: 2}
others: {defect_percent: 0.1, seconds: 5}
