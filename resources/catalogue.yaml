# Models that can be priced before they are downloaded. Dimensions are those reported in public llama.cpp logs.
#
# A model names a family and gives its sizes. A family lists the parts of its blocks; a part lists tensors, whose shapes
# (innermost dimension first) are sums of products of sizes. A size that is a list repeats over the blocks.

# The GGUF key, under the architecture's name, that carries each size. Other sizes only shape tensors.
keys:
  blocks: block_count  # MTP blocks are added to it
  mtp: nextn_predict_layers
  context: context_length
  embd: embedding_length
  ff: feed_forward_length
  heads: attention.head_count
  kv_heads: attention.head_count_kv
  key: attention.key_length
  value: attention.value_length
  key_swa: attention.key_length_swa
  value_swa: attention.value_length_swa
  key_mla: attention.key_length_mla
  value_mla: attention.value_length_mla
  q_rank: attention.q_lora_rank
  kv_rank: attention.kv_lora_rank
  rope: rope.dimension_count
  window: attention.sliding_window
  sliding: attention.sliding_window_pattern
  experts: expert_count
  used: expert_used_count
  expert_ff: expert_feed_forward_length
  shared_ff: expert_shared_feed_forward_length
  pooling: pooling_type  # only models for embeddings state it
  leading: leading_dense_block_count
  interval: full_attention_interval
  conv: ssm.conv_kernel
  state: ssm.state_size
  groups: ssm.group_count
  v_heads: ssm.time_step_rank
  inner: ssm.inner_size
  vision_blocks: vision.block_count
  vision_embd: vision.embedding_length
  vision_ff: vision.feed_forward_length
  vision_heads: vision.attention.head_count
  image: vision.image_size
  patch: vision.patch_size
  merge: vision.spatial_merge_size
  projection: vision.projection_dim

