# Models that can be priced before they are downloaded. Dimensions are from published configurations and llama.cpp
# logs, and the sizes of files are as the hub lists them or as their owners report them. docs/models.md has more.
#
# stem      how its files' names begin, where that is not its name
# family    its tensors: a name in `families.yaml` or, in a source's row, a family written out as there
# vision    the family of its projector, where that is known
# tied      it has no output matrix, and uses its embeddings for one
# pattern   one of its family's marks for each block, where the blocks differ
# sizes     its dimensions, which add to its family's
# files     the gigabytes (10^9 bytes) of the repository's files that are worth running, by quant
# thinking  its efforts: a name in `thinking.yaml`. A model without one does not think
# build     the earliest build that is known to load it, if that is later than its architecture's
# base      for a fine-tune, the model whose scores it borrows

- name: Qwen3.5-35B-A3B
  repo: unsloth/Qwen3.5-35B-A3B-GGUF
  default_quant: Q4_K_M
  summary: A general model with vision. It stays fast with its experts in RAM.
  family: qwen35moe
  vision: qwen-vision
  sizes: &35b
    {blocks: 40, embd: 2048, heads: 16, kv_heads: 2, experts: 256, used: 8, expert_ff: 512, shared_ff: 512, v_heads: 32, inner: 4096}
  files: {UD-IQ3_XXS: 13.08, UD-IQ4_XS: 17.49, Q4_K_M: 22.02, Q6_K: 28.85, Q8_0: 36.9}
  thinking: switch
- name: Qwen3.6-35B-A3B
  repo: unsloth/Qwen3.6-35B-A3B-GGUF
  default_quant: UD-Q4_K_M
  summary: A general model with vision, newer than Qwen3.5. It stays fast with its experts in RAM.
  family: qwen35moe
  vision: qwen-vision
  sizes: *35b
  files:
    {UD-IQ2_M: 11.5, UD-IQ3_XXS: 13.2, UD-Q3_K_XL: 16.85, UD-IQ4_XS: 17.72, UD-Q4_K_M: 22.12, UD-Q5_K_XL: 26.59,
     UD-Q6_K: 29.31, Q8_0: 36.9}
  thinking: switch
- name: Qwen3.6-35B-A3B-MTP
  stem: Qwen3.6-35B-A3B
  repo: unsloth/Qwen3.6-35B-A3B-MTP-GGUF
  default_quant: UD-Q4_K_M
  summary: Qwen3.6-35B-A3B with a block that drafts tokens.
  family: qwen35moe
  vision: qwen-vision
  sizes: {<<: *35b, mtp: 1}
  files: {UD-Q4_K_S: 21.38, UD-Q4_K_M: 22.66}
  thinking: switch
  build: 9222
- name: Qwen3.5-122B-A10B
  repo: unsloth/Qwen3.5-122B-A10B-GGUF
  default_quant: Q4_K_M
  summary: A large general model with vision, for machines with much RAM.
  family: qwen35moe
  vision: qwen-vision
  sizes:
    {blocks: 48, embd: 3072, heads: 32, kv_heads: 2, experts: 256, used: 8, expert_ff: 1024, shared_ff: 1024, v_heads: 64, inner: 8192}
  files: {UD-IQ2_M: 39.15, UD-IQ3_XXS: 44.75, UD-IQ4_XS: 60.23, Q4_K_M: 76.54, Q6_K: 101.01, Q8_0: 129.87}
  thinking: switch
- name: Qwen3.5-27B
  repo: unsloth/Qwen3.5-27B-GGUF
  default_quant: Q4_K_M
  summary: A dense general model with vision. It needs to fit on the GPU to be fast.
  family: qwen35
  vision: qwen-vision
  sizes: &27b {blocks: 64, embd: 5120, ff: 17408, heads: 24, kv_heads: 4, v_heads: 48, inner: 6144}
  files: {UD-IQ3_XXS: 11.51, IQ4_XS: 14.98, Q4_K_M: 16.74, Q6_K: 22.45, Q8_0: 28.6}
  thinking: switch
