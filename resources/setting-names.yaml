# What other programs call llama-server's flags, in launchers' profiles, KoboldCpp, Ollama and llama-cpp-python.
#
# A flag's own spellings and its variable need no row. Capitals, dashes and underscores do not count.

# By the flag's canonical name. A name that stands under two flags sets both.
names:
  model: [model_path, model_file, model_param, model_filename, gguf, gguf_path, gguf_file]
  hf-repo: [repo, repo_id, hf_model]
  mmproj: [mmproj_path, mmproj_file, projector, clip_model_path]
  spec-draft-model: [draft_model, draft_model_path]
  ctx-size: [ctx, n_ctx, num_ctx, context, context_size, context_length, context_window, ctx_len, ctx_length]
  n-gpu-layers: [num_gpu, num_gpu_layers, gpu_layer_count]
  n-cpu-moe: [moecpu, cpu_moe_layers]
  override-tensor: [overridetensors]
  batch-size: [batch, n_batch, num_batch, blasbatchsize]
  ubatch-size: [ubatch, n_ubatch, micro_batch_size, blasbatchsize]
  threads: [n_threads, num_thread, num_threads, cpu_threads]
  threads-batch: [n_threads_batch, blasthreads]
  parallel: [n_parallel, num_parallel, parallel_slots]
  flash-attn: [flash_attention]
  cache-type-k: [type_k, cache_k, k_cache_type, cache_type, kv_cache, kv_cache_type, kv_type, quantkv]
  cache-type-v: [type_v, cache_v, v_cache_type, cache_type, kv_cache, kv_cache_type, kv_type, quantkv]
  mmap: [use_mmap]
  mlock: [use_mlock]
  port: [port_param]
  temp: [temperature]
  repeat-penalty: [repetition_penalty]
  n-predict: [num_predict]
  lora: [adapter]

# Names whose values are codes. An empty value leaves the flag out.
codes:
  quantkv: {"0": f16, "1": q8_0, "2": q4_0}
  maingpu: {"-1": ""}
  type_k: {"1": f16, "2": q4_0, "8": q8_0}
  type_v: {"1": f16, "2": q4_0, "8": q8_0}

# Flags whose names mean something else in most programs.
false_friends: [path, timeout, tags, prompt, file]
