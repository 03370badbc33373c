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
    source: SuperBench 0.12 on one H200, whose arithmetic is the H100's, as bursts on constant inputs
    margin: 35
    figures:
      cublaslt-gemm/fp64_0_8192_8192_8192_flops: 64.1
      cublaslt-gemm/fp32_0_8192_8192_8192_flops: 437
      cublaslt-gemm/fp16_0_8192_8192_8192_flops: 751
      cublaslt-gemm/bf16_0_8192_8192_8192_flops: 805
      cublaslt-gemm/fp8e4m3_0_8192_8192_8192_flops: 1731