- name: Qwen3.6-27B
  repo: unsloth/Qwen3.6-27B-GGUF
  default_quant: Q4_K_M
  summary: A dense general model with vision, newer than Qwen3.5.
  family: qwen35
  vision: qwen-vision
  sizes: *27b
  files: {UD-IQ3_XXS: 12, Q4_K_M: 16.8, UD-Q4_K_XL: 17.6}
  thinking: switch
- name: Qwen3.6-27B-MTP
  stem: Qwen3.6-27B
  repo: unsloth/Qwen3.6-27B-MTP-GGUF
  default_quant: Q4_K_M
  summary: Qwen3.6-27B with a block that drafts tokens.
  family: qwen35
  vision: qwen-vision
  sizes: {<<: *27b, mtp: 1}
  files: {Q4_K_M: 17.11, UD-Q4_K_XL: 17.9}
  thinking: switch
  build: 9222
- name: Qwen3.8-27B
  repo: unsloth/Qwen3.8-27B-GGUF
  default_quant: UD-Q4_K_XL
  summary: A later dense Qwen with vision and a block that drafts tokens.
  family: qwen35
  vision: qwen-vision
  sizes: {<<: *27b, mtp: 1}
  files:
    {UD-IQ2_S: 8.37, UD-Q2_K_XL: 9.83, UD-IQ3_XXS: 10.93, UD-IQ3_S: 12.04, UD-Q3_K_XL: 13.15, UD-IQ4_XS: 14.25,
     UD-Q4_K_M: 16.46, UD-Q4_K_XL: 17.56, UD-Q5_K_M: 19.77, UD-Q6_K: 21.98, Q8_0: 29.05}
  thinking: qwen3.8
  build: 9222
- name: Qwen3.6-40B
  default_quant: Q4_K_M
  summary: Community models that deepen Qwen3.6-27B to 96 blocks.
  family: qwen35
  vision: qwen-vision
  sizes: {<<: *27b, blocks: 96, mtp: 1}
  thinking: switch
  build: 9222
- name: Qwen3.5-9B
  repo: unsloth/Qwen3.5-9B-GGUF
  default_quant: Q4_K_M
  summary: A small dense model with vision, for cards of 8 GB and up.
  family: qwen35
  vision: qwen-vision
  sizes: &9b {blocks: 32, embd: 4096, ff: 12288, heads: 16, kv_heads: 4, v_heads: 32, inner: 4096}
  files: {UD-IQ3_XXS: 4.02, IQ4_XS: 5.17, Q4_K_M: 5.68, Q5_K_M: 6.58, Q6_K: 7.46, Q8_0: 9.53}
  thinking: switch
- name: Qwen3-Coder-Next
  repo: unsloth/Qwen3-Coder-Next-GGUF
  default_quant: Q4_K_M
  summary: An 80B coding model with 3B active. It stays fast with its experts in RAM.
  family: qwen3next
  sizes: {<<: *35b, vocab: 151936, blocks: 48, ff: 5120, experts: 512, used: 10}
  files: {Q4_K_M: 48.52, UD-Q4_K_XL: 49.61}
- name: Qwen3-30B-A3B
  repo: unsloth/Qwen3-30B-A3B-GGUF
  default_quant: Q4_K_M
  summary: An earlier general model with 3B active.
  family: qwen3moe
  sizes: &30b {blocks: 48, embd: 2048, ff: 6144, heads: 32, kv_heads: 4, experts: 128, used: 8, expert_ff: 768}
  files: {Q4_K_M: 18.56}
  thinking: switch
- name: Qwen3-14B
  repo: unsloth/Qwen3-14B-GGUF
  default_quant: Q4_K_M
  summary: An earlier dense general model, for cards of 12 GB and up.
  family: qwen3
  sizes: {blocks: 40, embd: 5120, ff: 17408, heads: 40, kv_heads: 8}
  files: {Q4_K_M: 9}
  thinking: switch
