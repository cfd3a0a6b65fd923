# The constants of the quality estimate. `python -m tests.fit.quality_accuracy --fit` fits all but `families` to
# reported KL divergences; docs/quality.md gives the method and its error.
#
# noise        the divergence of a dense model of 27 B parameters with every matrix at this type. Another type takes the
#              figure of its bits a weight
# size_power   divergence falls with this power of the parameters
# active_part  how far a MoE's size is that of its active parameters, from 0 to 1 on a logarithmic scale
# floor        what any rounding costs; `moe_floor` is larger, since rounding changes which experts are chosen
# attention, output   how much a weight of these counts, against one of a feed-forward block
# embedding    the share of the token embeddings, which are looked up and not multiplied
# cache        the share of the K and V caches together
#
# families     exceptions. `architecture`, and any of `blocks` and `least_b` parameters, say which models are meant.
#              Their divergence is `gain` times the usual one to this `power`. `fragile_cache` multiplies what a
#              quantised cache counts for in words and in a plan. With keys of fewer than `least_key_bits` the model
#              breaks. `native` is a type that the model was trained in

fitted:
  noise: {
    q8_0: 0.00012, q6_k: 0.00085, q5_1: 0.0042, q5_k: 0.0048, q5_0: 0.0058, q4_1: 0.015, q4_k: 0.013, q4_0: 0.022,
    iq4_nl: 0.014, iq4_xs: 0.017, q3_k: 0.066, iq3_s: 0.061, iq3_xxs: 0.096, q2_k: 0.22, iq2_xs: 0.28, iq2_xxs: 0.45,
    iq1_m: 0.9, iq1_s: 1.2,
  }
  size_power: 0.5
  active_part: 0.24
  floor: 0.00096
  moe_floor: 0.0044
  attention: 1.15
  output: 0.98
  embedding: 0.02
  cache: 0.36

families:
  - {name: Gemma 4, architecture: gemma4, least_b: 15, gain: 5.5, power: 0.5, fragile_cache: 25}
  - {name: Gemma 4, architecture: gemma4, fragile_cache: 10}
  # https://github.com/ggml-org/llama.cpp/issues/21385, https://github.com/TheTom/llama-cpp-turboquant/issues/54
  - {name: Qwen2, architecture: qwen2, least_key_bits: 8}
  - {name: GLM-4.7-Flash, architecture: deepseek2, blocks: 47, gain: 8, power: 0.9}
  - {name: gpt-oss, architecture: gpt-oss, native: mxfp4}
  - {name: DeepSeek V4, architecture: deepseek4, native: mxfp4}
