llamadial: 1
name: Qwen3.6 35B at 32k on a 3060
model:
  file: Qwen3.6-35B-A3B-Q4_K_M.gguf
flags:
  threads: 8
  n-gpu-layers: 99
  n-cpu-moe: 23
  mmap: false
  cache-type-k: q8_0
  cache-type-v: q8_0
  ctx-size: 32768
  parallel: 1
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
    decode_tps: 27.73
    prefill_tps: 260.2
    depth: 307
    vram_mib: [11633.0]
    note: at --n-cpu-moe 20
  - kind: reported
    decode_tps: 27.35
    prefill_tps: 36.02
    depth: 16
    note: at --n-cpu-moe 20
notes: 'Over half of the experts are on the CPU. With fewer there, Windows spilled into system memory without an error: 14.74 tok/s at --n-cpu-moe 16, and 8.59 at 0. The desktop took some 469 MiB of the peak. The author has --n-cpu-moe 20; three more leave room for a busier desktop.'
