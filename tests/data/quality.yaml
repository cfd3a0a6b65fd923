# Mean KL divergences as their authors reported them, for tests/fit/quality_accuracy.py.
#
# params, active   billions of parameters; those of GLM-5.2, Kimi and some others are approximate
# kind             pure: every matrix at one type. mixes: a published quant. cache: K/V, against the same weights
# kld              a list holds several files of one quant

- model: GLM-4.5-Air
  params: 110.5
  active: 12
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/GLM-4.5-Air/group0/kld_results_partial.csv"
  kld: {Q8_0: 0.00489, Q6_K: 0.00607, Q5_1: 0.0118, Q5_0: 0.0153, Q5_K: 0.0119, Q4_1: 0.0277, Q4_0: 0.0392,
    Q4_K: 0.0238, IQ4_NL: 0.0304, IQ4_XS: 0.0259, Q3_K: 0.0781, IQ3_S: 0.0741, IQ3_XXS: 0.116, Q2_K: 0.227,
    IQ1_M: 0.701}
- model: GLM-4.7-Flash
  params: 29.9
  active: 3.6
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/GLM-4.7-Flash/group0/kld_results.csv"
  kld: {Q8_0: 0.0547, Q6_K: 0.0775, Q5_1: 0.155, Q5_0: 0.256, Q5_K: 0.181, Q4_1: 0.208, Q4_0: 0.225, Q4_K: 0.397,
    IQ4_NL: 0.223, IQ4_XS: 0.305, Q3_K: 1.35, IQ3_S: 0.744, IQ3_XXS: 0.944, Q2_K: 1.96, IQ2_XS: 1.77, IQ2_XXS: 3.74,
    IQ1_M: 11., IQ1_S: 11.7}
- model: GLM-5.2
  params: 750
  active: 40
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/GLM-5.2/group0/kld_results_partial.csv"
  kld: {Q6_K: 0.0178, Q5_1: 0.0276, Q5_0: 0.0316, Q5_K: 0.0291, Q4_1: 0.0606, Q4_0: 0.0732, Q4_K: 0.0582,
    IQ4_NL: 0.0626, IQ4_XS: 0.0638, Q3_K: 0.163, IQ3_S: 0.16, IQ3_XXS: 0.248, Q2_K: 0.585, IQ2_XS: 0.724,
    IQ2_XXS: 1.18, IQ1_M: 6.45, IQ1_S: 2.83}
- model: Kimi-K2.5
  params: 1030
  active: 32
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Kimi-K2.5/group0/kld_results_partial.csv"
  kld: {IQ4_NL: 0.0209, IQ4_XS: 0.0166, Q3_K: 0.0709, IQ3_S: 0.54, IQ3_XXS: 0.135, Q2_K: 0.295, IQ2_XS: 0.443,
    IQ2_XXS: 0.821, IQ1_M: 0.4, IQ1_S: 0.492}
- model: Qwen3-4B-Instruct-2507
  params: 4.0
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3-4B-Instruct-2507/group0/kld_results.csv"
  kld: {Q8_0: 0.00144, Q6_K: 0.00388, Q5_1: 0.0138, Q5_0: 0.0182, Q5_K: 0.0136, Q4_1: 0.0486, Q4_0: 0.0678,
    Q4_K: 0.0472, IQ4_NL: 0.052, IQ4_XS: 0.0536, Q3_K: 0.218, IQ3_S: 0.22, IQ3_XXS: 0.34, Q2_K: 0.914, IQ2_XS: 0.611,
    IQ2_XXS: 1.04, IQ1_M: 4.71, IQ1_S: 4.94}
- model: Qwen3-4B-Thinking-2507
  params: 4.0
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3-4B-Thinking-2507/group0/kld_results.csv"
  kld: {Q8_0: 0.00145, Q6_K: 0.00404, Q5_1: 0.0145, Q5_0: 0.0188, Q5_K: 0.0156, Q4_1: 0.0502, Q4_0: 0.0707,
    Q4_K: 0.0467, IQ4_NL: 0.0521, IQ4_XS: 0.0526, Q3_K: 0.226, IQ3_S: 0.21, IQ3_XXS: 0.349, Q2_K: 0.895,
    IQ2_XS: 0.634, IQ2_XXS: 1.2, IQ1_M: 4.68, IQ1_S: 4.56}
