llamadial: 1
name: Qwen3.6 35B with MTP on a 3060
model:
  name: Qwen3.6-35B-A3B MTP
  file: Qwen3.6-35B-A3B-UD-Q4_K_M.gguf
flags:
  threads: 8
  n-gpu-layers: 40
  n-cpu-moe: 25
  mmap: false
  cache-type-k: q4_0
  cache-type-v: q4_0
  ctx-size: 4096
  parallel: 1
  spec-type: draft-mtp
  spec-draft-n-max: 3
  fit: 'off'
hardware:
  gpus:
    - name: RTX 3060
      vram_mib: 12288
  backend: cuda
  cpu: Xeon E5-2666 v3
  ram_mib: 65536
  os: Windows
source:
  title: rtx3060-qwen3.6-35b-guide
  author: castlen3
  url: https://github.com/castlen3/rtx3060-qwen3.6-35b-guide/blob/254ff99b4649fa41665cd208b959d26adfc2a937/README.md
measurements:
  - kind: reported
    decode_tps: 25.99
    prefill_tps: 175.01
    depth: 307
    vram_mib: [11997.0]
    note: at --n-cpu-moe 24
notes: 'Needs a file that has the MTP block. Drafting did not pay on this card: the same author got 27.73 tok/s without it, at a longer context. The author has --n-cpu-moe 24; one more leaves room for a busier desktop.'
