llamadial: 1
name: Gemma 4 26B at 128k on a 4070
model:
  name: Gemma 4 26B-A4B it QAT
  quant: UD-Q4_K_XL
flags:
  ctx-size: 131072
  fit: 'on'
  fit-ctx: 131072
  fit-target: 768
  parallel: 1
  cache-type-k: q8_0
  cache-type-v: q8_0
  load-mode: mlock
  threads: 10
  threads-batch: 12
  flash-attn: 'on'
  batch-size: 1024
  ubatch-size: 512
  prio: 2
hardware:
  gpus:
    - name: RTX 4070
      vram_mib: 12288
  backend: cuda
  cpu: Core i5-12600K
  ram_mib: 65536
  os: CachyOS
source:
  title: l3ms
  author: carteakey
  url: https://github.com/carteakey/l3ms/blob/071e8beb72df04072ba29696c9bf5d7f2535977c/docs/generated-models.js
measurements:
  - kind: reported
    decode_tps: 69.0
    note: at --fit-target 512
notes: Unsloth's QAT quant, with the placement left to llama.cpp. Neither the depth nor the build behind the speed is known, and the hardware may have been set up differently then. The author has --fit-target 512.