# Names without a suffix end in .weight. Vectors are f32, and matrices take the quant, unless a type follows the shape.
parts:
  embeddings: {token_embd: embd vocab, output_norm: embd}
  output: {output: embd vocab}
  norms: {attn_norm: embd, ffn_norm: embd}
  post-norms: {attn_norm: embd, post_attention_norm: embd}
  head-norms: {attn_q_norm: head, attn_k_norm: head}
  attention: {attn_q: embd heads*head, attn_k: embd kv_heads*head, attn_output: heads*head embd}
  gated-attention: {attn_q: embd 2*heads*head, attn_k: embd kv_heads*head, attn_output: heads*head embd}
  values: {attn_v: embd kv_heads*head}
  latent-attention:
    attn_q_a: embd q_rank
    attn_q_a_norm: q_rank
    attn_q_b: q_rank heads*key_mla
    attn_kv_a_mqa: embd key
    attn_kv_a_norm: kv_rank
    attn_k_b: nope kv_rank heads
    attn_v_b: kv_rank value_mla heads
    attn_output: heads*value_mla embd
  delta-net:
    attn_qkv: embd 2*groups*state+inner
    attn_gate: embd inner
    ssm_conv1d: conv 2*groups*state+inner f32
    ssm_dt.bias: v_heads
    ssm_a: v_heads
    ssm_norm: state
    ssm_out: inner embd
  delta-gates: {ssm_alpha: embd v_heads, ssm_beta: embd v_heads}
  joined-delta-gates: {ssm_ba: embd 2*v_heads}
  dense: {ffn_gate: embd ff, ffn_up: embd ff, ffn_down: ff embd}
  experts:
    ffn_gate_inp: embd experts f32
    ffn_gate_exps: embd expert_ff experts
    ffn_up_exps: embd expert_ff experts
    ffn_down_exps: expert_ff embd experts
  shared-expert: {ffn_gate_shexp: embd shared_ff, ffn_up_shexp: embd shared_ff, ffn_down_shexp: shared_ff embd}
  shared-gate: {ffn_gate_inp_shexp: embd}
  router-bias: {exp_probs_b.bias: experts}
  nextn: {nextn.eh_proj: 2*embd embd, nextn.enorm: embd, nextn.hnorm: embd, nextn.shared_head_norm: embd}
  rope-factors: {rope_freqs: rope_pairs}
  gemma-norms: {post_attention_norm: embd, post_ffw_norm: embd, layer_output_scale: "1"}
  gemma-experts:
    ffn_gate_inp: embd experts f32
    ffn_gate_inp.scale: embd
    ffn_gate_up_exps: embd 2*expert_ff experts
    ffn_down_exps: expert_ff embd experts
    ffn_down_exps.scale: experts
    pre_ffw_norm_2: embd
    post_ffw_norm_1: embd
    post_ffw_norm_2: embd
  gpt-oss:
    attn_sinks: heads
    attn_q.bias: heads*head
    attn_k.bias: kv_heads*head
    attn_v.bias: kv_heads*head
    attn_output.bias: embd
    ffn_gate_inp: embd experts f32
    ffn_gate_inp.bias: experts
    ffn_gate_exps: embd expert_ff experts mxfp4
    ffn_up_exps: embd expert_ff experts mxfp4
    ffn_down_exps: expert_ff embd experts mxfp4
    ffn_gate_exps.bias: expert_ff experts f32
    ffn_up_exps.bias: expert_ff experts f32
    ffn_down_exps.bias: embd experts f32
  vision:
    attn_qkv: vision_embd 3*vision_embd
    attn_qkv.bias: 3*vision_embd
    attn_out: vision_embd vision_embd
    attn_out.bias: vision_embd
    ffn_up: vision_embd vision_ff
    ffn_up.bias: vision_ff
    ffn_down: vision_ff vision_embd
    ffn_down.bias: vision_embd
    ln1: vision_embd
    ln1.bias: vision_embd
    ln2: vision_embd
    ln2.bias: vision_embd
  vision-ends:
    v.patch_embd: patch patch 3 vision_embd
    v.patch_embd.weight.1: patch patch 3 vision_embd
    v.patch_embd.bias: vision_embd
    v.position_embd: vision_embd 2304 f32
    v.post_ln: vision_embd
    v.post_ln.bias: vision_embd
    mm.0: 4*vision_embd 4*vision_embd
    mm.0.bias: 4*vision_embd
    mm.2: 4*vision_embd projection
    mm.2.bias: projection

# Unsloth's own quants, inferred from reported sizes and type counts. A tensor is as in the quant of the first pattern
# that its name matches.
mixes:
  usual:
    UD-Q4_K_XL: {"attn_|ssm_": Q5_K_M, ".": Q4_K_M}
    UD-Q5_K_XL: {"attn_|ssm_": Q6_K, ".": Q5_K_M}
    UD-Q6_K_XL: {"attn_|ssm_|embd|^output": Q8_0, ".": Q6_K}
    UD-Q8_K_XL: {"attn_[qkv]|ssm_out|embd|^output": BF16, ".": Q8_0}
  experts:
    UD-IQ4_XS: &iq4 {down_exps: IQ4_XS, _exps: IQ3_S, ".": Q8_0}
    UD-IQ4_NL: *iq4
    UD-Q4_K_S: {_exps: Q4_K_S, ^output: Q6_K, ".": Q8_0}
    UD-Q4_K_M: {down_exps: Q5_K_S, _exps: Q4_K_S, ^output: Q6_K, ".": Q8_0}
    UD-Q4_K_XL: {down_exps: Q5_K_S, _exps: Q4_K_S, ".": Q8_0}
    UD-Q5_K_S: {_exps: Q5_K_S, ^output: Q6_K, ".": Q8_0}
    UD-Q5_K_M: {down_exps: Q6_K, _exps: Q5_K_S, ^output: Q6_K, ".": Q8_0}
    UD-Q5_K_XL: {down_exps: Q6_K, _exps: Q5_K_S, ".": Q8_0}
    UD-Q6_K: {_exps: Q6_K, ".": Q8_0}
    UD-Q6_K_XL: {"(gate|up)_exps": Q6_K, ".": Q8_0}
    UD-Q8_K_XL: {'blk\.[01]\.': BF16, ".": Q8_0}

