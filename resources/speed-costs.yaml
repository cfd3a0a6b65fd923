# The constants of `Costs` in fit/speed/costs.py. `python -m tests.fit.speed_accuracy --fit --write` writes this.

usual:
  gpu_efficiency: 0.871
  unpack_flops: 12.4
  nested_unpack: 1.48
  tensor_us: 6.91
  tensor_mb: 0.228
  routing_us: 25.9
  crossing_us: 275.0
  token_us: 95.6
  cache_efficiency: 1.03
  quantised_cache: 1.32
  attention_flops: 3.87
  sync_us: 55.3
  ram_efficiency: 0.648
  usual_ram: 78.7
  thread_bandwidth: 15.2
  cpu_unpack_flops: 2.54
  handover_us: 159.0
  acceptance: 0.775
  further_token: 0.557
  draft_us: 1710.0
  matmul: 0.761
  unquantised: 0.53
  nested: 0.593
  attention: 0.15
  score_flops: 36.8
  unfused_bytes: 36.4
  dense_padding: 26.2
  expert_padding: 282.0
  activation_bytes: 328.0
  routing_bytes: 17.7
  recurrent_flops: 42.8
  batch_tensor_us: 11.7
  expert_evenness: 0.151
  serial: 0.3
  link_efficiency: 0.757
  staging_bandwidth: 24.8
  thread_gflops: 118.0
scaled:
  ada: {attention: 1.36, expert_padding: 0.776, gpu_efficiency: 1.03, matmul: 1.74, nested: 1.14, tensor_us: 0.607,
    unpack_flops: 0.905, unquantised: 0.988}
  alchemist: {attention: 0.974, gpu_efficiency: 0.982, matmul: 0.457, tensor_us: 1.91, unpack_flops: 1.49}
  amd on rocm: {activation_bytes: 1.49, attention: 0.822, attention_flops: 1.03, cache_efficiency: 0.99,
    expert_padding: 1.24, gpu_efficiency: 0.982, matmul: 1.19, quantised_cache: 1.17, recurrent_flops: 0.979,
    routing_us: 0.89, tensor_us: 1.52, unquantised: 1.56}
  amd on vulkan: {activation_bytes: 0.747, attention: 0.924, attention_flops: 1.46, cache_efficiency: 1.26,
    expert_padding: 0.775, gpu_efficiency: 0.984, matmul: 0.842, recurrent_flops: 0.962, routing_us: 0.769,
    tensor_us: 0.501}
  ampere: {attention: 1.03, expert_padding: 1.88, gpu_efficiency: 1.07, matmul: 1.09, nested: 0.478, tensor_us: 0.897,
    unpack_flops: 1.02}
  battlemage: {attention: 0.523, expert_padding: 1.68, gpu_efficiency: 1.05, matmul: 1.5, nested: 1.43,
    tensor_us: 1.1, unpack_flops: 0.503, unquantised: 0.702}
  blackwell: {attention: 1.6, expert_padding: 0.67, gpu_efficiency: 0.988, matmul: 1.56, nested: 1.29,
    tensor_us: 0.597, unpack_flops: 0.71}
  cdna: {attention: 0.994, matmul: 0.917, tensor_us: 1.11, unpack_flops: 1.09}
  gcn: {attention: 0.992, expert_padding: 1.43, gpu_efficiency: 0.903, matmul: 0.767, nested: 0.772, tensor_us: 1.44,
    unpack_flops: 1.11, unquantised: 0.987}
  gp100: {attention: 1.03, expert_padding: 0.938, gpu_efficiency: 0.958, matmul: 0.902, nested: 1.23,
    tensor_us: 1.44, unpack_flops: 1.42, unquantised: 0.844}
  hopper: {attention: 0.991, gpu_efficiency: 0.994, matmul: 0.691, tensor_us: 1.13, unpack_flops: 0.715}
  intel on vulkan: {activation_bytes: 1.17, attention: 0.51, attention_flops: 1.13, cache_efficiency: 0.814,
    expert_padding: 1.68, gpu_efficiency: 1.04, matmul: 0.687, recurrent_flops: 0.859, routing_us: 1.86,
    tensor_us: 2.1, unquantised: 0.702}
  nvidia on cuda: {activation_bytes: 0.853, attention: 2.25, attention_flops: 0.649, cache_efficiency: 1.02,
    expert_padding: 0.85, matmul: 1.41, quantised_cache: 0.865, recurrent_flops: 0.847, routing_us: 0.896,
    tensor_us: 0.758, unquantised: 0.834}
  nvidia on vulkan: {matmul: 1.02, tensor_us: 0.893}
  pascal: {attention: 0.993, gpu_efficiency: 0.965, matmul: 0.776, tensor_us: 1.06, unpack_flops: 0.654}
  rdna2: {attention: 0.995, matmul: 0.904, tensor_us: 0.763, unpack_flops: 1.48}
  rdna3: {attention: 1.12, expert_padding: 0.688, gpu_efficiency: 0.967, matmul: 1.1, nested: 1.21, tensor_us: 0.654,
    unpack_flops: 1.81, unquantised: 1.14}
  rdna4: {attention: 0.693, expert_padding: 0.974, gpu_efficiency: 1.11, matmul: 1.43, nested: 0.823,
    tensor_us: 0.952, unpack_flops: 1.56, unquantised: 1.39}
  turing: {attention: 0.994, expert_padding: 0.927, gpu_efficiency: 0.995, matmul: 0.887, nested: 1.11,
    tensor_us: 1.22, unpack_flops: 1.27}
  volta: {matmul: 1.14, tensor_us: 0.985, unpack_flops: 0.527}