- name: Gemma-4-26B-A4B
  stem: gemma-4-26B-A4B-it
  repo: unsloth/gemma-4-26B-A4B-it-GGUF
  default_quant: UD-Q4_K_M
  summary: Google's general model with 4B active. It stays fast with its experts in RAM.
  family: gemma4moe
  tied: true
  sizes: {blocks: 30, embd: 2816, ff: 2112, heads: 16, kv_heads: [8, 8, 8, 8, 8, 2], experts: 128, used: 8, expert_ff: 704}
  files: {UD-Q3_K_XL: 12.9, UD-IQ4_XS: 13.58, UD-Q4_K_M: 16.93, UD-Q5_K_M: 21.13, UD-Q6_K: 23.16, Q8_0: 26.84}
  thinking: switch
- name: Gemma-4-31B
  stem: gemma-4-31B-it
  repo: unsloth/gemma-4-31B-it-GGUF
  default_quant: Q4_K_M
  summary: Google's large dense model, for cards of 24 GB and up.
  family: gemma4
  tied: true
  sizes: {blocks: 60, embd: 5376, ff: 21504, heads: 32, kv_heads: [16, 16, 16, 16, 16, 4]}
  files: {Q4_K_M: 18.31, UD-Q4_K_XL: 18.75, Q8_0: 32.64}
  thinking: switch
- name: Gemma-4-12B
  stem: gemma-4-12b-it
  repo: unsloth/gemma-4-12b-it-GGUF
  default_quant: Q4_K_M
  summary: Google's mid-sized dense model, for cards of 12 GB and up.
  family: gemma4
  tied: true
  sizes: {blocks: 48, embd: 3840, ff: 15360, heads: 16, kv_heads: [8, 8, 8, 8, 8, 1]}
  files: {IQ4_XS: 6.36, Q4_K_M: 7.11, UD-Q4_K_XL: 7.36}
  thinking: switch
- name: gpt-oss-20b
  repo: ggml-org/gpt-oss-20b-GGUF
  default_quant: MXFP4
  summary: OpenAI's smaller open model. It fits whole on a 16 GB card.
  family: gpt-oss
  sizes: {blocks: 24, experts: 32}
  files: {MXFP4: 12.1}
  thinking: gpt-oss
- name: gpt-oss-120b
  repo: ggml-org/gpt-oss-120b-GGUF
  default_quant: MXFP4
  summary: OpenAI's larger open model, for machines with 64 GB of RAM and up.
  family: gpt-oss
  sizes: {blocks: 36, experts: 128}
  files: {MXFP4: 63.37}
  thinking: gpt-oss
- name: GLM-4.7-Flash
  repo: unsloth/GLM-4.7-Flash-GGUF
  default_quant: Q4_K_M
  summary: A 30B model for code and agents with 3B active.
  family: deepseek2
  sizes:
    {vocab: 154880, context: 202752, blocks: 47, leading: 1, embd: 2048, ff: 10240, heads: 20, q_rank: 768, nope: 192,
     key_mla: 256, value_mla: 256, experts: 64, used: 4, expert_ff: 1536, shared_ff: 1536}
  files: {UD-Q4_K_XL: 17.51, Q4_K_M: 18.31, Q5_K_M: 21.4, Q8_0: 31.84}
  thinking: switch
  build: 7786
- name: Llama-3.1-8B
  stem: Meta-Llama-3.1-8B-Instruct
  repo: bartowski/Meta-Llama-3.1-8B-Instruct-GGUF
  default_quant: Q4_K_M
  summary: Meta's small dense model, for cards of 8 GB and up.
  family: llama
  sizes: {vocab: 128256, context: 131072, blocks: 32, embd: 4096, ff: 14336, heads: 32, kv_heads: 8}
  files: {IQ4_XS: 4.43, Q4_K_M: 4.92, Q6_K: 6.59, Q8_0: 8.54}
