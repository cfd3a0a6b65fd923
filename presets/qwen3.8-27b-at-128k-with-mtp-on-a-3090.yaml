llamadial: 1
name: Qwen3.8 27B at 128k with MTP on a 3090
model:
  file: Qwen3.8-27B-Q4_K_M.gguf
flags:
  ctx-size: 131072
  n-gpu-layers: 999
  flash-attn: 'on'
  parallel: 1
  spec-type: draft-mtp
  spec-draft-n-max: 2
  cache-type-k: q4_0
  cache-type-v: q4_0
hardware:
  gpus:
    - name: RTX 3090
      vram_mib: 24576
  backend: cuda
source:
  title: qwen38-mtp
  author: sudoingX
  url: https://github.com/sudoingX/qwen38-mtp/blob/c7bc415309766b98ce9ecb2c01744ec5223ee483/README.md
measurements:
  - kind: reported
    decode_tps: 41.3
    note: 31.0 without drafting
notes: The model's own draft block adds a third to the speed. Cards of 24 GB did best with two drafted tokens.
