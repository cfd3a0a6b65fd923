llamadial: 1
name: Qwen3.6 27B at 48k with vision on a 3090
model:
  file: Qwen3.6-27B-Q4_K_M.gguf
projector:
  file: mmproj-F16.gguf
flags:
  ctx-size: 49152
  ubatch-size: 1024
  n-gpu-layers: 999
  flash-attn: 'on'
  parallel: 1
  spec-type: draft-mtp
  spec-draft-n-max: 2
  cache-type-k: q4_0
  cache-type-v: q4_0
build:
  version: b9235
hardware:
  gpus:
    - name: RTX 3090
      vram_mib: 24576
  backend: cuda
source:
  title: club-3090
  author: noonghunna
  url: https://github.com/noonghunna/club-3090/blob/4a29ab57d42a1d587de1042fa5dfd9535f94a063/BENCHMARKS.md
measurements:
  - kind: reported
    decode_tps: [56.52, 66.17]
    prefill_tps: 1158
    date: '2026-05-20'
    note: prose, and code
notes: It needs Unsloth's file with the MTP block. The author saw some 20.5 GB of VRAM in use, and later stretched the context to 150k, which leaves no room for a desktop.