- name: Qwen3-Embedding-0.6B
  repo: Qwen/Qwen3-Embedding-0.6B-GGUF
  default_quant: Q8_0
  summary: A small model that turns text into vectors, for search. It cannot chat.
  family: qwen3
  tied: true
  sizes: {vocab: 151669, context: 32768, blocks: 28, embd: 1024, ff: 3072, heads: 16, kv_heads: 8, pooling: 3}
  files: {Q8_0: 0.64}
  build: 5600
- name: Qwen3.8-Flash-Next
  repo: unsloth/Qwen3.8-Flash-Next-GGUF
  default_quant: UD-IQ4_XS
  summary: A 125B model with 6B active, and 29 GB of n-grams that can stay on disk.
  family: qwen4exp
  vision: qwen-vision
  pattern: DNDADDDADDDADDDADDDADDDADDDADDDADDDADDDADDDADDDA
  sizes:
    {blocks: 48, embd: 2560, heads: 24, kv_heads: 2, experts: 512, used: 10, expert_ff: 640, shared_ff: 640,
     v_heads: 48, inner: 6144, ngrams: 320001536}
  files:
    {UD-IQ1_M: 74.5, UD-Q2_K_XL: 78.9, UD-IQ3_XXS: 82, UD-Q3_K_XL: 90, UD-IQ4_XS: 93.68, UD-Q4_K_XL: 111.3,
     Q8_0: 188.2}
  thinking: qwen3.8
- name: Inkling-2-Mini
  repo: ggml-org/Inkling-2-Mini-GGUF
  default_quant: IQ4_NL
  summary: Thinking Machines' 26B model, which runs half of its blocks three times. A long context needs a small micro-batch.
  family: inkling2-loop
  pattern: OOOOOOLLLLLLLLLLLLOOOOOO
  sizes:
    {blocks: 24, embd: 2304, heads: 24, kv_heads: 8, experts: 128, used: 8, expert_ff: 1152, loop_start: 6, loop_end: 18,
     loops: 3}
  files: {IQ4_NL: 17.63, Q8_0: 27.8}
  thinking: inkling
- name: GLM-5.3-Flash
  repo: unsloth/GLM-5.3-Flash-GGUF
  default_quant: UD-IQ2_XXS
  summary: A 320B model for code and agents with 18B active, for machines with 128 GB and up.
  family: glm5-next
  pattern: DDDADDDADDDADDDADDDADDDADDDADDDADDDADDDADDDADA
  sizes:
    {blocks: 45, mtp: 1, leading: 3, embd: 4096, ff: 12288, heads: 64, q_rank: 1536, experts: 288, used: 8,
     expert_ff: 2048, shared_ff: 2048}
  files:
    {UD-IQ1_S: 93.09, UD-IQ1_M: 97.58, UD-IQ2_XXS: 101.84, UD-Q2_K_XL: 108.72, UD-IQ3_XXS: 120.37,
     UD-IQ4_XS: 156.82, UD-Q4_K_XL: 199.71, Q8_0: 340.98}
  thinking: glm5
- name: DeepSeek-V4-Flash-0731
  repo: unsloth/DeepSeek-V4-Flash-0731-GGUF
  default_quant: UD-IQ3_XXS
  summary: A 284B model with 13B active and a small cache, for machines with 128 GB and up.
  family: deepseek4
  pattern: &compressed WWCHCHCHCHCHCHCHCHCHCHCHCHCHCHCHCHCHCHCHCHC
  sizes: &deepseek
    {blocks: 43, embd: 4096, heads: 64, q_rank: 1024, out_group: 4096, out_rank: 8192, top_k: 512, experts: 256, used: 6,
     expert_ff: 2048, shared_ff: 2048}
  files:
    {UD-IQ1_M: 86.9, UD-IQ2_M: 90.9, UD-Q2_K_XL: 96.8, UD-IQ3_XXS: 104.21, UD-IQ3_S: 116.1, UD-IQ4_XS: 136.7,
     UD-Q4_K_XL: 155.1}
  thinking: deepseek4
