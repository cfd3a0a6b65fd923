llamadial: 1
name: Qwen3.8 27B at 256k with MTP on an R9700
model:
  file: Qwen3.8-27B-UD-Q4_K_XL.gguf
flags:
  ctx-size: 262144
  n-gpu-layers: 999
  flash-attn: 'on'
  parallel: 1
  spec-type: draft-mtp
  spec-draft-n-max: 2
  cache-type-k: q4_0
  cache-type-v: q4_0
build:
  version: b10433
hardware:
  gpus:
    - name: Radeon AI PRO R9700
      vram_mib: 32624
  backend: vulkan
source:
  title: qwen38-mtp
  author: ajnytebot
  url: https://github.com/sudoingX/qwen38-mtp/blob/c7bc415309766b98ce9ecb2c01744ec5223ee483/README.md
measurements:
  - kind: reported
    decode_tps: 43.3
    note: 27.0 without drafting
notes: The full trained context on the RADV driver. The author saw 24.55 GB of VRAM in use.
