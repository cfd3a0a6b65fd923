# The tensors of each family of models in `catalogue.yaml`, after `load_arch_tensors` in llama.cpp's src/models.
#
# A family lists the parts of its blocks; a part lists tensors, whose shapes (innermost dimension first) are sums of
# products of sizes. A size that is a list repeats over the blocks.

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
  latent: moe_latent_size
  shared_kv: attention.shared_kv_layers
  per_layer: embedding_length_per_layer_input
  streams: hyper_connection.count
  kda: kda.head_dim
  index_heads: attention.indexer.head_count
  index: attention.indexer.key_length
  top_k: attention.indexer.top_k
  pool: attention.indexer.kpool
  ratio: attention.compress_ratios
  loop_start: loop.start
  loop_end: loop.end
  loops: loop.count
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
  output-gate: {attn_gate: embd heads*head}
  late-norms: {post_attention_norm: embd, post_ffw_norm: embd}
  whole-head-norms: {attn_q_norm: heads*head, attn_k_norm: kv_heads*head}
  per-layer-ends:
    per_layer_token_embd: per_layer*blocks vocab
    per_layer_model_proj: embd per_layer*blocks
    per_layer_proj_norm: per_layer
  per-layer: {inp_gate: embd per_layer, proj: per_layer embd, post_norm: embd}
  first-norm: {attn_norm: embd}
  mamba2:
    ssm_in: embd 2*inner+2*groups*state+v_heads
    ssm_conv1d: conv inner+2*groups*state f32
    ssm_conv1d.bias: inner+2*groups*state
    ssm_dt.bias: v_heads
    ssm_a: v_heads
    ssm_d: v_heads
    ssm_norm: inner
    ssm_out: inner embd
  ungated-experts:
    ffn_gate_inp: embd experts f32
    exp_probs_b.bias: experts
    ffn_up_exps: expert_embd expert_ff experts
    ffn_down_exps: expert_ff expert_embd experts
    ffn_up_shexp: embd shared_ff
    ffn_down_shexp: shared_ff embd
  latent-experts: {ffn_latent_down: embd latent, ffn_latent_up: latent embd}
  gated-streams:
    hc_attn_norm: embd*streams
    hc_attn_down: embd*streams rank
    hc_attn_up: rank embd*streams
    hc_attn_inject: embd*streams streams
    hc_ffn_norm: embd*streams
    hc_ffn_down: embd*streams rank
    hc_ffn_up: rank embd*streams
    hc_ffn_inject: embd*streams streams
  ngram-ends:
    token_embd: embd vocab
    per_layer_token_embd: per_layer ngrams
    output_hc_norm: embd*streams
    output_hc_down: embd*streams rank
    output_hc_up: rank embd*streams
  ngram:
    ple_key: embd embd*streams
    ple_value: embd embd
    ple_norm_key: embd*streams
    ple_norm_query: embd*streams
    ple_norm_conv: embd*streams
    ple_conv1d: conv embd*streams f32
  pooled-indexer:
    indexer.q_proj: embd index_heads*index
    indexer.k_proj: embd index
    indexer.q_norm: index
    indexer.k_norm: index
  mixed-streams:
    hc_attn_fn: streams*embd 2*streams+streams*streams
    hc_attn_base: 2*streams+streams*streams
    hc_attn_scale: "3"
    hc_ffn_fn: streams*embd 2*streams+streams*streams
    hc_ffn_base: 2*streams+streams*streams
    hc_ffn_scale: "3"
  stream-ends: {output_hc_fn: streams*embd streams, output_hc_base: streams, output_hc_scale: "1"}
  kimi-delta:
    attn_q: embd heads*kda
    attn_k: embd heads*kda
    attn_v: embd heads*kda
    ssm_conv1d_q: conv 1 heads*kda f32
    ssm_conv1d_k: conv 1 heads*kda f32
    ssm_conv1d_v: conv 1 heads*kda f32
    ssm_f_a: embd kda
    ssm_f_b: kda heads*kda
    ssm_g_a: embd kda
    ssm_g_b: kda heads*kda
    ssm_beta: embd heads
    ssm_a: heads
    ssm_dt.bias: heads*kda
    ssm_norm: kda
    attn_output: heads*kda embd
  indexer-queries: {indexer.proj: embd index_heads, indexer.attn_q_b: q_rank index_heads*index}
  indexer-keys:
    indexer.attn_k: embd index
    indexer.k_norm: index
    indexer.k_norm.bias: index
    indexer_compressor_gate: embd index
    indexer_compressor_ape: index pool
  shared-key-attention:
    attn_sinks: heads
    attn_q_a: embd q_rank
    attn_q_a_norm: q_rank
    attn_q_b: q_rank heads*key
    attn_kv: embd key
    attn_kv_a_norm: key
    attn_output_a: out_group out_rank
    attn_output_b: out_rank embd
  compressor:
    attn_compressor_kv: embd overlap*key
    attn_compressor_gate: embd overlap*key
    attn_compressor_ape: overlap*key ratio
    attn_compressor_norm: key
  indexer-compressor:
    indexer_compressor_kv: embd 2*index
    indexer_compressor_gate: embd 2*index
    indexer_compressor_ape: 2*index ratio
    indexer_compressor_norm: index
  inkling:  # its convolutions and other small tensors are left out
    attn_rel: embd 16*heads
    attn_sink_proj: embd heads
    ffn_gate_inp: embd experts f32
    exp_probs_b.bias: experts
    ffn_gate_up_exps: embd 2*expert_ff experts
    ffn_down_exps: expert_ff embd experts
  loop-controllers:  # the four of a block, as one
    loop_ctrl_down: 2*embd 4*rank f32
    loop_ctrl_gain: 4*rank embd f32
    loop_ctrl_forget: 4*rank embd f32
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