- model: Qwen3-VL-235B-A22B-Instruct
  params: 235.1
  active: 22.0
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3-VL-235B-A22B-Instruct/group0/kld_results_partial.csv"
  kld: {Q6_K: 0.00336, Q5_1: 0.00684, Q5_0: 0.00827, Q4_1: 0.0194, Q4_0: 0.025, Q4_K: 0.0189, IQ4_XS: 0.0193,
    Q3_K: 0.0697, IQ3_S: 0.0753, IQ3_XXS: 0.124, Q2_K: 0.262}
- model: Qwen3-VL-235B-A22B-Thinking
  params: 235.1
  active: 22.0
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3-VL-235B-A22B-Thinking/group0/kld_results_partial.csv"
  kld: {Q6_K: 0.00343, Q5_1: 0.00717, Q5_0: 0.00838, Q4_1: 0.0199, Q4_0: 0.0262, Q4_K: 0.019, IQ4_XS: 0.0196,
    Q3_K: 0.0705, IQ3_S: 0.0773, IQ3_XXS: 0.126, Q2_K: 0.281}
- model: Qwen3.5-0.8B
  params: 0.8
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.5-0.8B/group0/kld_results.csv"
  kld: {Q8_0: 0.00152, Q6_K: 0.00517, Q5_1: 0.0189, Q5_0: 0.0261, Q5_K: 0.0201, Q4_1: 0.0666, Q4_0: 0.111,
    Q4_K: 0.0656, IQ4_NL: 0.0731, IQ4_XS: 0.0745, Q3_K: 0.319, IQ3_S: 0.257, IQ3_XXS: 0.501, Q2_K: 1.3, IQ2_XS: 1.69,
    IQ2_XXS: 2.91, IQ1_M: 5.73, IQ1_S: 5.24}
- model: Qwen3.5-122B-A10B
  params: 122.1
  active: 10.0
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.5-122B-A10B/group0/kld_results_partial.csv"
  kld: {Q8_0: 0.00241, Q6_K: 0.00362, Q5_1: 0.00741, Q5_0: 0.00893, Q5_K: 0.00617, Q4_1: 0.0182, Q4_0: 0.0263,
    Q4_K: 0.0125, IQ4_NL: 0.0146, IQ4_XS: 0.0206, Q3_K: 0.0689, IQ3_S: 0.0577, IQ3_XXS: 0.0943, Q2_K: 0.124,
    IQ2_XS: 0.283, IQ2_XXS: 0.433, IQ1_M: 1., IQ1_S: 1.1}
- model: Qwen3.5-27B
  params: 26.9
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.5-27B/group0/kld_results_partial.csv"
  kld: {Q8_0: 0.00068, Q6_K: 0.00146, Q5_1: 0.00484, Q5_0: 0.00551, Q5_K: 0.00524, Q4_1: 0.0138, Q4_0: 0.0207,
    Q4_K: 0.0142, IQ4_NL: 0.0151, IQ4_XS: 0.0154, Q3_K: 0.0581, IQ3_S: 0.0493, IQ3_XXS: 0.0866, Q2_K: 0.187,
    IQ2_XS: 0.237, IQ2_XXS: 0.383, IQ1_M: 0.697, IQ1_S: 1.01}
- model: Qwen3.5-2B
  params: 1.9
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.5-2B/group0/kld_results.csv"
  kld: {Q8_0: 0.00128, Q6_K: 0.00384, Q5_1: 0.0128, Q5_0: 0.0179, Q5_K: 0.0141, Q4_1: 0.043, Q4_0: 0.0692,
    Q4_K: 0.0433, IQ4_NL: 0.0478, IQ4_XS: 0.0494, Q3_K: 0.208, IQ3_S: 0.172, IQ3_XXS: 0.308, Q2_K: 0.783,
    IQ2_XS: 1.08, IQ2_XXS: 1.96, IQ1_M: 3.84, IQ1_S: 3.84}
- model: Qwen3.5-35B-A3B
  params: 34.7
  active: 3.0
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.5-35B-A3B/group0/kld_results_partial.csv"
  kld: {Q8_0: 0.00372, Q6_K: 0.00533, Q5_1: 0.0105, Q5_0: 0.0128, Q5_K: 0.0113, Q4_1: 0.0242, Q4_0: 0.0373,
    Q4_K: 0.0249, IQ4_NL: 0.0269, IQ4_XS: 0.0279, Q3_K: 0.0896, IQ3_S: 0.0764, IQ3_XXS: 0.121, Q2_K: 0.268,
    IQ2_XS: 0.332, IQ2_XXS: 0.532, IQ1_M: 0.916, IQ1_S: 1.34}
