# The `Costs` of fit/speed/costs.py, written by `python -m tests.fit.speed_accuracy --fit --write`.

usual:
  gpu_efficiency: 0.887
  unpack_flops: 10.5
  nested_unpack: 1.14
  narrow_unpack: 1.66
  tensor_us: 7.92
  tensor_mb: 0.182
  routing_us: 26.5
  crossing_us: 135.0
  token_us: 92.9
  cache_efficiency: 0.931
  quantised_cache: 1.3
  attention_flops: 4.99
  quantised_attention: 1.22
  nibble_attention: 1.36
  sync_us: 34.6
  sum_bandwidth: 25.8
  expert_sums: 1.33
  row_us: 31.2
  row_bytes: 221.0
  overlap: 0.91
  ram_efficiency: 0.73
  usual_ram: 71.5
  thread_bandwidth: 28.2
  crowding: 0.699
  cpu_unpack_flops: 1.8
  cpu_nested: 1.27
  cpu_lookup: 1.65
  cpu_attention_flops: 7.65
  cpu_nibble_attention: 2.39
  cpu_state_flops: 390.0
  cpu_tensor_us: 19.6
  handover_us: 146.0
  acceptance: 0.823
  further_token: 0.479
  further_us: 0.541
  draft_us: 1350.0
  doubtful_share: 0.284
  regraph_us: 9970.0
  draft_reading: 0.155
  matmul: 0.781
  unquantised: 0.428
  nested: 0.704
  attention: 0.133
  wide_attention: 0.931
  score_flops: 29.7
  unfused_bytes: 37.5
  dense_padding: 22.5
  expert_work: 1.48
  expert_padding: 250.0
  activation_bytes: 363.0
  routing_bytes: 22.2
  recurrent_flops: 46.8
  batch_tensor_us: 15.5
  expert_evenness: 0.246
  link_efficiency: 0.827
  staging_passes: 4.48
  thread_gflops: 121.0
  thread_scaling: 0.885
scaled:
  ada: {attention: 1.44, further_token: 1.13, gpu_efficiency: 1.03, matmul: 1.84, tensor_us: 0.544, unpack_flops: 0.917,
    unquantised: 0.982}
  alchemist: {attention: 0.969, gpu_efficiency: 0.98, matmul: 0.43, tensor_us: 2.1, unpack_flops: 1.28}
  amd on rocm: {activation_bytes: 1.53, attention: 0.804, attention_flops: 1.18, expert_padding: 1.1,
    further_token: 0.915, gpu_efficiency: 0.994, matmul: 1.18, nibble_attention: 6.78, quantised_attention: 0.898,
    quantised_cache: 1.08, recurrent_flops: 1.45, routing_us: 0.906, staging_passes: 0.73, tensor_us: 1.53,
    unquantised: 1.6, wide_attention: 0.983}
  amd on vulkan: {activation_bytes: 0.732, attention: 0.927, attention_flops: 1.47, cache_efficiency: 1.04,
    crossing_us: 1.09, expert_padding: 0.593, further_token: 0.834, gpu_efficiency: 0.988, matmul: 0.823,
    recurrent_flops: 0.861, routing_us: 0.786, staging_passes: 1.48, tensor_us: 0.572}
  ampere: {attention: 0.982, further_token: 1.44, gpu_efficiency: 1.06, matmul: 1.14, tensor_us: 0.913,
    unpack_flops: 0.953}
  battlemage: {attention: 0.53, gpu_efficiency: 1.06, matmul: 1.65, tensor_us: 0.94, unpack_flops: 0.611,
    unquantised: 0.72}
  blackwell: {attention: 1.6, further_token: 0.764, gpu_efficiency: 0.966, matmul: 1.67, tensor_us: 0.534,
    unpack_flops: 0.848}
  cdna: {attention: 0.993, matmul: 0.915, tensor_us: 1.14, unpack_flops: 1.08}
  gcn: {attention: 0.978, gpu_efficiency: 0.966, matmul: 0.608, tensor_us: 1.59, unpack_flops: 0.901,
    unquantised: 1.07}
  gp100: {attention: 1.05, gpu_efficiency: 0.977, matmul: 0.874, tensor_us: 1.37, unpack_flops: 1.85,
    unquantised: 0.848}
  hopper: {attention: 0.99, gpu_efficiency: 0.994, matmul: 0.69, tensor_us: 1.09, unpack_flops: 0.749}
  intel on vulkan: {activation_bytes: 1.28, attention: 0.513, attention_flops: 1.04, cache_efficiency: 0.989,
    crossing_us: 1.02, expert_padding: 2.41, gpu_efficiency: 1.03, matmul: 0.711, recurrent_flops: 0.909,
    routing_us: 1.87, tensor_us: 1.97, unquantised: 0.72, wide_attention: 0.936}
  nvidia on cuda: {activation_bytes: 0.849, attention: 2.23, attention_flops: 0.632, cache_efficiency: 0.993,
    crossing_us: 0.947, expert_padding: 0.78, further_token: 1.3, gpu_efficiency: 0.984, matmul: 1.44,
    nibble_attention: 1.23, quantised_attention: 1.08, quantised_cache: 0.957, recurrent_flops: 0.929,
    routing_us: 0.862, staging_passes: 0.982, tensor_us: 0.746, unquantised: 0.772, wide_attention: 1.04}
  nvidia on vulkan: {activation_bytes: 0.932, gpu_efficiency: 1.01, tensor_us: 0.853}
  pascal: {attention: 0.991, further_token: 0.914, gpu_efficiency: 0.966, matmul: 0.729, tensor_us: 1.54,
    unpack_flops: 1.06}
  rdna2: {matmul: 0.91, tensor_us: 0.81, unpack_flops: 1.18}
  rdna3: {attention: 0.981, further_token: 0.804, gpu_efficiency: 0.933, matmul: 1.16, tensor_us: 0.675,
    unpack_flops: 1.1, unquantised: 0.988}
  rdna4: {attention: 0.786, further_token: 0.948, gpu_efficiency: 1.1, matmul: 1.65, tensor_us: 0.881,
    unpack_flops: 1.11, unquantised: 1.51}
  turing: {attention: 0.956, gpu_efficiency: 0.992, matmul: 0.82, tensor_us: 1.2, unpack_flops: 1.26,
    unquantised: 0.927}
  volta: {attention: 1.01, further_token: 1.14, gpu_efficiency: 1.01, matmul: 1.14, tensor_us: 0.869,
    unpack_flops: 0.721}
