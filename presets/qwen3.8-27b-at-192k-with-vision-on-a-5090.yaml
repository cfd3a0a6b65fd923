llamadial: 1
name: Qwen3.8 27B at 192k with vision on a 5090
model:
  file: Qwen3.8-27B-UD-Q4_K_XL.gguf
projector:
  file: mmproj-F16.gguf
flags:
  ctx-size: 196608
  image-min-tokens: 1024
  n-gpu-layers: 999
  flash-attn: 'on'
  parallel: 1
  spec-type: draft-mtp
  spec-draft-n-max: 4
  cache-type-k: q8_0
  cache-type-v: q8_0
hardware:
  gpus:
    - name: RTX 5090
      vram_mib: 32607
  backend: cuda
  os: Linux
source:
  title: qwen38-mtp
  author: paulomcg
  url: https://github.com/sudoingX/qwen38-mtp/blob/c7bc415309766b98ce9ecb2c01744ec5223ee483/README.md
measurements:
  - kind: reported
    decode_tps: 129.1
    note: 69.3 without drafting
notes: Four drafted tokens and no --spec-draft-p-min were fastest on this card. The author saw 28.5 GB of VRAM in use.
