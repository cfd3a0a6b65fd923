# Task scores of one model in several quants, and at several efforts, as others reported them. tests/fit/ability_fit.py
# fits the toll of quantisation to the first, and prints the losses in resources/thinking.yaml from the second.
# yrougy/llm-quant-bench and timfduffy/teci are CC BY 4.0; the others are single published figures.

# Gigabytes of the files that the catalogue does not list.
files:
  Qwen3.8-27B:
    {UD-IQ1_M: 6.73, UD-IQ2_XXS: 7.27, Q4_0: 16.06, Q4_1: 17.54}
  Qwen3.5-9B:
    {UD-IQ2_XXS: 3.19, UD-IQ2_M: 3.65, UD-Q2_K_XL: 4.12, Q3_K_S: 4.32, Q3_K_M: 4.67, UD-Q3_K_XL: 5.05, UD-Q4_K_XL: 5.97}
  Qwen3.5-4B:
    {UD-IQ2_XXS: 1.52, UD-IQ2_M: 1.76, UD-Q2_K_XL: 1.94, UD-IQ3_XXS: 1.95, Q3_K_S: 2.11, Q3_K_M: 2.29, IQ4_XS: 2.48,
     UD-Q4_K_XL: 2.91, Q5_K_M: 3.14}

quants:
  - source: https://huggingface.co/ISTA-DASLab/Qwen3.8-27B-GSQ-RCO-GGUF
    model: Qwen3.8-27B
    benchmark: GPQA Diamond
    coding: false
    baseline: 89.9
    scores:
      {UD-IQ2_S: 76.26, UD-Q2_K_XL: 86.87}
  - source: https://huggingface.co/ISTA-DASLab/Qwen3.8-27B-GSQ-RCO-GGUF
    model: Qwen3.8-27B
    benchmark: LiveCodeBench v6
    coding: true
    baseline: 85.71
    scores:
      {UD-IQ2_S: 72.0, UD-Q2_K_XL: 82.28}
  - source: https://quesma.com/blog/qwen38-27b-quantizations-benchmarked/
    model: Qwen3.8-27B
    benchmark: Terminal-Bench 2.1
    coding: true
    baseline: 70.8
    scores:
      {Q4_K_M: 70.8, UD-Q2_K_XL: 64.0}
  - source: https://quesma.com/blog/qwen38-27b-quantizations-benchmarked/
    model: Qwen3.8-27B
    benchmark: GPQA Diamond
    coding: false
    baseline: 89.9
    scores:
      {Q4_K_M: 90.4, UD-Q2_K_XL: 85.4}
  - source: https://quesma.com/blog/qwen38-27b-quantizations-benchmarked/
    model: Qwen3.8-27B
    benchmark: IFBench
    coding: false
    baseline: 81.7
    scores:
      {UD-Q2_K_XL: 80.0}
  - source: https://github.com/yrougy/llm-quant-bench
    model: Qwen3.8-27B
    benchmark: BigCodeBench
    coding: true
    baseline: 64.6
    scores:
      {Q4_1: 64.6, Q4_0: 63.6, UD-Q3_K_XL: 63.0, UD-IQ3_S: 62.9, UD-Q2_K_XL: 61.3, UD-IQ2_S: 39.7, UD-IQ2_XXS: 50.9,
       UD-IQ1_M: 41.8}
  - source: https://github.com/yrougy/llm-quant-bench
    model: Qwen3.8-27B
    benchmark: MuSR
    coding: false
    baseline: 74.0
    scores:
      {Q4_1: 74.0, Q4_0: 72.0, UD-Q3_K_XL: 74.0, UD-IQ3_S: 67.6, UD-Q2_K_XL: 61.2, UD-IQ2_S: 48.8, UD-IQ2_XXS: 64.4,
       UD-IQ1_M: 36.4}
  - source: https://github.com/yrougy/llm-quant-bench
    model: Qwen3.6-27B
    benchmark: IFEval
    coding: false
    baseline: 85.2
    scores:
      {UD-IQ2_XXS: 82.6, UD-IQ2_M: 84.7, UD-Q2_K_XL: 85.0, UD-IQ3_XXS: 84.3, Q3_K_S: 84.3, Q3_K_M: 85.6,
       UD-Q3_K_XL: 85.0, IQ4_XS: 86.1, Q4_K_M: 85.0, UD-Q4_K_XL: 86.0, Q5_K_M: 84.3, Q6_K: 85.2}
  - source: https://github.com/yrougy/llm-quant-bench
    model: Qwen3.6-27B
    benchmark: HumanEval+
    coding: true
    baseline: 78.7
    scores:
      {UD-IQ2_XXS: 53.0, UD-IQ2_M: 67.1, UD-Q2_K_XL: 68.3, UD-IQ3_XXS: 72.0, Q3_K_S: 72.6, Q3_K_M: 73.2,
       UD-Q3_K_XL: 72.0, IQ4_XS: 75.6, Q4_K_M: 76.8, UD-Q4_K_XL: 75.6, Q5_K_M: 77.4, Q6_K: 78.7}
  - source: https://github.com/yrougy/llm-quant-bench
    model: Qwen3.5-9B
    benchmark: GSM8K
    coding: false
    baseline: 84.9
    scores:
      {UD-IQ2_XXS: 62.3, UD-IQ2_M: 82.8, UD-Q2_K_XL: 82.6, UD-IQ3_XXS: 86.7, Q3_K_S: 81.6, Q3_K_M: 87.7,
       UD-Q3_K_XL: 86.7, IQ4_XS: 84.9, Q4_K_M: 87.1, UD-Q4_K_XL: 84.5, Q5_K_M: 85.1, Q6_K: 85.0, Q8_0: 84.9}
  - source: https://github.com/yrougy/llm-quant-bench
    model: Qwen3.5-9B
    benchmark: IFEval
    coding: false
    baseline: 82.4
    scores:
      {UD-IQ2_XXS: 64.5, UD-IQ2_M: 75.6, UD-Q2_K_XL: 77.8, UD-IQ3_XXS: 80.4, Q3_K_S: 83.0, Q3_K_M: 83.0,
       UD-Q3_K_XL: 81.0, IQ4_XS: 83.0, Q4_K_M: 82.8, UD-Q4_K_XL: 81.9, Q5_K_M: 83.2, Q6_K: 83.5, Q8_0: 82.4}
  - source: https://github.com/yrougy/llm-quant-bench
    model: Qwen3.5-9B
    benchmark: HumanEval+
    coding: true
    baseline: 65.2
    scores:
      {UD-IQ2_XXS: 22.6, UD-IQ2_M: 46.3, UD-Q2_K_XL: 39.6, UD-IQ3_XXS: 54.3, Q3_K_S: 57.3, Q3_K_M: 63.4,
       UD-Q3_K_XL: 59.1, IQ4_XS: 57.3, Q4_K_M: 57.3, UD-Q4_K_XL: 61.6, Q5_K_M: 59.8, Q6_K: 62.8, Q8_0: 65.2}
  - source: https://github.com/yrougy/llm-quant-bench
    model: Qwen3.5-4B
    benchmark: HumanEval+
    coding: true
    baseline: 53.0
    scores:
      {UD-IQ2_XXS: 15.9, UD-IQ2_M: 32.3, UD-Q2_K_XL: 32.9, UD-IQ3_XXS: 44.5, Q3_K_S: 44.5, Q3_K_M: 50.0,
       UD-Q3_K_XL: 52.4, IQ4_XS: 53.0, Q4_K_M: 54.9, UD-Q4_K_XL: 55.5, Q5_K_M: 53.7, Q6_K: 52.4, Q8_0: 53.0}

