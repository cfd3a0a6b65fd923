llamadial: 1
name: Qwen3 Coder Next at 128k on a 9070 XT
model:
  file: Qwen3-Coder-Next-UD-Q4_K_M.gguf
flags:
  ctx-size: 131072
  n-gpu-layers: 99
  parallel: 1
  n-cpu-moe: 40
  ubatch-size: 1024
  batch-size: 2048
  flash-attn: 'on'
  cache-type-k: q8_0
  cache-type-v: q8_0
hardware:
  gpus:
    - name: Radeon RX 9070 XT
      vram_mib: 16304
  backend: rocm
  cpu: Ryzen 9 5950X
  ram_mib: 65536
  os: CachyOS
source:
  title: local-llm-benchmarks
  author: kr4ckhe4d
  url: https://github.com/kr4ckhe4d/local-llm-benchmarks/blob/07a92e9e75743d7a7d858931c60bd5bcbf4b41ea/README.md
measurements:
  - kind: reported
    decode_tps: 25.8
    prefill_tps: 697.3
    vram_mib: [13181]
    note: llama-bench tg64 and pp2048
notes: An 80B coding model with most experts in RAM, of which it takes some 47 GB.
