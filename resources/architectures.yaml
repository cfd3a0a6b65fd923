# What llama.cpp knows about each architecture and a GGUF header does not say. One that is not listed here is priced
# from its header alone, and marked approximate. The rows follow each `load_arch_hparams` in src/models,
# `llama_model::create_memory` in src/llama-model.cpp and the `llm_arch_supports_*` lists in src/llama-arch.cpp.
#
# swa_period      of every N blocks, one attends to the whole context and the rest to a sliding window. A header's own
#                 pattern wins; 0 means that all blocks slide. Without this key a header's window is ignored
# full_first      the block with full attention opens each period, instead of closing it
# window          the window when the header has none
# fixed_window    the window whatever the header says, unless it says 0
# swa_blocks      only models with this many blocks slide
# kv_blocks       only the first N blocks have a cache of their own
# recurrent       which blocks keep a recurrent state: all, headless (those with no KV heads), interval (all but every
#                 full_attention_interval-th), bare (no KV heads and no FFN) or beside (all, next to attention)
# interval        full_attention_interval when the header has none
# sparse          how attention chooses its tokens, by llama.cpp's name for it: dsa, kpool, qsa, msa or dsv4
# indexer_types   a block may have no indexer and reuse the last choice, as the header says
# lazy            a tensor that --lazy-mode may leave on disk
# cache           false for encoders and diffusion models, which keep none and attend in both directions
# loads_output    it keeps no cache, yet loads its embeddings again as an output matrix if the file has none
# flash_attn      false where llama.cpp turns it off
# tensor_split    false where -sm tensor is refused
# mtp_loaded      its MTP blocks were loaded even when unused, until that became optional
# parallel_ffn    the FFN reads the block's input, not attention's result, and runs before that result is projected
# late_outputs    the tokens that need logits are picked after the last FFN, not before it
# rollback        drafting keeps a copy of the recurrent state for each drafted token
# bias_bytes      attention builds a bias for every head, token of the micro-batch and cell of the cache, at so many
#                 bytes for each
# unmodelled      a part of its memory that the estimate leaves out

plain: [
  apertus, arcee, arctic, baichuan, bailingmoe, bailingmoe2, bloom, chameleon, chatglm, clip, codeshell, cogvlm, dbrx,
  deci, deepseek, deepseek2-ocr, dots1, ernie4_5, ernie4_5-moe, exaone, gemma, glm4, glm4moe, gpt2, gptj, gptneox,
  granite, granitemoe, grovemoe, hunyuan-dense, hunyuan-moe, hunyuan_vl, hy_v3, internlm2, jais, jais2, llama,
  llama-embed, maincoder, minicpm, mistral3, nanbeige, nemotron, olmo, openelm, orion, paddleocr, pangu-embedded, phi3,
  phimoe, plm, pockettts, qwen, qwen2, qwen2moe, qwen2vl, qwen3, qwen3moe, qwen3vl, qwen3vlmoe, refact, seed_oss,
  smollm3, stablelm, starcoder, starcoder2, t5encoder, talkie, xverse,
]