# Each row has a benchmark, the score at the highest effort, and the scores at others.
efforts:
  gpt-oss:  # https://huggingface.co/openai/gpt-oss-120b: the 120b, and then the 20b
    - [GPQA Diamond, 80.1, {low: 67.1, medium: 73.1}]
    - [HLE, 14.9, {low: 5.2, medium: 8.6}]
    - [SWE-bench Verified, 62.4, {low: 47.9, medium: 52.6}]
    - [Aider Polyglot, 44.4, {low: 24.0, medium: 34.2}]
    - [GPQA Diamond, 71.5, {low: 56.8, medium: 66.0}]
    - [HLE, 10.9, {low: 4.2, medium: 7.0}]
    - [SWE-bench Verified, 60.7, {low: 37.4, medium: 53.2}]
    - [Aider Polyglot, 34.2, {low: 16.6, medium: 26.6}]
  qwen3.8:  # three owners' reports on Qwen3.8-27B on GitHub, whose addresses are not known
    - [300 mixed tasks, 80.3, {"off": 61.3, low: 72.0, medium: 73.0}]
    - [BenchLocal, 90.8, {"off": 73.7, low: 91.0, medium: 90.8}]
    - [DeepSWE v1.1, 45, {"off": 0, low: 25, medium: 25}]  # 20 tasks, by a fine-tune
  switch:  # Qwen3-14B and Qwen3.5-2B from https://github.com/timfduffy/teci; Qwen3.5-35B-A3B from edmcman
    - [GPQA Diamond, 64.0, {"off": 54.8}]
    - [LiveCodeBench v5, 63.5, {"off": 29.0}]
    - [IFEval, 85.4, {"off": 84.8}]
    - [BFCL v3, 70.4, {"off": 61.5}]
    - [MMLU-Pro, 66.5, {"off": 55.3}]
    - [IFEval, 78.6, {"off": 61.2}]
    - [SWE-bench Verified, 50.8, {"off": 53.8}]  # https://github.com/edmcman/edmcman.github.io
