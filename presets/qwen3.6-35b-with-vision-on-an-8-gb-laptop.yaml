llamadial: 1
name: Qwen3.6 35B with vision on an 8 GB laptop
model:
  file: Qwen3.6-35B-A3B-UD-Q4_K_M.gguf
projector:
  file: mmproj-F16.gguf
flags:
  ctx-size: 65536
  fit: 'on'
  fit-target: 1116
  flash-attn: 'on'
  ubatch-size: 1024
  parallel: 1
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
    decode_tps: 35.2
    prefill_tps: 673.1
    depth: 0
    note: llama-bench tg128 and pp4096, placed for 150k
notes: The target is the author's, who sets it by the projector's size. That card drives no screen; the context here is shorter, to leave room for a desktop.
