llamadial: 1
name: Qwen3.5 9B at 24k on an 8 GB laptop
model:
  file: Qwen3.5-9B-Q4_K_M.gguf
flags:
  ctx-size: 24576
  n-gpu-layers: 99
  flash-attn: 'on'
  parallel: 1
  mmproj-auto: false
hardware:
  gpus:
    - name: RTX 4070 Laptop
      vram_mib: 8188
  backend: cuda
  ram_mib: 65536
  os: Arch Linux
source:
  title: llama-bench
  author: ghost91-
  url: https://github.com/ghost91-/llama-bench/blob/b4632eaab38c61600f2ee731bb046842113b9c5a/fit-bench-results.csv
measurements:
  - kind: reported
    decode_tps: 43.6
    prefill_tps: 2589.9
    depth: 0
    note: llama-bench tg128 and pp4096
notes: The whole model is on the card, so little RAM is needed. The author's card drives no screen and held 50k; the context here is shorter, to leave room for a desktop.