# mix      its table of `mixes`, if not the usual one
# ends     parts outside the blocks; a model that is not `tied` has `output` too
# every    parts of every block
# cycle    further parts, repeating over the blocks; the first `leading` blocks take `lead` instead
# nextn    further parts of an MTP block, in place of the cycle's
families:
  llama:
    architecture: llama
    sizes: {key: 128, value: 128, head: 128, rope_pairs: 64}
    ends: [embeddings, rope-factors]
    every: [norms, attention, values, dense]
  qwen3:
    architecture: qwen3
    sizes: &qwen3 {vocab: 151936, context: 40960, key: 128, value: 128, head: 128}
    every: [norms, head-norms, attention, values, dense]
  qwen3moe:
    architecture: qwen3moe
    sizes: *qwen3
    every: [norms, head-norms, attention, values, experts]
  qwen35:
    architecture: qwen35
    sizes: &hybrid
      {vocab: 248320, context: 262144, key: 256, value: 256, head: 256, rope: 64, interval: 4, conv: 4, state: 128, groups: 16}
    every: [post-norms, dense]
    cycle: &three-to-one [&delta [delta-net, delta-gates], *delta, *delta, &full [gated-attention, values, head-norms]]
    nextn: &nextn [gated-attention, values, head-norms, nextn]
  qwen35moe:
    mix: experts
    architecture: qwen35moe
    sizes: *hybrid
    every: [post-norms, experts, shared-expert, shared-gate]
    cycle: *three-to-one
    nextn: *nextn
  qwen3next:
    architecture: qwen3next
    sizes: *hybrid
    every: [post-norms, experts, shared-expert, shared-gate]
    cycle: [&joined [delta-net, joined-delta-gates], *joined, *joined, *full]
  gemma4:
    architecture: gemma4
    sizes: &gemma4
      vocab: 262144
      context: 262144
      window: 1024
      sliding: [true, true, true, true, true, false]
      head: [256, 256, 256, 256, 256, 512]
      key: 512
      value: 512
      key_swa: 256
      value_swa: 256
      rope_pairs: 256
    ends: [embeddings, rope-factors]
    every: [norms, gemma-norms, head-norms, attention, dense]
    cycle: &five-to-one [[values], [values], [values], [values], [values], []]
  gemma4moe:
    mix: experts
    architecture: gemma4
    sizes: *gemma4
    ends: [embeddings, rope-factors]
    every: [norms, gemma-norms, head-norms, attention, dense, gemma-experts]
    cycle: *five-to-one
  gpt-oss:
    architecture: gpt-oss
    sizes:
      {vocab: 201088, context: 131072, embd: 2880, ff: 2880, heads: 64, kv_heads: 8, key: 64, value: 64, head: 64,
       window: 128, used: 4, expert_ff: 2880}
    every: [post-norms, attention, values, gpt-oss]
  deepseek2:
    architecture: deepseek2
    sizes: {kv_heads: 1, key: 576, value: 512, kv_rank: 512, rope: 64}
    every: [norms, latent-attention]
    lead: [dense]
    cycle: [[experts, router-bias, shared-expert]]
  qwen-vision:
    architecture: clip
    metadata: {clip.has_vision_encoder: true, clip.projector_type: qwen3vl_merger}
    sizes: {vision_blocks: 27, vision_embd: 1152, vision_ff: 4304, vision_heads: 16, image: 768, patch: 16, merge: 2}
    prefix: v.blk
    ends: [vision-ends]
    every: [vision]

