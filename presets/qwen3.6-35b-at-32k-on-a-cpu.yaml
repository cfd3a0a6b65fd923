llamadial: 1
name: Qwen3.6 35B at 32k on a CPU
model:
  file: Qwen3.6-35B-A3B-UD-Q3_K_M.gguf
flags:
  ctx-size: 32768
  n-gpu-layers: 0
  threads: 16
  batch-size: 256
  ubatch-size: 256
  cache-type-k: q8_0
  mmap: false
  parallel: 1
  mmproj-auto: false
build:
  version: b9033
hardware:
  backend: cpu
  cpu: Core Ultra 7 155H
  ram_mib: 32768
  os: Windows 11
source:
  title: A LocalMaxxing result, as kept by llmfit
  author: dpenev98
  url: https://github.com/AlexsJones/llmfit/blob/3f44fd30a43d2619146f7bc0aa66c90aa54d78e6/llmfit-core/data/benchmark_cache.json
measurements:
  - kind: reported
    decode_tps: 13.36
    prefill_tps: 35.79
    depth: 0
    note: llama-bench tg128 and pp256
notes: With 3B active, it is faster on a CPU than a dense 9B. Long prompts take minutes to read. These are llama-bench settings; the context and the single slot are our choice.
