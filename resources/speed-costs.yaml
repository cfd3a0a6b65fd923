# The `Costs` of fit/speed/costs.py, written by `python -m tests.fit.speed_accuracy --fit --write`.

usual:
  gpu_efficiency: 0.885
  unpack_flops: 10.5
  nested_unpack: 1.14
  narrow_unpack: 1.66
  tensor_us: 7.82
  tensor_mb: 0.182
  routing_us: 28.8
  crossing_us: 131.0
  token_us: 93.4
  cache_efficiency: 0.931
  quantised_cache: 1.29
  attention_flops: 4.99
  quantised_attention: 1.25
  nibble_attention: 1.36
  sync_us: 34.7
  sum_bandwidth: 25.8
  expert_sums: 1.33
  row_us: 31.2
  row_bytes: 221.0
  overlap: 0.91
  ram_efficiency: 0.729
  usual_ram: 67.7
  thread_bandwidth: 26.9
  crowding: 0.699
  cpu_unpack_flops: 1.5
  cpu_nested: 1.27
  cpu_lookup: 1.64
  cpu_attention_flops: 7.36
  cpu_nibble_attention: 2.3
  cpu_state_flops: 383.0
  cpu_tensor_us: 17.5
  handover_us: 147.0
  acceptance: 0.831
  further_token: 0.476
  further_us: 0.556
  draft_us: 1480.0
  doubtful_share: 0.281
  regraph_us: 10400.0
  draft_reading: 0.155
  matmul: 0.779
  unquantised: 0.432
  nested: 0.705
  attention: 0.133
  wide_attention: 0.931
  score_flops: 29.8
  unfused_bytes: 37.4
  dense_padding: 22.3
  expert_work: 1.45
  expert_padding: 251.0
  activation_bytes: 359.0
  routing_bytes: 22.4
  recurrent_flops: 46.7
  batch_tensor_us: 15.5
  expert_evenness: 0.242
  link_efficiency: 0.825
  staging_passes: 4.52
  thread_gflops: 132.0
  thread_scaling: 0.936
scaled:
  ada: {attention: 1.44, further_token: 1.14, gpu_efficiency: 1.03, matmul: 1.84, tensor_us: 0.543, unpack_flops: 0.912,
    unquantised: 0.983}
  alchemist: {attention: 0.969, gpu_efficiency: 0.98, matmul: 0.43, tensor_us: 2.12, unpack_flops: 1.29}
  amd on rocm: {activation_bytes: 1.51, attention: 0.806, attention_flops: 1.17, crossing_us: 0.995, expert_padding: 1.08,
    further_token: 0.919, gpu_efficiency: 0.995, matmul: 1.17, nibble_attention: 6.76, quantised_attention: 0.885,
    quantised_cache: 1.09, recurrent_flops: 1.45, routing_us: 0.885, staging_passes: 0.728, tensor_us: 1.54,
    unquantised: 1.61, wide_attention: 0.983}
  amd on vulkan: {activation_bytes: 0.736, attention: 0.927, attention_flops: 1.47, cache_efficiency: 1.04,
    crossing_us: 1.09, expert_padding: 0.594, further_token: 0.816, gpu_efficiency: 0.989, matmul: 0.831,
    recurrent_flops: 0.859, routing_us: 0.771, staging_passes: 1.47, tensor_us: 0.568}
  ampere: {attention: 0.982, further_token: 1.44, gpu_efficiency: 1.06, matmul: 1.14, tensor_us: 0.915,
    unpack_flops: 0.95}
  battlemage: {attention: 0.53, gpu_efficiency: 1.05, matmul: 1.65, tensor_us: 0.922, unpack_flops: 0.613,
    unquantised: 0.718}
  blackwell: {attention: 1.6, further_token: 0.759, gpu_efficiency: 0.968, matmul: 1.66, tensor_us: 0.534,
    unpack_flops: 0.841}
  cdna: {attention: 0.993, matmul: 0.918, tensor_us: 1.14, unpack_flops: 1.08}
  gcn: {attention: 0.977, gpu_efficiency: 0.966, matmul: 0.621, tensor_us: 1.59, unpack_flops: 0.899,
    unquantised: 1.08}
  gp100: {attention: 1.05, gpu_efficiency: 0.976, matmul: 0.875, tensor_us: 1.38, unpack_flops: 1.83,
    unquantised: 0.847}
  hopper: {attention: 0.99, gpu_efficiency: 0.994, matmul: 0.69, tensor_us: 1.1, unpack_flops: 0.747}
  intel on vulkan: {activation_bytes: 1.28, attention: 0.513, attention_flops: 1.04, cache_efficiency: 0.987,
    crossing_us: 1.01, expert_padding: 2.42, gpu_efficiency: 1.03, matmul: 0.711, recurrent_flops: 0.908,
    routing_us: 2.07, tensor_us: 1.96, unquantised: 0.718, wide_attention: 0.936}
  nvidia on cuda: {activation_bytes: 0.853, attention: 2.23, attention_flops: 0.633, cache_efficiency: 0.993,
    crossing_us: 0.947, expert_padding: 0.787, further_token: 1.32, gpu_efficiency: 0.985, matmul: 1.44,
    nibble_attention: 1.23, quantised_attention: 1.1, quantised_cache: 0.954, recurrent_flops: 0.931,
    routing_us: 0.822, staging_passes: 0.988, tensor_us: 0.747, unquantised: 0.771, wide_attention: 1.04}
  nvidia on vulkan: {activation_bytes: 0.933, gpu_efficiency: 1.01, tensor_us: 0.858}
  pascal: {attention: 0.991, further_token: 0.927, gpu_efficiency: 0.967, matmul: 0.73, tensor_us: 1.54,
    unpack_flops: 1.07}
  rdna2: {matmul: 0.906, tensor_us: 0.809, unpack_flops: 1.18}
  rdna3: {attention: 0.984, further_token: 0.781, gpu_efficiency: 0.933, matmul: 1.16, tensor_us: 0.675,
    unpack_flops: 1.1, unquantised: 0.99}
  rdna4: {attention: 0.785, further_token: 0.961, gpu_efficiency: 1.1, matmul: 1.63, tensor_us: 0.881,
    unpack_flops: 1.13, unquantised: 1.51}
  turing: {attention: 0.956, gpu_efficiency: 0.992, matmul: 0.821, tensor_us: 1.2, unpack_flops: 1.25,
    unquantised: 0.926}
  volta: {attention: 1.01, further_token: 1.14, gpu_efficiency: 1.01, matmul: 1.14, tensor_us: 0.869,
    unpack_flops: 0.719}