# Publishers' own quants, inferred from reported sizes and type counts. A tensor takes the quant, or the type, of the
# first pattern that its name matches, and the last is ".". Where a file's size is known, its experts or matrices are
# then adjusted to it.
mixes:
  usual:
    UD-Q4_K_XL: {"attn_|ssm_": Q5_K_M, ".": Q4_K_M}
    UD-Q5_K_XL: {"attn_|ssm_": Q6_K, ".": Q5_K_M}
    UD-Q6_K_XL: {"attn_|ssm_|embd|^output": Q8_0, ".": Q6_K}
    UD-Q8_K_XL: {"attn_[qkv]|ssm_out|embd|^output": BF16, ".": Q8_0}
  per-layer:
    Q4_K_M: {per_layer_token_embd: q5_k, ".": Q4_K_M}
    Q5_K_M: {per_layer_token_embd: q5_k, ".": Q5_K_M}
  experts: &experts
    UD-IQ1_S: &iq1 {_exps: IQ1_M, embd: Q4_K_S, ".": Q6_K}
    UD-IQ1_M: *iq1
    UD-IQ2_XXS: &iq2 {_exps: IQ2_XS, embd: Q4_K_S, ".": Q6_K}
    UD-IQ2_M: *iq2
    UD-Q2_K_XL: *iq2
    UD-IQ3_XXS: {_exps: IQ3_XXS, ".": Q6_K}
    UD-IQ3_S: {_exps: IQ3_S, ".": Q6_K}
    UD-Q3_K_S: {_exps: IQ3_S, ".": Q6_K}
    UD-Q3_K_XL: {_exps: IQ3_S, ".": Q8_0}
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
  ngrams:
    <<: *experts
    UD-IQ1_M: {per_layer_token_embd: IQ4_NL, _exps: IQ1_M, ".": Q6_K}
    UD-Q2_K_XL: {per_layer_token_embd: IQ4_NL, _exps: IQ2_XS, ".": Q6_K}
    UD-IQ3_XXS: {per_layer_token_embd: IQ4_NL, _exps: IQ3_XXS, ".": Q6_K}
    UD-Q3_K_XL: &ngrams {per_layer_token_embd: IQ4_NL, _exps: IQ3_S, ".": Q8_0}
    UD-IQ4_XS: *ngrams
    UD-Q4_K_XL: {per_layer_token_embd: IQ4_NL, down_exps: Q5_1, _exps: Q4_K_S, ".": Q8_0}
  trained-experts:  # trained as MXFP4, which the larger files keep
    <<: *experts
    UD-Q4_K_XL: {".": MXFP4}
  inkling:
    IQ4_NL: {'blk\.2[0-3]\.': Q8_0, _exps: IQ4_NL, ".": Q8_0}

