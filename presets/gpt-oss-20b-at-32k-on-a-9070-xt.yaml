llamadial: 1
name: gpt-oss 20B at 32k on a 9070 XT
model:
  file: gpt-oss-20b-mxfp4.gguf
flags:
  ctx-size: 32768
  n-gpu-layers: 99
  parallel: 1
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
    decode_tps: 148.5
    prefill_tps: 5529.9
    depth: 0
notes: The whole model is on the card. With Vulkan the author saw 180.8 tok/s at first, but 22.3 at 131k tokens deep, where ROCm gave 70.5.