special:
  afmoe: {swa_period: 4}
  cohere2: {swa_period: 4, parallel_ffn: true}
  cohere2moe: {swa_period: 4, full_first: true, parallel_ffn: true}
  exaone-moe: {swa_period: 4, window: 128}
  exaone4: {swa_period: 4, window: 4096, swa_blocks: 64}
  gemma2: {swa_period: 2, window: 4096}
  gemma3: {swa_period: 6}
  gemma3n: {swa_period: 5, kv_blocks: 20, tensor_split: false}
  gemma4: {swa_period: 6, lazy: per_layer_token_embd.weight}
  gemma4-assistant: {swa_period: 6, kv_blocks: 0}
  gpt-oss: {swa_period: 2}
  granite_swa: {swa_period: 0}
  # From published notes on build 12611 and later; none of them has been recorded.
  inkling2_loop: {swa_period: 6, bias_bytes: 9, tensor_split: false, unmodelled: convolution state}
  laguna: {swa_period: 4, full_first: true}
  llama4: {swa_period: 4, fixed_window: 8192}
  maple: {swa_period: 0}
  mellum: {swa_period: 4}
  mimo2: {swa_period: 6}
  muse-glimmer: {swa_period: 4}
  olmo2: {swa_period: 4, tensor_split: false}
  plamo3: {swa_period: 8}
  smallthinker: {swa_period: 4, full_first: true, window: 0, fixed_window: 4096}
  spark2_5: {swa_period: 0}
  step35: {swa_period: 4, full_first: true}

  arwkv7: {recurrent: all}
  bailingmoe3: {recurrent: headless, rollback: true, tensor_split: false}
  falcon-h1: {recurrent: beside, tensor_split: false}
  granitehybrid: {recurrent: headless, tensor_split: false}
  jamba: {recurrent: headless, tensor_split: false}
  kimi-k3: {recurrent: headless, rollback: true, tensor_split: false}
  kimi-linear: {recurrent: headless, tensor_split: false}
  lfm2: {recurrent: headless, swa_period: 0, rollback: true}
  lfm2moe: {recurrent: headless, rollback: true}
  mamba: {recurrent: all, tensor_split: false}
  mamba2: {recurrent: all, tensor_split: false}
  minimax-01: {recurrent: interval, interval: 8, tensor_split: false}
  nemotron_h: {recurrent: bare, rollback: true, tensor_split: false}
  nemotron_h_moe: {recurrent: bare, rollback: true, tensor_split: false}
  plamo2: {recurrent: headless, tensor_split: false}
  qwen35: {recurrent: interval, late_outputs: true, mtp_loaded: true, rollback: true}
  qwen35moe: {recurrent: interval, late_outputs: true, mtp_loaded: true, rollback: true}
  qwen3next: {recurrent: interval}
  rwkv6: {recurrent: all}
  rwkv6qwen2: {recurrent: all}
  rwkv7: {recurrent: all}

  bert: {cache: false}
  clef: {cache: false, recurrent: interval, unmodelled: decision head}
  dream: {cache: false, loads_output: true}
  eurobert: {cache: false}
  gemma-embedding: {cache: false, loads_output: true}
  jina-bert-v2: {cache: false}
  jina-bert-v3: {cache: false}
  llada: {cache: false, loads_output: true}
  llada-moe: {cache: false}
  modern-bert: {cache: false}
  neo-bert: {cache: false}
  nomic-bert: {cache: false}
  nomic-bert-moe: {cache: false}
  rnd1: {cache: false, loads_output: true}
  wavtokenizer-dec: {cache: false, unmodelled: convolutional decoder}

  command-r: {parallel_ffn: true}
  falcon: {parallel_ffn: true}
  phi2: {parallel_ffn: true}
  plamo: {parallel_ffn: true}

  bitnet: {tensor_split: false}
  deepseek2: {tensor_split: false}
  grok: {flash_attn: false, tensor_split: false}
  minicpm3: {tensor_split: false}
  minimax-m2: {tensor_split: false}
  mistral4: {tensor_split: false}
  mpt: {tensor_split: false}
  olmoe: {tensor_split: false}
  qwen3tts: {tensor_split: false}

  deepseek32: {sparse: dsa, tensor_split: false}
  deepseek4: {sparse: dsv4, swa_period: 0, rollback: true}
  dots3note: {sparse: dsa, indexer_types: true, swa_period: 0, tensor_split: false}
  glm-dsa: {sparse: dsa, indexer_types: true, tensor_split: false}
  glm5-next: {sparse: kpool, indexer_types: true, recurrent: headless, rollback: true, tensor_split: false}
  hy_v4: {sparse: dsa, indexer_types: true, tensor_split: false}
  minimax-m3: {sparse: msa, tensor_split: false}
  qwen4exp: {sparse: qsa, recurrent: interval, rollback: true, lazy: per_layer_token_embd.weight}

  dflash: {swa_period: 0}
  eagle3: {unmodelled: exchange with the main model}
  graniteswitch: {unmodelled: adapter router}
  hrm_text: {unmodelled: reuse of blocks across cards}
  t5: {tensor_split: false, unmodelled: encoder}

# The earliest upstream build that is known to load an architecture, for those of the catalogue. Those up to 9222 are
# approximate. Later ones are reported by makers or owners, except that deepseek4's is a guess, and glm5-next's is the
# first build whose source was seen to have it.
least_builds: {
  llama: 3472, qwen3: 5092, qwen3moe: 5092, gpt-oss: 6096, minimax-m2: 6900, qwen3next: 7186, nemotron_h_moe: 7418,
  qwen35: 7990, qwen35moe: 7990, gemma4: 8637, deepseek4: 10353, muse-glimmer: 10353, qwen4exp: 10666,
  glm5-next: 11434, inkling2_loop: 12611,
}