- model: Qwen3.5-397B-A17B
  params: 396.3
  active: 17.0
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.5-397B-A17B/group0/kld_results_partial.csv"
  kld: {Q6_K: 0.0028, Q5_1: 0.00614, Q5_0: 0.00765, Q5_K: 0.00517, Q4_1: 0.015, Q4_0: 0.0225, Q4_K: 0.0104,
    IQ4_NL: 0.0129, IQ4_XS: 0.0171, Q3_K: 0.0571, IQ3_S: 0.0637, IQ3_XXS: 0.0979, Q2_K: 0.0918, IQ2_XS: 0.304,
    IQ2_XXS: 0.2}
- model: Qwen3.5-4B
  params: 4.2
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.5-4B/group0/kld_results.csv"
  kld: {Q8_0: 0.00128, Q6_K: 0.00313, Q5_1: 0.0113, Q5_0: 0.0133, Q5_K: 0.012, Q4_1: 0.0343, Q4_0: 0.0489,
    Q4_K: 0.0339, IQ4_NL: 0.0363, IQ4_XS: 0.037, Q3_K: 0.143, IQ3_S: 0.12, IQ3_XXS: 0.212, Q2_K: 0.537, IQ2_XS: 0.681,
    IQ2_XXS: 1.12, IQ1_M: 2.57, IQ1_S: 2.6}
- model: Qwen3.6-27B
  params: 26.9
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.6-27B/group0/kld_results_partial.csv"
  kld: {Q8_0: 0.00113, Q6_K: 0.00217, Q5_1: 0.00716, Q5_0: 0.00805, Q5_K: 0.00763, Q4_1: 0.0192, Q4_0: 0.0271,
    Q4_K: 0.0193, IQ4_NL: 0.0204, IQ4_XS: 0.0209, Q3_K: 0.0708, IQ3_S: 0.062, IQ3_XXS: 0.103, Q2_K: 0.215,
    IQ2_XS: 0.269, IQ2_XXS: 0.448, IQ1_M: 0.768, IQ1_S: 1.22}
- model: Qwen3.6-35B-A3B
  params: 34.7
  active: 3.0
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.6-35B-A3B/group0/kld_results_partial.csv"
  kld: {Q8_0: 0.00456, Q6_K: 0.00629, Q5_1: 0.0117, Q5_0: 0.0135, Q5_K: 0.0119, Q4_1: 0.0239, Q4_0: 0.0349,
    Q4_K: 0.0218, IQ4_NL: 0.0246, IQ4_XS: 0.0256, Q3_K: 0.0615, IQ3_S: 0.0677, IQ3_XXS: 0.137, Q2_K: 0.165,
    IQ2_XS: 0.368, IQ2_XXS: 0.593, IQ1_M: 1.07, IQ1_S: 1.68}
- model: Qwen3.8-27B
  params: 26.9
  kind: pure
  source: "https://github.com/Thireus/GGUF-Tool-Suite/blob/384c1f85b77b/models/Qwen3.8-27B/group0/kld_results_partial.csv"
  kld: {Q8_0: 0.000549, Q6_K: 0.000926, Q5_1: 0.00245, Q5_0: 0.00291, Q5_K: 0.0026, Q4_1: 0.0069, Q4_0: 0.0103,
    Q4_K: 0.00713, IQ4_NL: 0.00777, IQ4_XS: 0.00805, Q3_K: 0.028, IQ3_S: 0.0248, IQ3_XXS: 0.0411, Q2_K: 0.0884,
    IQ2_XS: 0.11, IQ2_XXS: 0.162, IQ1_M: 0.27, IQ1_S: 0.359}