- name: DeepSeek-V4-Flash
  repo: unsloth/DeepSeek-V4-Flash-GGUF
  default_quant: UD-IQ3_XXS
  summary: The preview that DeepSeek-V4-Flash-0731 replaced.
  family: deepseek4
  pattern: *compressed
  sizes: *deepseek
  files: {UD-IQ2_M: 90.93, UD-IQ3_XXS: 103, UD-Q4_K_XL: 155.1}
  thinking: switch
- name: MiniMax-M2.7
  repo: unsloth/MiniMax-M2.7-GGUF
  default_quant: UD-IQ4_XS
  summary: A 229B model for code and agents with 10B active. Its cache is large.
  family: minimax-m2
  sizes:
    {context: 196608, blocks: 62, embd: 3072, ff: 1536, heads: 48, kv_heads: 8, experts: 256, used: 8, expert_ff: 1536}
  files: {UD-IQ2_M: 70.14, UD-IQ3_XXS: 80.1, UD-IQ4_XS: 108.41, UD-Q4_K_M: 140.17, Q8_0: 243.14}
  thinking: always
- name: Qwen3.5-397B-A17B
  repo: unsloth/Qwen3.5-397B-A17B-GGUF
  default_quant: UD-IQ2_XXS
  summary: The largest Qwen3.5, with vision, for machines with more than 128 GB.
  family: qwen35moe
  vision: qwen-vision
  sizes:
    {blocks: 60, embd: 4096, heads: 32, kv_heads: 2, experts: 512, used: 10, expert_ff: 1024, shared_ff: 1024,
     v_heads: 64, inner: 8192}
  files: {UD-IQ2_XXS: 114.87, UD-IQ3_XXS: 140.33, UD-IQ4_XS: 189.74, Q4_K_M: 244.09, Q8_0: 421.51}
  thinking: switch
- name: Nemotron-3-Super-120B-A12B
  stem: NVIDIA-Nemotron-3-Super-120B-A12B
  repo: unsloth/NVIDIA-Nemotron-3-Super-120B-A12B-GGUF
  default_quant: UD-Q4_K_XL
  summary: NVIDIA's large model with 12B active and a very small cache.
  family: nemotron-latent
  pattern: MEMEMEMAEMEMEMEMAEMEMEMEMAEMEMEMEMEMAEMEMEMEMEMAEMEMEMEMEMAEMEMEMEMEMAEMEMEMEMAEMEMEMEME
  sizes:
    {context: 262144, blocks: 88, embd: 4096, latent: 1024, expert_embd: 1024, experts: 512, used: 22, expert_ff: 2688,
     shared_ff: 5376, v_heads: 128, inner: 8192}
  files: {UD-Q4_K_XL: 83.77}
  thinking: switch
  build: 9222
- name: Nemotron-3.5-Lightning-30B-A3B
  stem: NVIDIA-Nemotron-3.5-Lightning-30B-A3B
  repo: bartowski/NVIDIA-Nemotron-3.5-Lightning-30B-A3B-GGUF
  default_quant: Q4_K_M
  summary: NVIDIA's quick model with 3B active and a very small cache.
  family: nemotron
  pattern: MEMEMAEMEMEMAEMEMEMAEMEMEMAEMEMEMAEMEMEMEMAEMEMEMEMEN
  sizes:
    {context: 1048576, blocks: 52, mtp: 1, embd: 2688, expert_embd: 2688, experts: 128, used: 6, expert_ff: 1856,
     shared_ff: 3712, v_heads: 64, inner: 4096}
  files: {Q4_K_M: 25.48}
  thinking: switch
  build: 10362
- name: Muse-Glimmer-30B
  repo: unsloth/Muse-Glimmer-30B-GGUF
  default_quant: UD-Q4_K_XL
  summary: Meta's dense model for agents, with a small cache, for cards of 16 GB and up.
  family: muse-glimmer
  sizes: {blocks: 52, embd: 6656, ff: 19968, heads: 32, kv_heads: 2}
  files: {UD-Q3_K_XL: 13.36, UD-Q4_K_XL: 15.88}
  thinking: muse
