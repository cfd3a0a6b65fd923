llamadial: 1
name: Qwen3.6 35B at 64k on an 8 GB laptop
model:
  file: Qwen3.6-35B-A3B-UD-Q4_K_M.gguf
flags:
  ctx-size: 65536
  fit: 'on'
  fit-target: 768
  flash-attn: 'on'
  ubatch-size: 2048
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
    decode_tps: 35.6
    prefill_tps: 1088.6
    depth: 0
    note: llama-bench tg128 and pp4096, placed for 125k with --fit-target 256
notes: Nearly all experts stay in RAM, and the large micro-batch reads an agent's prompts 2.5 times as fast as 512 does. The author's card drives no screen; the context here is shorter and the target larger, to leave room for a desktop.
