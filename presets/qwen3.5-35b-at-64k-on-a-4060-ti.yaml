llamadial: 1
name: Qwen3.5 35B at 64k on a 4060 Ti
model:
  file: Qwen3.5-35B-A3B-UD-Q4_K_L.gguf
flags:
  ctx-size: 65536
  threads: 6
  threads-batch: 8
  n-cpu-moe: 16
  batch-size: 1024
  ubatch-size: 512
  parallel: 2
  kv-unified: true
hardware:
  gpus:
    - name: RTX 4060 Ti 16GB
      vram_mib: 16384
  cpu: Core i7-13700F
  ram_mib: 65536
  os: Windows 11
source:
  title: r/LocalLLaMA post “Qwen3.5-35B running well on RTX4060 Ti 16GB at 60 tok/s”
measurements:
  - kind: reported
    decode_tps: 56.41
    note: over 1,050 generated tokens, at --n-cpu-moe 11
  - kind: reported
    decode_tps: 46.84
    depth: 1087
    note: at --n-cpu-moe 11
  - kind: reported
    decode_tps: 42.71
    note: deep into a conversation, at --n-cpu-moe 11
  - kind: reported
    decode_tps: 37.0
    note: near the end of the context, at --n-cpu-moe 11
notes: Two slots share one cache. The quant is Unsloth's, and the flags come from a router's models.ini. In another place the author adds -ngl 99, -fa on and a q8_0 cache. The author has --n-cpu-moe 11, which leaves no room for a desktop.
