# Frozen: version 2 with every field. Each later release must read this file, unchanged, to the same values.
llamadial: 2
name: Every field
model:
  name: Example 35B
  repo: example/Example-35B-GGUF
  file: Example-35B-Q4_K_M-00001-of-00002.gguf
  quant: Q4_K_M
  size: 22016023168
projector: {}
draft:
  file: Example-1B-Q8_0.gguf
flags:
  ctx-size: 65536
  flash-attn: 'on'
  kv-unified: true
  mmap: false
  override-tensor: blk\.(0|1)\.ffn_.*=CUDA0,exps=CPU
  n-cpu-moe: 11
  tensor-split: 18,38
  rope-scale: '1.10'
  temp: 0.6
  chat-template-kwargs: '{"enable_thinking":false}'
  logit-bias: |-
    15043+1
    2-inf
  slot-save-path: ~/slots
  api-key: (withheld)
  some-fork-switch: true
  -xyz: 3
env:
  GGML_CUDA_DISABLE_GRAPHS: 1
build:
  fork: turboquant
  version: b10540
hardware:
  gpus:
    - name: RTX 4090
      vram_mib: 24564
    - name: RTX 5090
      vram_mib: 32607
  backend: cuda
  cpu: Ryzen 7 7700X
  ram_mib: 65536
  os: Linux
source:
  title: An example
  author: example
  url: https://example.com/post
measurements:
  - kind: reported
    decode_tps: [16.0, 19.0]
    note: roughly
  - kind: measured
    decode_tps: 56.41
    prefill_tps: 1200.0
    depth: 4096
    first_token_seconds: 3.4
    vram_mib: [15000.0, 30000.0]
    date: '2026-12-01'
    hardware:
      gpus:
        - name: RTX 3060
  - kind: measured
    kld: 0.031
    kld_range: [0.027, 0.035]
    same_top: 0.912
    against: Model-Q8_0 on b11434
notes: |-
  Made up to test the format.
  Größe, 大小.
local: 0123456789abcdef0123456789abcdef