# mix      its table of `mixes`, if not the usual one
# ends     parts outside the blocks; a model that is not `tied` has `output` too
# every    parts of every block
# cycle    further parts, repeating over the blocks; the first `leading` blocks take `lead` instead
# nextn    further parts of an MTP block, in place of the cycle's
# marks    the sizes that each mark in a model's `pattern` gives its block. The size `kind` chooses among the cycle's
# parts    parts of its own, for a family that a source defines
# metadata further GGUF keys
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
  gemma4-small:
    mix: per-layer
    architecture: gemma4
    sizes: {<<: *gemma4, context: 131072, window: 512, per_layer: 256}
    ends: [embeddings, rope-factors, per-layer-ends]
    every: [norms, gemma-norms, head-norms, attention, values, dense, per-layer]
    marks: {N: {ff: 6144}, W: {ff: 12288}}  # E2B widens the blocks that have no cache of their own
  muse-glimmer:
    architecture: muse-glimmer
    sizes: {vocab: 202048, context: 131072, key: 128, value: 128, head: 128, window: 2048, sliding: 4}
    every: [norms, late-norms, head-norms, attention, values, output-gate, dense]
  minimax-m2:
    mix: experts
    architecture: minimax-m2
    sizes: {vocab: 200064, key: 128, value: 128, head: 128, rope: 64}
    every: [norms, whole-head-norms, attention, values, experts, router-bias]
  nemotron: &nemotron
    architecture: nemotron_h_moe
    sizes: {vocab: 131072, heads: 32, key: 128, value: 128, head: 128, conv: 4, state: 128, groups: 8}
    every: [first-norm]
    marks:  # Mamba, experts, attention, and an MTP block. Only whether `ff` is 0 matters
      M: {kind: 0, ff: 0, kv_heads: 0}
      E: {kind: 1, ff: 1, kv_heads: 0}
      A: {kind: 2, ff: 0, kv_heads: 2}
      N: {kind: 0, ff: 1, kv_heads: 2}
    cycle: [[mamba2], [ungated-experts], [attention, values]]
    nextn: [attention, values, ungated-experts, nextn]
  nemotron-latent:
    <<: *nemotron
    mix: experts
    cycle: [[mamba2], [ungated-experts, latent-experts], [attention, values]]
  qwen4exp:
    mix: ngrams
    architecture: qwen4exp
    sizes: {<<: *hybrid, streams: 4, rank: 320, index_heads: 4, index: 128, top_k: 2048, per_layer: 160}
    metadata: {qwen4exp.ple.layers: [1], qwen4exp.ple.ngram_size: 3, qwen4exp.ple.conv_kernel: 4}
    ends: [ngram-ends]
    every: [gated-streams, experts, shared-expert, shared-gate]
    marks: {D: {kind: 0, ratio: 0}, N: {kind: 1, ratio: 0}, A: {kind: 2, ratio: 4}}  # delta net, with n-grams, attention
    cycle: [*delta, [delta-net, delta-gates, ngram], [gated-attention, values, head-norms, pooled-indexer]]
  glm5-next:
    mix: experts
    architecture: glm5-next
    sizes:
      {vocab: 154880, context: 1048576, key: 512, value: 512, kv_rank: 512, rope: 0, key_mla: 256, value_mla: 256,
       nope: 256, kda: 128, conv: 4, streams: 4, index_heads: 32, index: 128, top_k: 2048, pool: 4}
    every: [norms]
    marks: {D: {kind: 0, kv_heads: 0}, A: {kind: 1, kv_heads: 1}}  # delta net, attention
    lead: [mixed-streams, kimi-delta, dense]
    cycle:
      - [mixed-streams, kimi-delta, experts, router-bias, shared-expert]
      - [mixed-streams, latent-attention, indexer-queries, indexer-keys, experts, router-bias, shared-expert]
    nextn: [latent-attention, indexer-queries, indexer-keys, experts, router-bias, shared-expert, nextn]
  deepseek4:
    mix: trained-experts
    architecture: deepseek4
    sizes:
      {vocab: 129280, context: 1048576, kv_heads: 1, key: 512, value: 512, rope: 64, window: 128, streams: 4,
       index_heads: 64, index: 128}
    ends: [embeddings, stream-ends]
    every: [norms, mixed-streams, shared-key-attention, experts, router-bias, shared-expert]
    marks:  # a window alone, compressed sparse attention, heavily compressed attention
      W: {kind: 0, ratio: 0, overlap: 0}
      C: {kind: 1, ratio: 4, overlap: 2}
      H: {kind: 2, ratio: 128, overlap: 1}
    cycle: [[], [compressor, indexer-queries, indexer-compressor], [compressor]]
  inkling2-loop:
    mix: inkling
    architecture: inkling2_loop
    sizes:
      {vocab: 201024, context: 1048576, key: 128, value: 128, head: 128, window: 1024, rank: 64,
       sliding: [true, true, true, true, true, false]}
    every: [norms, attention, values, output-gate, inkling]
    marks: {O: {kind: 0}, L: {kind: 1}}  # run once, in the loop
    cycle: [[], [loop-controllers]]
  qwen-vision: &qwen-vision
    architecture: clip
    metadata: {clip.has_vision_encoder: true, clip.projector_type: qwen3vl_merger}
    sizes: {vision_blocks: 27, vision_embd: 1152, vision_ff: 4304, vision_heads: 16, image: 768, patch: 16, merge: 2}
    prefix: v.blk
    ends: [vision-ends]
    every: [vision]
  qwen-vision-small:
    <<: *qwen-vision
    sizes: {vision_blocks: 24, vision_embd: 1024, vision_ff: 4096, vision_heads: 16, image: 768, patch: 16, merge: 2}
  qwen-vision-tiny:
    <<: *qwen-vision
    sizes: {vision_blocks: 12, vision_embd: 768, vision_ff: 3072, vision_heads: 12, image: 768, patch: 16, merge: 2}