# stem     how its files' names begin, where that is not its name
# vision   the family of its projector, where that is known
models:
  - name: Qwen3.5-35B-A3B
    repo: unsloth/Qwen3.5-35B-A3B-GGUF
    default_quant: Q4_K_M
    summary: A general model with vision. It stays fast with its experts in RAM.
    family: qwen35moe
    vision: qwen-vision
    sizes: &35b
      {blocks: 40, embd: 2048, heads: 16, kv_heads: 2, experts: 256, used: 8, expert_ff: 512, shared_ff: 512, v_heads: 32, inner: 4096}
  - name: Qwen3.6-35B-A3B
    repo: unsloth/Qwen3.6-35B-A3B-GGUF
    default_quant: UD-Q4_K_M
    summary: A general model with vision, newer than Qwen3.5. It stays fast with its experts in RAM.
    family: qwen35moe
    vision: qwen-vision
    sizes: *35b
  - name: Qwen3.6-35B-A3B-MTP
    stem: Qwen3.6-35B-A3B
    repo: unsloth/Qwen3.6-35B-A3B-MTP-GGUF
    default_quant: UD-Q4_K_M
    summary: Qwen3.6-35B-A3B with a block that drafts tokens.
    family: qwen35moe
    vision: qwen-vision
    sizes: {<<: *35b, mtp: 1}
  - name: Qwen3.5-122B-A10B
    repo: unsloth/Qwen3.5-122B-A10B-GGUF
    default_quant: Q4_K_M
    summary: A large general model with vision, for machines with much RAM.
    family: qwen35moe
    vision: qwen-vision
    sizes:
      {blocks: 48, embd: 3072, heads: 32, kv_heads: 2, experts: 256, used: 8, expert_ff: 1024, shared_ff: 1024, v_heads: 64, inner: 8192}
  - name: Qwen3.5-27B
    repo: unsloth/Qwen3.5-27B-GGUF
    default_quant: Q4_K_M
    summary: A dense general model with vision. It needs to fit on the GPU to be fast.
    family: qwen35
    vision: qwen-vision
    sizes: &27b {blocks: 64, embd: 5120, ff: 17408, heads: 24, kv_heads: 4, v_heads: 48, inner: 6144}
  - name: Qwen3.6-27B
    repo: unsloth/Qwen3.6-27B-GGUF
    default_quant: Q4_K_M
    summary: A dense general model with vision, newer than Qwen3.5.
    family: qwen35
    vision: qwen-vision
    sizes: *27b
  - name: Qwen3.6-27B-MTP
    stem: Qwen3.6-27B
    repo: unsloth/Qwen3.6-27B-MTP-GGUF
    default_quant: Q4_K_M
    summary: Qwen3.6-27B with a block that drafts tokens.
    family: qwen35
    vision: qwen-vision
    sizes: {<<: *27b, mtp: 1}
  - name: Qwen3.8-27B
    repo: unsloth/Qwen3.8-27B-GGUF
    default_quant: UD-Q4_K_XL
    summary: A later dense Qwen with vision and a block that drafts tokens.
    family: qwen35
    vision: qwen-vision
    sizes: {<<: *27b, mtp: 1}
  - name: Qwen3.6-40B
    default_quant: Q4_K_M
    summary: Community models that deepen Qwen3.6-27B to 96 blocks.
    family: qwen35
    vision: qwen-vision
    sizes: {<<: *27b, blocks: 96, mtp: 1}
  - name: Qwen3.5-9B
    repo: unsloth/Qwen3.5-9B-GGUF
    default_quant: Q4_K_M
    summary: A small dense model with vision, for cards of 8 GB and up.
    family: qwen35
    vision: qwen-vision
    sizes: {blocks: 32, embd: 4096, ff: 12288, heads: 16, kv_heads: 4, v_heads: 32, inner: 4096}
  - name: Qwen3-Coder-Next
    repo: unsloth/Qwen3-Coder-Next-GGUF
    default_quant: Q4_K_M
    summary: An 80B coding model with 3B active. It stays fast with its experts in RAM.
    family: qwen3next
    sizes: {<<: *35b, vocab: 151936, blocks: 48, ff: 5120, experts: 512, used: 10}
  - name: Qwen3-30B-A3B
    repo: unsloth/Qwen3-30B-A3B-GGUF
    default_quant: Q4_K_M
    summary: An earlier general model with 3B active.
    family: qwen3moe
    sizes: {blocks: 48, embd: 2048, ff: 6144, heads: 32, kv_heads: 4, experts: 128, used: 8, expert_ff: 768}
  - name: Qwen3-14B
    repo: unsloth/Qwen3-14B-GGUF
    default_quant: Q4_K_M
    summary: An earlier dense general model, for cards of 12 GB and up.
    family: qwen3
    sizes: {blocks: 40, embd: 5120, ff: 17408, heads: 40, kv_heads: 8}
  - name: Gemma-4-26B-A4B
    stem: gemma-4-26B-A4B-it
    repo: unsloth/gemma-4-26B-A4B-it-GGUF
    default_quant: UD-Q4_K_M
    summary: Google's general model with 4B active. It stays fast with its experts in RAM.
    family: gemma4moe
    tied: true
    sizes: {blocks: 30, embd: 2816, ff: 2112, heads: 16, kv_heads: [8, 8, 8, 8, 8, 2], experts: 128, used: 8, expert_ff: 704}
  - name: Gemma-4-31B
    stem: gemma-4-31B-it
    repo: unsloth/gemma-4-31B-it-GGUF
    default_quant: Q4_K_M
    summary: Google's large dense model, for cards of 24 GB and up.
    family: gemma4
    tied: true
    sizes: {blocks: 60, embd: 5376, ff: 21504, heads: 32, kv_heads: [16, 16, 16, 16, 16, 4]}
  - name: Gemma-4-12B
    stem: gemma-4-12b-it
    repo: unsloth/gemma-4-12b-it-GGUF
    default_quant: Q4_K_M
    summary: Google's mid-sized dense model, for cards of 12 GB and up.
    family: gemma4
    tied: true
    sizes: {blocks: 48, embd: 3840, ff: 15360, heads: 16, kv_heads: [8, 8, 8, 8, 8, 1]}
  - name: gpt-oss-20b
    repo: ggml-org/gpt-oss-20b-GGUF
    default_quant: MXFP4
    summary: OpenAI's smaller open model. It fits whole on a 16 GB card.
    family: gpt-oss
    sizes: {blocks: 24, experts: 32}
  - name: gpt-oss-120b
    repo: ggml-org/gpt-oss-120b-GGUF
    default_quant: MXFP4
    summary: OpenAI's larger open model, for machines with 64 GB of RAM and up.
    family: gpt-oss
    sizes: {blocks: 36, experts: 128}
  - name: GLM-4.7-Flash
    repo: unsloth/GLM-4.7-Flash-GGUF
    default_quant: Q4_K_M
    summary: A 30B model for code and agents with 3B active.
    family: deepseek2
    sizes:
      {vocab: 154880, context: 202752, blocks: 47, leading: 1, embd: 2048, ff: 10240, heads: 20, q_rank: 768, nope: 192,
       key_mla: 256, value_mla: 256, experts: 64, used: 4, expert_ff: 1536, shared_ff: 1536}
  - name: Llama-3.1-8B
    stem: Meta-Llama-3.1-8B-Instruct
    repo: bartowski/Meta-Llama-3.1-8B-Instruct-GGUF
    default_quant: Q4_K_M
    summary: Meta's small dense model, for cards of 8 GB and up.
    family: llama
    sizes: {vocab: 128256, context: 131072, blocks: 32, embd: 4096, ff: 14336, heads: 32, kv_heads: 8}
  - name: Qwen3-Embedding-0.6B
    repo: Qwen/Qwen3-Embedding-0.6B-GGUF
    default_quant: Q8_0
    summary: A small model that turns text into vectors, for search. It cannot chat.
    family: qwen3
    tied: true
    sizes: {vocab: 151669, context: 32768, blocks: 28, embd: 1024, ff: 3072, heads: 16, kv_heads: 8, pooling: 3}