- model: Llama-3-8B
  params: 8.0
  kind: mixes
  source: "https://github.com/ggml-org/llama.cpp/blob/b11434/tools/perplexity/README.md"
  kld: {Q8_0: 0.00136, Q6_K: 0.00545, Q5_K_M: 0.0108, Q5_K_S: 0.0166, Q5_1: 0.018, Q5_0: 0.0222,
    Q4_K_M: [0.0282, 0.0313], Q4_K_S: [0.032, 0.0431], IQ4_NL: 0.0357, IQ4_XS: 0.0363, Q4_1: 0.0717, Q4_0: 0.0719,
    Q3_K_L: [0.0731, 0.0872], Q3_K_M: [0.0844, 0.102], IQ3_M: 0.103, IQ3_S: 0.111, IQ3_XS: 0.139, IQ3_XXS: 0.184,
    Q3_K_S: [0.2, 0.228], IQ2_M: 0.326, Q2_K: [0.332, 0.445], Q2_K_S: 0.403, IQ2_S: 0.439, IQ2_XS: 0.546,
    IQ2_XXS: 0.812, IQ1_M: 1.39, IQ1_S: 2.25}
- model: Llama-2-7B
  params: 7.0
  kind: mixes
  source: "https://github.com/ggml-org/llama.cpp/blob/b11434/tools/perplexity/README.md"
  kld: {Q2_K: 0.109, Q4_K_M: 0.0127, Q6_K: 0.0021, Q8_0: 0.000369}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/final/bartowski_iq2_m.json"
  kld: {IQ2_M: 0.111}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/final/bartowski_q3_k_m.json"
  kld: {Q3_K_M: 0.042}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/final/q8_0.json"
  kld: {Q8_0: 0.00458}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/final/unsloth_q4_k_l.json"
  kld: {UD-Q4_K_L: 0.0151}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/final/unsloth_q5_k_s.json"
  kld: {Q5_K_S: 0.00692}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/final/unsloth_q8_k_xl.json"
  kld: {UD-Q8_K_XL: 0.00246}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/final/unsloth_ud_q4_k_xl.json"
  kld: {UD-Q4_K_XL: 0.00974}
- model: Qwen3.5-122B-A10B
  params: 122.0
  active: 10.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/qwen35_122b/baseline_qwen3_5_122b_a10b_q5_k_s_00001_of_00003.json"
  kld: {Q5_K_S: 0.00653}
- model: Qwen3.5-122B-A10B
  params: 122.0
  active: 10.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/qwen35_122b/baseline_qwen3_5_122b_a10b_q8_0_00001_of_00004.json"
  kld: {Q8_0: 0.00371}
- model: Qwen3.5-122B-A10B
  params: 122.0
  active: 10.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/qwen35_122b/baseline_qwen3_5_122b_a10b_ud_q4_k_xl_00001_of_00003.json"
  kld: {UD-Q4_K_XL: 0.0103}
- model: Qwen3.6-35B-A3B
  params: 35.0
  active: 3.0
  kind: mixes
  source: "https://github.com/mudler/apex-quant/blob/8652828cc04f/benchmark_results/qwen36_35b/baseline_results.txt"
  kld: {Q8_0: 0.00588, UD-Q3_K_M: 0.0435, UD-Q4_K_M: 0.0138, UD-Q4_K_XL: 0.0134, UD-Q5_K_S: 0.00947,
    UD-Q5_K_XL: 0.0083}
- model: Qwen3-4B-Instruct-2507
  params: 4.0
  kind: mixes
  source: "https://github.com/magiccodingman/MagicQuant-Wiki/blob/926331367a62/README.md"
  kld: {Q8_0: 0.00134, UD-Q6_K_XL: 0.00211, Q6_K: 0.00464, UD-Q5_K_XL: 0.00984, Q4_K_S: 0.0298, IQ4_XS: 0.0313,
    UD-Q3_K_XL: 0.0723}
- model: Qwen3.5-27B
  params: 27.0
  kind: mixes
  source: "https://www.reddit.com/r/LocalLLaMA/comments/1rk5qmr/"
  kld: {UD-Q4_K_XL: 0.00509, Q4_K_M: [0.00563, 0.00619, 0.00647], IQ4_NL: [0.00637, 0.00723, 0.00746],
    Q4_K_S: [0.00672, 0.00745], IQ4_XS: [0.00706, 0.00757, 0.00768]}
