llamadial: 1
name: Qwen3.6 35B at 450k with turbo3 and YaRN on a 5090
model:
  repo: jimbothigpen/Qwen3.6-35B-A3B-GGUF
  file: Qwen3.6-35B-A3B-Q6_K.gguf
projector:
  file: Qwen3.6-35B-A3B-mmproj-F16.gguf
flags:
  mmap: false
  n-gpu-layers: 99
  ctx-size: 450000
  rope-scaling: yarn
  yarn-orig-ctx: 262144
  rope-scale: 1.72
  cache-type-k: turbo3
  cache-type-v: turbo3
  flash-attn: 'on'
  batch-size: 512
  ubatch-size: 512
  n-cpu-moe: 4
build:
  fork: turboquant
hardware:
  gpus:
    - name: RTX 5090
      vram_mib: 32607
  backend: cuda
  os: Windows
source:
  title: “Running Qwen 35B MoE at 450k Context on a Single 32GB GPU”
notes: YaRN stretches the trained 262,144 tokens, and the turbo3 cache makes room for them beside a 28.5 GB model and an 899 MB projector. The card was all but full, with some 0.8 GB taken by Windows. The author used it for OpenCode with images, and gives no speed. --n-cpu-moe is added here, to leave a margin beside a desktop.
