# The `Costs` of fit/speed/costs.py, written by `python -m tests.fit.speed_accuracy --fit --write`.

usual:
  gpu_efficiency: 0.904
  unpack_flops: 10.7
  nested_unpack: 1.32
  tensor_us: 7.95
  tensor_mb: 0.234
  routing_us: 21.5
  crossing_us: 220.0
  token_us: 94.0
  cache_efficiency: 0.922
  quantised_cache: 1.43
  attention_flops: 5.25
  sync_us: 63.0
  ram_efficiency: 0.707
  usual_ram: 59.4
  thread_bandwidth: 26.9
  cpu_unpack_flops: 3.24
  handover_us: 139.0
  acceptance: 0.778
  further_token: 0.593
  draft_us: 1730.0
  matmul: 0.764
  unquantised: 0.418
  nested: 0.736
  attention: 0.138
  score_flops: 34.9
  unfused_bytes: 28.8
  dense_padding: 22.6
  expert_padding: 249.0
  activation_bytes: 367.0
  routing_bytes: 21.2
  recurrent_flops: 51.2
  batch_tensor_us: 19.3
  expert_evenness: 0.378
  link_efficiency: 0.793
  staging_bandwidth: 37.3
  thread_gflops: 124.0
scaled:
  ada: {attention: 1.49, gpu_efficiency: 1.03, matmul: 1.91, tensor_us: 0.591, unpack_flops: 1.15, unquantised: 0.986}
  alchemist: {attention: 0.971, gpu_efficiency: 0.981, matmul: 0.436, tensor_us: 2.06, unpack_flops: 1.31}
  amd on rocm: {activation_bytes: 1.53, attention: 0.773, attention_flops: 1.16, cache_efficiency: 1.01,
    expert_padding: 1.12, gpu_efficiency: 0.982, matmul: 1.15, quantised_cache: 1.18, recurrent_flops: 1.27,
    routing_us: 0.889, tensor_us: 1.54, unquantised: 1.52}
  amd on vulkan: {activation_bytes: 0.755, attention: 0.959, attention_flops: 1.44, cache_efficiency: 1.03,
    expert_padding: 0.728, gpu_efficiency: 0.992, matmul: 0.805, recurrent_flops: 1.16, routing_us: 0.831,
    tensor_us: 0.582}
  ampere: {attention: 1.04, gpu_efficiency: 1.07, matmul: 1.13, tensor_us: 0.843, unpack_flops: 1.27}
  battlemage: {attention: 0.531, gpu_efficiency: 1.06, matmul: 1.62, tensor_us: 0.972, unpack_flops: 0.582,
    unquantised: 0.735}
  blackwell: {attention: 1.57, gpu_efficiency: 0.967, matmul: 1.71, tensor_us: 0.565, unpack_flops: 0.985}
  cdna: {matmul: 0.945, tensor_us: 1.13, unpack_flops: 1.07}
  gcn: {attention: 0.984, gpu_efficiency: 0.969, matmul: 0.508, tensor_us: 1.65, unpack_flops: 0.759,
    unquantised: 1.03}
  gp100: {attention: 0.977, gpu_efficiency: 0.975, matmul: 0.877, tensor_us: 1.3, unpack_flops: 1.75,
    unquantised: 0.864}
  hopper: {attention: 0.99, gpu_efficiency: 0.994, matmul: 0.693, tensor_us: 1.1, unpack_flops: 0.742}
  intel on vulkan: {activation_bytes: 1.22, attention: 0.516, attention_flops: 1.04, cache_efficiency: 0.992,
    expert_padding: 2.16, gpu_efficiency: 1.04, matmul: 0.708, recurrent_flops: 0.841, routing_us: 1.52,
    tensor_us: 2.01, unquantised: 0.735}
  nvidia on cuda: {activation_bytes: 0.858, attention: 2.25, attention_flops: 0.664, cache_efficiency: 0.988,
    expert_padding: 0.764, gpu_efficiency: 0.989, matmul: 1.48, quantised_cache: 0.87, recurrent_flops: 0.807,
    routing_us: 0.99, tensor_us: 0.741, unquantised: 0.789}
  nvidia on vulkan: {activation_bytes: 0.939, gpu_efficiency: 1.01, matmul: 1.02, tensor_us: 0.828}
  pascal: {attention: 0.991, gpu_efficiency: 0.951, matmul: 0.721, tensor_us: 1.22, unpack_flops: 0.802}
  rdna2: {matmul: 0.942, tensor_us: 0.805, unpack_flops: 1.18}
  rdna3: {attention: 0.952, gpu_efficiency: 0.925, matmul: 1.23, tensor_us: 0.67, unpack_flops: 0.845,
    unquantised: 0.936}
  rdna4: {attention: 0.796, gpu_efficiency: 1.09, matmul: 1.67, tensor_us: 0.887, unpack_flops: 1.23,
    unquantised: 1.57}
  turing: {attention: 0.958, gpu_efficiency: 1.01, matmul: 0.816, tensor_us: 1.28, unpack_flops: 1.55,
    unquantised: 0.927}
  volta: {attention: 1.01, matmul: 1.14, tensor_us: 0.979, unpack_flops: 0.617}
