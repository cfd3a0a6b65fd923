llamadial: 1
name: Qwen3.6 35B at 64k on a GTX 1060
model:
  file: Qwen3.6-35B-A3B-UD-Q4_K_M.gguf
flags:
  ctx-size: 65536
  n-gpu-layers: 99
  n-cpu-moe: 41
  mmap: false
  cache-type-k: q8_0
  cache-type-v: q8_0
  parallel: 1
  mmproj-auto: false
hardware:
  gpus:
    - name: GTX 1060 6GB
      vram_mib: 6144
  backend: cuda
source:
  title: Running a 35B model on a 6 GB GPU
  author: frankcasanova.net
  url: https://frankcasanova.net/en/blog/running-35b-ai-on-6gb-gpu
measurements:
  - kind: reported
    decode_tps: 13.5
notes: Every expert stays in RAM. The author reached some 17 tok/s at --n-cpu-moe 35, which leaves no room for a desktop. The report speaks of a 20 GB file; the quant here is one of that size, and one slot is our choice.
