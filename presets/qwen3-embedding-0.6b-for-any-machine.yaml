llamadial: 1
name: Qwen3 Embedding 0.6B for any machine
model:
  file: Qwen3-Embedding-0.6B-Q8_0.gguf
flags:
  ctx-size: 8192
  embedding: true
  flash-attn: 'on'
  batch-size: 4096
  ubatch-size: 512
  cache-type-k: q8_0
  cache-type-v: q8_0
source:
  title: x.llama.cpp-distributed
  author: LQR471814
  url: https://github.com/LQR471814/x.llama.cpp-distributed/blob/46e9c3a2fa6a3c85514762bd73b23c9fe2d2d8dc/Makefile
notes: It serves /v1/embeddings, and is small enough to run beside a chat model. The author names no machine and no speed. The context is our choice, and the author's thread count is left out.
