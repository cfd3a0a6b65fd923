# The `Costs` of fit/speed/costs.py, written by `python -m tests.fit.speed_accuracy --fit --write`.

usual:
  gpu_efficiency: 0.891
  unpack_flops: 10.3
  nested_unpack: 1.14
  narrow_unpack: 1.57
  tensor_us: 8.03
  tensor_mb: 0.196
  routing_us: 23.6
  crossing_us: 145.0
  token_us: 92.5
  cache_efficiency: 0.931
  quantised_cache: 1.3
  attention_flops: 4.9
  quantised_attention: 1.04
  nibble_attention: 5.59
  sync_us: 34.5
  sum_bandwidth: 25.8
  expert_sums: 1.34
  row_us: 31.2
  row_bytes: 217.0
  overlap: 0.91
  ram_efficiency: 0.725
  usual_ram: 62.8
  thread_bandwidth: 10.5
  crowding: 0.738
  cpu_unpack_flops: 3.73
  cpu_nested: 1.31
  cpu_lookup: 1.61
  cpu_attention_flops: 5.37
  handover_us: 135.0
  acceptance: 0.825
  further_token: 0.383
  further_us: 0.535
  draft_us: 1540.0
  doubtful_share: 0.275
  regraph_us: 10400.0
  draft_reading: 0.154
  matmul: 0.757
  unquantised: 0.459
  nested: 0.729
  attention: 0.134
  wide_attention: 0.936
  score_flops: 29.1
  unfused_bytes: 36.1
  dense_padding: 20.2
  expert_padding: 253.0
  activation_bytes: 343.0
  routing_bytes: 26.1
  recurrent_flops: 47.3
  batch_tensor_us: 15.2
  expert_evenness: 0.233
  link_efficiency: 0.822
  staging_passes: 4.52
  thread_gflops: 144.0
  thread_scaling: 0.843
scaled:
  ada: {attention: 1.45, further_token: 1.14, gpu_efficiency: 1.03, matmul: 1.81, tensor_us: 0.55, unpack_flops: 0.961,
    unquantised: 0.984}
  alchemist: {attention: 0.97, gpu_efficiency: 0.981, matmul: 0.437, tensor_us: 2.08, unpack_flops: 1.27}
  amd on rocm: {activation_bytes: 1.5, attention: 0.809, attention_flops: 1.24, cache_efficiency: 1.01,
    expert_padding: 1.08, further_token: 0.824, gpu_efficiency: 0.992, matmul: 1.15, nibble_attention: 1.54,
    quantised_attention: 1.06, quantised_cache: 1.09, recurrent_flops: 1.43, routing_us: 0.916, staging_passes: 0.729,
    tensor_us: 1.53, unquantised: 1.62, wide_attention: 0.99}
  amd on vulkan: {activation_bytes: 0.733, attention: 0.937, attention_flops: 1.5, cache_efficiency: 1.03,
    crossing_us: 1.11, expert_padding: 0.625, further_token: 0.88, gpu_efficiency: 0.986, matmul: 0.841,
    recurrent_flops: 0.868, routing_us: 0.805, staging_passes: 1.46, tensor_us: 0.575}
  ampere: {attention: 0.991, further_token: 1.32, gpu_efficiency: 1.06, matmul: 1.15, tensor_us: 0.919,
    unpack_flops: 0.971}
  battlemage: {attention: 0.528, gpu_efficiency: 1.06, matmul: 1.62, tensor_us: 0.956, unpack_flops: 0.609,
    unquantised: 0.711}
  blackwell: {attention: 1.6, further_token: 0.781, gpu_efficiency: 0.963, matmul: 1.63, tensor_us: 0.536,
    unpack_flops: 0.859}
  cdna: {attention: 0.995, matmul: 0.935, tensor_us: 1.14, unpack_flops: 1.07}
  gcn: {attention: 0.977, gpu_efficiency: 0.969, matmul: 0.62, tensor_us: 1.6, unpack_flops: 0.891, unquantised: 1.08}
  gp100: {attention: 1.02, gpu_efficiency: 0.983, matmul: 0.87, tensor_us: 1.33, unpack_flops: 1.88, unquantised: 0.86}
  hopper: {attention: 0.99, gpu_efficiency: 0.994, matmul: 0.699, tensor_us: 1.09, unpack_flops: 0.756}
  intel on vulkan: {activation_bytes: 1.25, attention: 0.512, attention_flops: 1.03, cache_efficiency: 0.991,
    crossing_us: 1.02, expert_padding: 2.42, gpu_efficiency: 1.04, matmul: 0.707, recurrent_flops: 0.894,
    routing_us: 1.64, tensor_us: 1.99, unquantised: 0.711, wide_attention: 0.934}
  nvidia on cuda: {activation_bytes: 0.873, attention: 2.21, attention_flops: 0.589, cache_efficiency: 0.991,
    crossing_us: 0.939, expert_padding: 0.829, further_token: 1.33, gpu_efficiency: 0.987, matmul: 1.44,
    nibble_attention: 0.798, quantised_attention: 0.895, quantised_cache: 0.954, recurrent_flops: 0.925,
    routing_us: 0.935, staging_passes: 0.993, tensor_us: 0.743, unquantised: 0.78, wide_attention: 1.03}
  nvidia on vulkan: {activation_bytes: 0.937, gpu_efficiency: 1.01, matmul: 1.01, tensor_us: 0.846}
  pascal: {attention: 0.991, further_token: 0.951, gpu_efficiency: 0.966, matmul: 0.737, tensor_us: 1.54,
    unpack_flops: 1.1}
  rdna2: {matmul: 0.916, tensor_us: 0.809, unpack_flops: 1.18}
  rdna3: {further_token: 0.812, gpu_efficiency: 0.929, matmul: 1.16, tensor_us: 0.671, unpack_flops: 0.928,
    unquantised: 0.993}
  rdna4: {attention: 0.78, further_token: 0.893, gpu_efficiency: 1.09, matmul: 1.58, tensor_us: 0.885,
    unpack_flops: 1.08, unquantised: 1.5}
  turing: {attention: 0.955, matmul: 0.829, tensor_us: 1.2, unpack_flops: 1.32, unquantised: 0.922}
  volta: {attention: 1.01, further_token: 1.18, gpu_efficiency: 1.01, matmul: 1.16, tensor_us: 0.863,
    unpack_flops: 0.744}