- model: Qwen3.8-27B
  params: 27.0
  kind: mixes
  source: "https://github.com/penggu/ai-workstation-kb/blob/5eb28790df28/data/benchmarks/eval-kl-2026-11-02.jsonl"
  kld: {UD-IQ3_XXS: 0.0769, UD-IQ3_S: 0.0562, UD-Q3_K_XL: 0.0395, UD-IQ4_XS: 0.0265, UD-Q4_K_M: 0.0174,
    UD-Q5_K_M: 0.00901}
- model: gemma-4-31B-it
  params: 31.0
  kind: mixes
  source: "https://localbench.substack.com/p/gemma-4-31b-gguf-kl-divergence"
  kld: {UD-Q3_K_XL: 0.87, Q3_K_L: 0.97, Q8_0: 0.16, Q4_K_M: [0.76, 0.61]}
- model: Qwen3.6-27B
  params: 27.0
  kind: cache
  source: "https://anbeeld.com/articles/kv-cache-quantization-benchmarks-for-long-context"
  kld: {q8_0/q8_0: 0.000482, q8_0/q5_1: 0.000651, q5_1/q5_1: 0.000827, q4_0/q4_0: 0.00226}
- model: Llama-3-8B
  params: 8.0
  kind: cache
  source: "https://github.com/ggml-org/llama.cpp/pull/7412"
  kld: {f16/q8_0: 0.000743, q8_0/f16: 0.000944, q8_0/q8_0: 0.00098, f16/q5_1: 0.00176}
- model: Qwen3.6-35B-A3B
  params: 35.0
  active: 3.0
  kind: cache
  source: "https://openclawradar.com/article/qwen-kv-cache-quantization-deep-dive"
  kld: {q8_0/q8_0: 0.0016, turbo4/turbo4: 0.0131, turbo3/turbo3: 0.0199}
- model: gemma-4-31B-it
  params: 31.0
  kind: cache
  source: "https://localbench.substack.com/p/kv-cache-quantization-benchmark"
  kld: {q8_0/q8_0: 0.108}
- model: gemma-4-26B-A4B
  params: 26.0
  active: 4.0
  kind: cache
  source: "https://localbench.substack.com/p/kv-cache-quantization-benchmark"
  kld: {q8_0/q8_0: 0.377, q4_0/q4_0: 1.09}
- model: Qwen3.8-27B
  params: 27.0
  kind: cache
  source: "a public file, repository unknown"
  kld: {q8_0/q8_0: 0.003, q8_0/q5_1: 0.0036, q8_0/q5_0: 0.0045, q8_0/q4_0: 0.0057}
- model: Qwen3.5-2B
  params: 2.0
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/refract/MATRIX-RESULTS.md"
  kld: {q8_0/turbo4: 0.0167}
- model: gemma-4-E2B
  params: 5
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/refract/MATRIX-RESULTS.md"
  kld: {q8_0/turbo4: 0.0672}
- model: phi-4
  params: 14.7
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/refract/MATRIX-RESULTS.md"
  kld: {q8_0/turbo4: 0.0046}
- model: Qwen2.5-7B
  params: 7.0
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/refract/MATRIX-RESULTS.md"
  kld: {q8_0/turbo4: 0.0126}
- model: Mistral-24B
  params: 24.0
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/refract/MATRIX-RESULTS.md"
  kld: {q8_0/turbo4: 0.0029}
- model: gemma-4-26B-A4B
  params: 26.0
  active: 4.0
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/refract/MATRIX-RESULTS.md"
  kld: {q8_0/turbo4: 1.74}
- model: gemma-4-31B-it
  params: 31.0
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/refract/MATRIX-RESULTS.md"
  kld: {q8_0/turbo4: 0.709}
- model: Llama-4-Scout-17B-16E
  params: 109
  active: 17
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/refract/MATRIX-RESULTS.md"
  kld: {q8_0/turbo4: 0.0272}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/docs/kl-divergence-results.md"
  kld: {q8_0/q8_0: 0.00155, q4_0/q4_0: 0.00809, turbo3/turbo3: 0.0161}
- model: Qwen3.5-27B
  params: 27.0
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/docs/kl-divergence-results.md"
  kld: {q8_0/q8_0: 0.000018, q4_0/q4_0: 0.00274, turbo3/turbo3: 0.0099}
- model: Qwen3.5-35B-A3B
  params: 35.0
  active: 3.0
  kind: cache
  source: "https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1f/docs/benchmarks.md"
  kld: {turbo4/turbo4: 0.00963}