- name: Qwen3-Coder-30B-A3B
  stem: Qwen3-Coder-30B-A3B-Instruct
  repo: unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF
  default_quant: Q4_K_M
  summary: An earlier coding model with 3B active, which answers without thinking.
  family: qwen3moe
  sizes: {<<: *30b, context: 262144}
  files: {Q4_K_M: 18.63, Q8_0: 32.48}
- name: Ornith-1.5-35B-A3B
  repo: bartowski/Ornith-1.5-35B-A3B-GGUF
  default_quant: Q4_K_M
  summary: A fine-tune of Qwen3.6-35B-A3B for coding agents, with a block that drafts tokens.
  family: qwen35moe
  vision: qwen-vision
  sizes: {<<: *35b, mtp: 1}
  files: {IQ3_XXS: 15.34, IQ4_XS: 19.28, Q4_K_M: 21.86}
  thinking: switch
  build: 9222
  base: Qwen3.6-35B-A3B
- name: Ornith-1.5-9B
  repo: ornith-ai/Ornith-1.5-9B-GGUF
  default_quant: Q4_K_M
  summary: A fine-tune of Qwen3.5-9B for coding agents, with a block that drafts tokens.
  family: qwen35
  vision: qwen-vision
  sizes: {<<: *9b, mtp: 1}
  files: {Q4_K_M: 5.78, Q6_K: 7.56}
  thinking: switch
  build: 9222
  base: Qwen3.5-9B
- name: Qwen3.5-4B
  repo: unsloth/Qwen3.5-4B-GGUF
  default_quant: Q4_K_M
  summary: A small dense model with vision, for cards of 4 GB and up.
  family: qwen35
  vision: qwen-vision-small
  tied: true
  sizes: {<<: *9b, embd: 2560, ff: 9216}
  files: {UD-Q3_K_XL: 2.44, Q4_K_M: 2.74, Q6_K: 3.53, Q8_0: 4.48}
  thinking: switch
- name: Qwen3.5-2B
  repo: unsloth/Qwen3.5-2B-GGUF
  default_quant: Q4_K_M
  summary: A very small model with vision, for a PC with no card.
  family: qwen35
  vision: qwen-vision-small
  tied: true
  sizes: &2b {blocks: 24, embd: 2048, ff: 6144, heads: 8, kv_heads: 2, v_heads: 16, inner: 2048}
  files: {Q4_K_M: 1.281, Q6_K: 1.575, Q8_0: 2.012}
  thinking: switch
- name: Qwen3.5-0.8B
  repo: unsloth/Qwen3.5-0.8B-GGUF
  default_quant: Q8_0
  summary: The smallest Qwen3.5, for simple tasks on any PC.
  family: qwen35
  vision: qwen-vision-tiny
  tied: true
  sizes: {<<: *2b, embd: 1024, ff: 3584}
  files: {Q4_K_M: 0.533, Q8_0: 0.812}
  thinking: switch
- name: Gemma-4-E4B
  stem: gemma-4-E4B-it
  repo: unsloth/gemma-4-E4B-it-GGUF
  default_quant: Q4_K_M
  summary: Google's small model. A third of it is embeddings, which stay off the card.
  family: gemma4-small
  tied: true
  sizes: {blocks: 42, embd: 2560, ff: 10240, heads: 8, kv_heads: 2, shared_kv: 18}
  files: {Q4_K_M: 4.96, Q5_K_M: 5.47, Q8_0: 8.18}
  thinking: switch
- name: Gemma-4-E2B
  stem: gemma-4-E2B-it
  repo: unsloth/gemma-4-E2B-it-GGUF
  default_quant: Q4_K_M
  summary: Google's smallest model, for a PC with no card.
  family: gemma4-small
  tied: true
  pattern: NNNNNNNNNNNNNNNWWWWWWWWWWWWWWWWWWWW
  sizes:
    {blocks: 35, embd: 1536, heads: 8, kv_heads: 1, shared_kv: 20, sliding: [true, true, true, true, false],
     head: [256, 256, 256, 256, 512]}
  files: {Q4_K_M: 3.09, Q5_K_M: 3.34, Q8_0: 5.04}
  thinking: switch
