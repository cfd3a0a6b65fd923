llamadial: 1
name: Qwen3.5 27B at 256k on 16 GB
model:
  file: Qwen3.5-27B-UD-IQ3_XXS.gguf
flags:
  ctx-size: 256000
  cache-type-k: q4_0
  cache-type-v: q4_0
  mmproj-auto: false
  parallel: 1
  fit: 'on'
  fit-target: 768
hardware:
  gpus:
    - name: RTX 5060 Ti
      vram_mib: 16384
source:
  title: A comment under the r/LocalLLaMA post “Qwen3.5-35B running well on RTX4060 Ti 16GB at 60 tok/s”
measurements:
  - kind: reported
    decode_tps: 25.0
    note: without the added flags
notes: 'Unsloth''s 3-bit quant and a q4_0 cache leave room for 256,000 tokens, without vision. One slot and --fit are added here: beside a desktop, a few layers go to RAM, and it is slower than reported.'
