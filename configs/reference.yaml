# What healthy GPUs of each model reach, so that one node, or a fleet that is slow throughout, is still judged.
#
#   gpu      a regular expression for the whole model name, as nvidia-smi prints it
#   source   where the figures come from
#   margin   by how many percent a healthy card may fall short
#   unless   parameters that change the figures; a step that sets one is not judged by them
#   figures  a regular expression for the metric, without annotation and rank, and its value
#
# The first figure that fits counts. Margins are wide, since a healthy card must pass in any server:
# a baseline from your own machines catches far more.
references:
  - gpu: NVIDIA A100-SXM4-.*
    source: Mean of 1,939 Azure NDv4 nodes in microsoft/superbench-results 5e77aa7, as bursts on constant inputs
    margin: 35
    unless: [m, n, k]
    figures:
      gemm-flops/fp64_tc_flops: 18950
      gemm-flops/tf32_tc_flops: 128200
      gemm-flops/bf16_tc_flops: 265900
      gemm-flops/fp16_tc_flops: 280400

  - gpu: NVIDIA A100-SXM4-.*
    source: Mean of 1,939 Azure NDv4 nodes in microsoft/superbench-results 5e77aa7
    margin: 20
    unless: [memory, size]
    figures:
      mem-bw/d2d_bw: 1156

  - gpu: NVIDIA (A100-SXM4-.*|H100 80GB HBM3|H200)
    source: The floor of Azure's health checks for PCIe 4.0 x16 (azurehpc-health-checks 0e0a1ac)
    margin: 10
    unless: [memory, size, numa]
    figures:
      mem-bw/(h2d|d2h)_bw: 21

  - gpu: NVIDIA (H100 80GB HBM3|H200)
    source: sb on H100 cards with a limit of 700 W, driver 580; the H200 has the same arithmetic
    margin: 25
    figures:
      cublaslt-gemm/fp64_0_8192_8192_8192_flops: 64.4
      cublaslt-gemm/fp32_0_8192_8192_8192_flops: 418
      cublaslt-gemm/fp16_0_8192_8192_8192_flops: 778
      cublaslt-gemm/bf16_0_8192_8192_8192_flops: 807
      cublaslt-gemm/fp8e4m3_0_8192_8192_8192_flops: 1541

  - gpu: NVIDIA (H100 80GB HBM3|H200)
    source: sb on an H100 with a limit of 700 W, driver 580; the H200 has the same arithmetic
    margin: 25
    unless: [m, n, k]
    figures:
      gemm-flops/fp64_flops: 24085
      gemm-flops/fp32_flops: 55353
      gemm-flops/fp16_flops: 76231
      gemm-flops/fp64_tc_flops: 65411
      gemm-flops/tf32_tc_flops: 441144
      gemm-flops/bf16_tc_flops: 831411
      gemm-flops/fp16_tc_flops: 816073
      gemm-flops/int8_tc_iops: 1400645

  - gpu: NVIDIA H100 80GB HBM3
    source: sb on H100 cards, driver 580
    margin: 10
    unless: [memory, size]
    figures:
      mem-bw/d2d_bw: 2600
      gpu-memtest/bw: 3183
      gpu-stream/STREAM_(COPY|SCALE)_double_gpu_\d+_buffer_4294967296_block_\d+_bw: 3050
      gpu-stream/STREAM_(ADD|TRIAD)_double_gpu_\d+_buffer_4294967296_block_\d+_bw: 3111
