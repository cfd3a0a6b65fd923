llamadial: 1
name: Qwen3.8 27B at 128k with MTP on two 5060 Tis
model:
  file: Qwen3.8-27B-UD-Q4_K_XL.gguf
flags:
  ctx-size: 131072
  split-mode: tensor
  n-gpu-layers: 999
  flash-attn: 'on'
  parallel: 1
  spec-type: draft-mtp
  spec-draft-n-max: 2
  cache-type-k: q4_0
  cache-type-v: q4_0
build:
  version: ece963f4
hardware:
  gpus:
    - name: RTX 5060 Ti
      vram_mib: 16311
    - name: RTX 5060 Ti
      vram_mib: 16311
  backend: cuda
source:
  title: qwen38-mtp
  author: Jackwwg83
  url: https://github.com/sudoingX/qwen38-mtp/blob/c7bc415309766b98ce9ecb2c01744ec5223ee483/README.md
measurements:
  - kind: reported
    decode_tps: 65.9
    note: 37.1 without drafting
notes: Splitting tensors uses both cards at once, even over PCIe 3.0 x8. With the default split by layers, the author saw 42.8 tok/s.
