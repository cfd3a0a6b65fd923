# Speeds that people have published, all self-reported, with what is needed to predict them again.
#
# models    the dimensions of those that are not in the catalogue, on the nearest family that is
# machines  one entry for each machine; after a slash, the same machine with other cards or another backend.
#           ram is the rated GB/s, where the source names its RAM. SYCL counts as Vulkan. `old` marks builds of May 2024,
#           to which nothing is fitted. A point is the model, the quant, the flags, the depth and the decode speed;
#           then, where reported, the prefill speed and the length of its prompt.

models:
  Llama-2-7B: {family: llama, sizes: {vocab: 32000, context: 131072, blocks: 32, embd: 4096, ff: 11008, heads: 32, kv_heads: 32}}
  Llama-3-70B: {family: llama, sizes: {vocab: 128256, context: 131072, blocks: 80, embd: 8192, ff: 28672, heads: 64, kv_heads: 8}}
  Llama-3.2-1B: {family: llama, tied: true, sizes: {vocab: 128256, context: 131072, blocks: 16, embd: 2048, ff: 8192, heads: 32, kv_heads: 8, key: 64, value: 64, head: 64}}
  Mistral-7B: {family: llama, sizes: {vocab: 32000, context: 32768, blocks: 32, embd: 4096, ff: 14336, heads: 32, kv_heads: 8}}
  Mistral-24B: {family: llama, sizes: {vocab: 131072, context: 131072, blocks: 40, embd: 5120, ff: 32768, heads: 32, kv_heads: 8}}
  Ministral-3-8B: {family: llama, sizes: {vocab: 131072, context: 131072, blocks: 34, embd: 4096, ff: 14336, heads: 32, kv_heads: 8}}
  Ministral-3-14B: {family: llama, sizes: {vocab: 131072, context: 131072, blocks: 40, embd: 5120, ff: 16384, heads: 32, kv_heads: 8}}
  Devstral-2-123B: {family: llama, sizes: {vocab: 131072, context: 131072, blocks: 88, embd: 12288, ff: 28672, heads: 96, kv_heads: 8}}
  Phi-4: {family: llama, sizes: {vocab: 100352, context: 16384, blocks: 40, embd: 5120, ff: 17920, heads: 40, kv_heads: 10}}
  Qwen2.5-7B: {family: llama, sizes: {vocab: 152064, context: 131072, blocks: 28, embd: 3584, ff: 18944, heads: 28, kv_heads: 4}}
  Qwen2.5-1.5B: {family: llama, tied: true, sizes: {vocab: 151936, context: 32768, blocks: 28, embd: 1536, ff: 8960, heads: 12, kv_heads: 2}}
  Qwen3-4B: {family: qwen3, tied: true, sizes: {blocks: 36, embd: 2560, ff: 9728, heads: 32, kv_heads: 8}}
  Qwen3-8B: {family: qwen3, sizes: {blocks: 36, embd: 4096, ff: 12288, heads: 32, kv_heads: 8}}
  Qwen3.5-4B: {family: qwen35, tied: true, sizes: {blocks: 32, embd: 2560, ff: 9216, heads: 16, kv_heads: 4, v_heads: 32, inner: 4096}}
  Qwen3.5-0.8B: {family: qwen35, tied: true, sizes: {blocks: 24, embd: 1024, ff: 3584, heads: 8, kv_heads: 2, v_heads: 16, inner: 2048}}
  MiniMax-M2: {family: qwen3moe, sizes: {vocab: 200064, context: 196608, blocks: 62, embd: 3072, heads: 48, kv_heads: 8, experts: 256, used: 8, expert_ff: 1536}}
  Gemma-3-4B: {family: gemma4, tied: true, sizes: {blocks: 34, embd: 2560, ff: 10240, heads: 8, kv_heads: 4, head: 256, key: 256, value: 256}}
  Gemma-3-12B: {family: gemma4, tied: true, sizes: {blocks: 48, embd: 3840, ff: 15360, heads: 16, kv_heads: 8, head: 256, key: 256, value: 256}}
  Gemma-3-27B: {family: gemma4, tied: true, sizes: {blocks: 62, embd: 5376, ff: 21504, heads: 32, kv_heads: 16, head: 128, key: 128, value: 128, key_swa: 128, value_swa: 128}}

machines:
  9070xt:
    source: https://github.com/kr4ckhe4d/local-llm-benchmarks
    machine: {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, cores: 16}
    points:
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 40 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 31.8, 1198.0]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 36 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 33.4, 1268.4]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 32 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 35.7, 1368.0]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 28 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 35.8, 1472.6]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 24 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 39.0, 1616.2]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 20 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 41.9, 1787.3]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 16 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 43.9, 1974.8]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 40, 0, 31.8]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 40, 32768, 28.8]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 40, 131072, 22.2]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 36 -t 8, 0, 34.7, 750.3]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 36 -t 16, 0, 34.0, 756.7]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 36 -t 24, 0, 33.0, 774.3]
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 36 -t 32, 0, 23.6, 775.2]
      - [Qwen3-Coder-Next, UD-Q4_K_M, -ncmoe 38 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 25.0, 722.4]
      - [Qwen3-Coder-Next, UD-Q4_K_M, -ncmoe 40 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 25.8, 697.3]
      - [Qwen3-Coder-Next, UD-Q4_K_M, -ncmoe 42 -ctk q8_0 -ctv q8_0 -ub 1024, 0, 25.1, 680.6]
      - [Qwen3-Coder-Next, UD-Q4_K_M, -ncmoe 44 -ctk q4_0 -ctv q4_0 -ub 256, 0, 24.4, 246.6]
      - [Qwen3-Coder-Next, UD-Q4_K_M, -ncmoe 46 -ctk q4_0 -ctv q4_0 -ub 256, 0, 23.8, 235.7]
      - [Qwen3-Coder-Next, UD-Q4_K_M, -ncmoe 48 -ctk q4_0 -ctv q4_0 -ub 256, 0, 21.7, 225.8]
      - [Gemma-4-26B-A4B, Q4_K_M, -ncmoe 8, 0, 49.8, 1960.6]
      - [Gemma-4-26B-A4B, Q4_K_M, -ncmoe 12, 0, 42.6, 1603.6]
      - [Gemma-4-26B-A4B, Q4_K_M, -ncmoe 20, 0, 33.9, 1276.0]
      - [Gemma-4-26B-A4B, Q4_K_M, -ncmoe 8, 0, 51.4]
      - [Gemma-4-26B-A4B, Q4_K_M, -ncmoe 8, 8192, 49.0]
      - [Gemma-4-26B-A4B, Q4_K_M, -ncmoe 8, 16384, 47.5]
      - [Gemma-4-26B-A4B, Q4_K_M, -ncmoe 8, 32768, 47.0]
      - [Qwen3.8-27B, Q3_K_M, -ctk q8_0 -ctv q8_0, 0, 31.6]
      - [Qwen3.8-27B, Q3_K_M, -ctk q8_0 -ctv q8_0, 8192, 30.6]
      - [Qwen3.8-27B, Q3_K_M, -ctk q8_0 -ctv q8_0, 16384, 29.4]
      - [Qwen3.8-27B, Q3_K_M, -ctk q8_0 -ctv q8_0, 32768, 27.0]
      - [Qwen3.8-27B, Q3_K_M, -ctk q4_0 -ctv q4_0, 0, 31.5]
      - [Qwen3.8-27B, Q3_K_M, -ctk q4_0 -ctv q4_0, 8192, 27.8]
      - [Qwen3.8-27B, Q3_K_M, -ctk q4_0 -ctv q4_0, 16384, 25.1]
      - [Qwen3.8-27B, Q3_K_M, -ctk q4_0 -ctv q4_0, 32768, 20.8]
      - [gpt-oss-20b, MXFP4, '', 0, 148.5, 5529.9]
      - [gpt-oss-20b, MXFP4, '', 131072, 70.5, 1035.2]
  9070xt/vulkan:
    source: https://github.com/kr4ckhe4d/local-llm-benchmarks
    machine: {cards: [Radeon RX 9070 XT], backend: vulkan, ram: 51.2, cores: 16}
    points:
      - [gpt-oss-120b, MXFP4, -ncmoe 28, 0, 19.8]
      - [gpt-oss-120b, MXFP4, -ncmoe 29, 0, 19.4]
      - [gpt-oss-120b, MXFP4, -ncmoe 31, 0, 18.7]
  3060-msb-msb:
    source: https://github.com/msb-msb/insiderllm-bench-results
    machine: {cards: [RTX 3060 12GB], backend: cuda, ram: 34.1}
    points:
      - [Qwen3-14B, Q4_K_M, -ngl 41, 0, 35.99]
      - [Qwen3-14B, Q4_K_M, -ngl 40, 0, 28.5]
      - [Qwen3-14B, Q4_K_M, -ngl 20, 0, 5.7]
      - [Qwen3-14B, Q4_K_M, -ngl 0, 0, 3.03]
  1650-msb-msb:
    source: https://github.com/msb-msb/insiderllm-bench-results
    machine: {cards: [GTX 1650], backend: cuda, ram: 34.1}
    points:
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, -ncmoe 40, 0, 20.22]
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, -ncmoe 40, 4096, 19.76]
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, -ncmoe 39, 0, 20.43]
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, -ncmoe 39, 4096, 19.95]
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, -ncmoe 38, 0, 20.63]
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, -ncmoe 38, 4096, 20.15]
  3090-msb-msb:
    source: https://github.com/msb-msb/insiderllm-bench-results
    machine: {cards: [RTX 3090], backend: cuda, ram: 48}
    points:
      - [Qwen3.8-27B, UD-Q4_K_XL, '', 510, 42.03]
      - [Qwen3.8-27B, UD-Q4_K_XL, '', 4094, 41.4]
      - [Qwen3.8-27B, UD-Q4_K_XL, '', 0, null, 1265.5, 510]
      - [Qwen3.8-27B, UD-Q4_K_XL, '', 0, null, 1512.4, 4094]
  5080-gaztrabisme:
    source: https://github.com/gaztrabisme/llm-server
    machine: {cards: [RTX 5080], backend: cuda, ram: 76.8}
    points:
      - [Qwen3.5-35B-A3B, Q8_0, -ncmoe 40 -ctk q8_0 -ctv q8_0, 0, 35.7]
      - [Qwen3.5-35B-A3B, Q8_0, -ncmoe 36, 0, 37.8]
      - [Qwen3.5-35B-A3B, Q8_0, -ncmoe 32, 0, 34.4]
      - [Qwen3.5-35B-A3B, Q4_K_M, -ncmoe 40, 0, 51.0]
      - [Qwen3.5-35B-A3B, Q4_K_M, -ncmoe 24 -ctk q8_0 -ctv q8_0, 0, 69.6]
  4070laptop:
    source: https://github.com/ghost91-/llama-bench
    machine: {cards: [RTX 4070 Laptop], backend: cuda}
    points:
      - [gpt-oss-20b, MXFP4, -ncmoe 19, 0, 39.5, 1056.0, 4096]
      - [Gemma-4-26B-A4B, UD-IQ4_XS, -ncmoe 30, 0, 31.6, 659.6, 4096]
      - [Gemma-4-26B-A4B, UD-IQ4_NL, -ncmoe 30, 0, 31.5, 659.8, 4096]
      - [Gemma-4-26B-A4B, UD-Q4_K_S, -ncmoe 30, 0, 30.0, 539.4, 4096]
      - [Gemma-4-26B-A4B, UD-Q4_K_M, -ncmoe 30, 0, 30.2, 523.1, 4096]
      - [Gemma-4-26B-A4B, UD-Q4_K_XL, -ncmoe 30, 0, 30.4, 523.6, 4096]
      - [Gemma-4-26B-A4B, UD-Q5_K_S, -ncmoe 29, 0, 29.4, 493.7, 4096]
      - [Gemma-4-26B-A4B, UD-Q5_K_M, -ncmoe 30, 0, 28.6, 428.3, 4096]
      - [Gemma-4-26B-A4B, UD-Q5_K_XL, -ncmoe 30, 0, 28.6, 428.5, 4096]
      - [Gemma-4-26B-A4B, UD-Q6_K, -ncmoe 30, 0, 27.2, 388.2, 4096]
      - [Gemma-4-26B-A4B, UD-Q6_K_XL, -ncmoe 30, 0, 27.2, 386.6, 4096]
      - [Gemma-4-26B-A4B, Q8_0, -ncmoe 30, 0, 24.4, 262.7, 4096]
      - [Gemma-4-26B-A4B, UD-Q8_K_XL, -ncmoe 30, 0, 23.9, 262.3, 4096]
      - [GLM-4.7-Flash, Q4_K_M, -ncmoe 46, 0, 34.5, 396.7, 4096]
      - [GLM-4.7-Flash, UD-Q4_K_XL, -ncmoe 46, 0, 35.5, 416.2, 4096]
      - [GLM-4.7-Flash, Q5_K_M, -ncmoe 47, 0, 30.4, 340.9, 4096]
      - [GLM-4.7-Flash, UD-Q5_K_XL, -ncmoe 47, 0, 29.2, 336.9, 4096]
      - [GLM-4.7-Flash, Q8_0, -ncmoe 46, 0, 22.5, 201.1, 4096]
      - [GLM-4.7-Flash, UD-Q8_K_XL, -ncmoe 47, 0, 19.5, 178.2, 4096]
      - [Qwen3.6-35B-A3B, UD-IQ4_XS, -ncmoe 40, 0, 38.6, 529.0, 4096]
      - [Qwen3.6-35B-A3B, UD-IQ4_NL_XL, -ncmoe 40, 0, 37.5, 489.9, 4096]
      - [Qwen3.6-35B-A3B, UD-Q4_K_S, -ncmoe 40, 0, 36.5, 454.7, 4096]
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, -ncmoe 40, 0, 35.2, 430.0, 4096]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, -ncmoe 40, 0, 34.5, 425.2, 4096]
      - [Qwen3.6-35B-A3B, UD-Q5_K_S, -ncmoe 40, 0, 32.6, 372.2, 4096]
      - [Qwen3.6-35B-A3B, UD-Q5_K_M, -ncmoe 39, 0, 32.2, 364.4, 4096]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 40, 0, 32.1, 360.0, 4096]
      - [Qwen3.6-35B-A3B, UD-Q6_K, -ncmoe 40, 0, 30.2, 331.6, 4096]
      - [Qwen3.6-35B-A3B, UD-Q6_K_XL, -ncmoe 40, 0, 33.1, 294.3, 4096]
      - [Qwen3.6-35B-A3B, Q8_0, -ncmoe 40, 0, 30.4, 199.2, 4096]
      - [Qwen3.6-35B-A3B, UD-Q8_K_XL, -ncmoe 40, 0, 29.5, 189.5, 4096]
      - [Qwen3-Coder-Next, Q4_K_M, -ncmoe 48, 0, 33.9, 233.0, 4096]
      - [Qwen3-Coder-Next, UD-Q4_K_XL, -ncmoe 48, 0, 26.4, 232.2, 4096]
      - [gpt-oss-120b, MXFP4, -ncmoe 36, 0, 23.3, 202.5, 4096]
  log-a6000:
    source: https://github.com/MrSnowNB/nemoclaw-setup
    machine: {cards: [RTX A6000, RTX A6000], backend: cuda}
    points:
      - [Qwen3.5-35B-A3B, Q8_0, '', 1198, 100.68]
      - [Qwen3.5-35B-A3B, Q8_0, '', 0, null, 1944.76, 1198]
  log-server:
    source: https://github.com/ghghang2/v1.6
    machine: {cards: [RTX PRO 6000 Blackwell Server], backend: cuda}
    points:
      - [Qwen3.5-35B-A3B, UD-Q4_K_XL, '', 1972, 180.25]
      - [Qwen3.5-35B-A3B, UD-Q4_K_XL, '', 0, null, 5046.52, 1972]
  log-t4:
    source: https://github.com/ghghang2/v1.6
    machine: {cards: [Tesla T4], backend: cuda}
    points:
      - [Qwen3.5-27B, UD-IQ3_XXS, -ctk q8_0 -ctv q8_0, 1543, 8.3]
      - [Gemma-4-26B-A4B, UD-IQ4_NL, '', 1438, 32.94]
      - [gpt-oss-20b, F16, '', 146, 47.05]
      - [gpt-oss-20b, F16, '', 1024, 43.67]
      - [Qwen3.5-27B, UD-IQ3_XXS, -ctk q8_0 -ctv q8_0, 0, null, 227.56, 1543]
      - [Gemma-4-26B-A4B, UD-IQ4_NL, '', 0, null, 586.5, 1438]
      - [gpt-oss-20b, F16, '', 0, null, 799.45, 1024]
  log-laptop:
    source: a public log
    machine: {cards: [RTX 5090 Laptop], backend: cuda}
    points:
      - [Qwen3.6-35B-A3B-MTP, UD-Q4_K_S, -ncmoe 37 -ctk q8_0 -ctv q8_0, 367, 29.56]
  log-5090:
    source: a public log
    machine: {cards: [RTX 5090], backend: cuda}
    points:
      - [Qwen3.6-27B-MTP, UD-Q4_K_XL, -ctk q8_0 -ctv q8_0 --spec-type draft-mtp, 133, 67.4]
  log-p100:
    source: https://github.com/miminashi/llm-server-ops
    machine: {cards: [Tesla P100, Tesla P100, Tesla P100, Tesla P100], backend: cuda}
    points:
      - [Qwen3.5-122B-A10B, Q4_K_M, '-ot blk\.([0-9]|1[0-3]|2[0-4]|3[1-9]|4[0-7])\.ffn_.*_exps=CPU', 1088, 14.64]
      - [Qwen3.5-122B-A10B, Q4_K_M, '-ot blk\.([0-9]|1[0-3]|2[0-4]|3[1-9]|4[0-7])\.ffn_.*_exps=CPU -ub 2048', 1091, 14.9]
      - [Qwen3.5-122B-A10B, Q4_K_M, '-ot blk\.([0-9]|1[0-3]|2[0-4]|3[1-9]|4[0-7])\.ffn_.*_exps=CPU', 0, null, 34.65, 1088]
      - [Qwen3.5-122B-A10B, Q4_K_M, '-ot blk\.([0-9]|1[0-3]|2[0-4]|3[1-9]|4[0-7])\.ffn_.*_exps=CPU -ub 2048', 0, null, 68.8, 1091]
  4050-igpdev:
    source: https://github.com/igpdev/rtx4050-local-llm-qwen3.6-35B
    machine: {cards: [RTX 4050 Laptop], backend: cuda}
    points:
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, -cmoe -ctk q8_0 -ctv q8_0, 0, 17.5]
  3060-ddr3:
    source: https://github.com/castlen3/rtx3060-qwen3.6-35b-guide
    machine: {cards: [RTX 3060 12GB], backend: cuda}
    points:
      - [Qwen3.6-35B-A3B, Q4_K_M, -ncmoe 20 -ctk q8_0 -ctv q8_0, 307, 27.73]
  4060ti:
    source: r/LocalLLaMA
    machine: {cards: [RTX 4060 Ti 16GB], backend: cuda}
    points:
      - [Qwen3.5-35B-A3B, Q4_K_M, -ncmoe 11, 500, 56.41]
      - [Qwen3.5-35B-A3B, Q4_K_M, -ncmoe 11, 1087, 46.84]
      - [Qwen3.5-35B-A3B, Q4_K_M, -ncmoe 11, 60000, 37]
  5060ti-qwen36:
    source: https://github.com/jinergenkai/qwen36-16gb-opencode
    machine: {cards: [RTX 5060 Ti 16GB], backend: cuda}
    points:
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, --fit on -c 262144 -np 1 -ub 2048 -ctk q8_0 -ctv q8_0, 4900, 45.2]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, --fit on -c 262144 -np 1 -ub 2048 -ctk q8_0 -ctv q8_0, 41600, 41.2]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, --fit on -c 262144 -np 1 -ub 2048 -ctk q8_0 -ctv q8_0, 174000, 28.2]
  5060ti-qwen35-27b:
    source: r/LocalLLaMA
    machine: {cards: [RTX 5060 Ti 16GB], backend: cuda}
    points:
      - [Qwen3.5-27B, UD-IQ3_XXS, -ctk q4_0 -ctv q4_0, 0, 25]
  3090-gemma12:
    source: https://github.com/noonghunna/club-3090
    machine: {cards: [RTX 3090], backend: cuda}
    points:
      - [Gemma-4-12B, UD-Q8_K_XL, -ctk q8_0 -ctv q8_0, 0, 51.3]
  3090-qwen36-27b-mtp:
    source: https://github.com/noonghunna/club-3090
    machine: {cards: [RTX 3090], backend: cuda}
    points:
      - [Qwen3.6-27B-MTP, Q4_K_M, --spec-type draft-mtp, 0, 50.27]
      - [Qwen3.6-27B-MTP, Q4_K_M, --spec-type draft-mtp, 0, 58.92]
  5090-deepindeepsea:
    source: https://github.com/deepindeepsea/rtx5090-q36-bench
    machine: {cards: [RTX 5090], backend: cuda}
    points:
      - [Qwen3.6-35B-A3B, Q4_K_M, '', 0, 247]
  4090-5090:
    source: KULVEX blog
    machine: {cards: [RTX 4090, RTX 5090], backend: cuda}
    points:
      - [Qwen3.6-35B-A3B, Q4_K_M, '-ts 18,38 -ctk q8_0 -ctv q8_0', 0, 200]
  2x5090:
    source: https://github.com/furedericca-lab/Qwen3.6-40B-dual-5090
    machine: {cards: [RTX 5090, RTX 5090], backend: cuda}
    points:
      - [Qwen3.6-40B, Q8_0, '', 43, 34.71]
      - [Qwen3.6-40B, Q8_0, --spec-type draft-mtp, 43, 73.76]
  7900xtx:
    source: https://github.com/szafranski/rx7900xtx-llm-tuning
    machine: {cards: [Radeon RX 7900 XTX], backend: vulkan}
    points:
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q8_0 -ctv q8_0, 0, 23.8]
      - [Qwen3.8-27B, UD-Q4_K_XL, --spec-type draft-mtp -ctk q8_0 -ctv q8_0, 0, 47.6]
  strix-qwen36-mtp:
    source: https://github.com/zhuxiangwei/AI-MAX-395-Qwen3.6
    machine: {cards: [Radeon 8060S], backend: vulkan}
    points:
      - [Qwen3.6-35B-A3B-MTP, UD-Q8_K_XL, --spec-type draft-mtp, 4096, 56.7]
      - [Qwen3.6-35B-A3B-MTP, UD-Q8_K_XL, --spec-type draft-mtp, 32768, 50.1]
      - [Qwen3.6-35B-A3B-MTP, UD-Q8_K_XL, --spec-type draft-mtp, 65536, 46.7]
      - [Qwen3.6-35B-A3B-MTP, UD-Q8_K_XL, --spec-type draft-mtp, 131072, 38.0]
  kyuz0-strix-halo:
    source: https://github.com/kyuz0/amd-strix-halo-toolboxes
    machine: {cards: [Radeon 8060S], backend: vulkan}
    points:
      - [GLM-4.7-Flash, UD-Q8_K_XL, '', 0, 41.17]
      - [GLM-4.7-Flash, UD-Q8_K_XL, '', 32768, 22.55]
      - [GLM-4.7-Flash, UD-Q8_K_XL, '', 65536, 15.7]
      - [gpt-oss-120b, MXFP4, '', 0, 56.61]
      - [gpt-oss-120b, MXFP4, '', 32768, 43.01]
      - [gpt-oss-120b, MXFP4, '', 65536, 34.97]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, '', 0, 60.43, 1113.64, 512]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, '', 32768, 49.21, 715.52, 2048]
      - [MiniMax-M2, UD-Q3_K_S, '', 0, 31.08, 242.43, 512]
      - [MiniMax-M2, UD-Q3_K_S, '', 32768, 14.65, 33.86, 2048]
      - [gpt-oss-120b, MXFP4, '', 0, 56.61, 719.91, 512]
      - [gpt-oss-120b, MXFP4, '', 32768, 43.01, 307.5, 2048]
      - [Qwen3.6-27B, UD-Q8_K_XL, '', 0, 6.3]
      - [Qwen3.6-27B-MTP, UD-Q8_K_XL, --spec-type draft-mtp --spec-draft-n-max 2, 0, 11.7]
      - [Qwen3.6-27B-MTP, UD-Q8_K_XL, --spec-type draft-mtp --spec-draft-n-max 3, 0, 13.3]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, '', 0, 58.7]
      - [Qwen3.6-35B-A3B-MTP, UD-Q4_K_XL, --spec-type draft-mtp --spec-draft-n-max 2, 0, 72.8]
      - [Qwen3.6-35B-A3B-MTP, UD-Q4_K_XL, --spec-type draft-mtp --spec-draft-n-max 3, 0, 74.6]
  kyuz0-r9700:
    source: https://github.com/kyuz0/amd-r9700-ai-toolboxes
    machine: {cards: [Radeon AI PRO R9700], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -ub 2048, 32768, 26.82, 567.61, 2048]
      - [Llama-2-7B, Q4_0, '', 0, 103.66, 4687.55, 512]
      - [gpt-oss-20b, MXFP4, -ub 2048, 32768, 102.14, 1011.34, 2048]
      - [gpt-oss-20b, MXFP4, '', 0, 133.92, 4517.14, 512]
      - [Qwen3-30B-A3B, Q4_K_M, -ub 2048, 32768, 61.65, 403.22, 2048]
      - [Qwen3-30B-A3B, Q4_K_M, '', 0, 99.49, 2830.34, 512]
      - [Gemma-3-4B, Q3_K_S, -ub 2048, 32768, 99.16, 2489.72, 2048]
      - [Gemma-3-4B, Q3_K_S, '', 0, 120.59, 6304.04, 512]
      - [Ministral-3-14B, BF16, -ub 2048, 32768, 18.69, 447.71, 2048]
      - [Ministral-3-14B, BF16, '', 0, 22.33, 2649.88, 512]
      - [Gemma-3-12B, UD-Q8_K_XL, -ub 2048, 32768, 29.54, 1106.43, 2048]
      - [Gemma-3-12B, UD-Q8_K_XL, '', 0, 34.22, 2828.25, 512]
      - [Ministral-3-8B, BF16, -ub 2048, 32768, 27.68, 544.66, 2048]
      - [Ministral-3-8B, BF16, '', 0, 34.95, 4505.81, 512]
  kyuz0-r9700/1:
    source: https://github.com/kyuz0/amd-r9700-ai-toolboxes
    machine: {cards: [Radeon AI PRO R9700, Radeon AI PRO R9700], backend: rocm}
    points:
      - [Gemma-3-27B, BF16, '', 0, 10.64, 1579.57, 512]
      - [Gemma-3-27B, BF16, -ub 2048, 32768, 10.03, 726.79, 2048]
      - [Devstral-2-123B, Q3_K_S, '', 0, 6.93, 235.6, 512]
      - [Qwen3-Coder-Next, UD-Q4_K_XL, '', 0, 36.23, 919.52, 512]
      - [Qwen3-Coder-Next, UD-Q4_K_XL, -ub 2048, 32768, 33.65, 653.92, 2048]
      - [gpt-oss-120b, MXFP4, '', 0, 92.08, 1718.3, 512]
      - [Qwen3-30B-A3B, BF16, '', 0, 58.31, 1623.11, 512]
      - [Qwen3-30B-A3B, BF16, -ub 2048, 32768, 43.68, 381.09, 2048]
  kyuz0-p100:
    source: https://github.com/kyuz0/nvidia-p100-ai-toolboxes
    machine: {cards: [Tesla P100, Tesla P100, Tesla P100, Tesla P100], backend: cuda}
    points:
      - [Qwen3.5-122B-A10B, Q3_K_M, -ub 2048, 32768, 20.21, 149.85, 2048]
      - [Qwen3.5-122B-A10B, Q3_K_M, '', 0, 21.61, 168.44, 512]
  kyuz0-p100/1:
    source: https://github.com/kyuz0/nvidia-p100-ai-toolboxes
    machine: {cards: [Tesla P100, Tesla P100], backend: cuda}
    points:
      - [Qwen3.5-35B-A3B, UD-Q4_K_XL, '', 0, 53.78, 373.76, 512]
      - [Qwen3.5-35B-A3B, UD-Q4_K_XL, -ub 2048, 32768, 49.33, 333.21, 2048]
      - [Qwen3.6-27B, UD-Q4_K_XL, '', 0, 11.57, 139.87, 512]
      - [Qwen3.6-27B, UD-Q4_K_XL, -ub 2048, 32768, 10.73, 144.2, 2048]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, '', 0, 54.06, 373.21, 512]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, -ub 2048, 32768, 49.44, 341.89, 2048]
      - [Gemma-4-26B-A4B, UD-Q4_K_XL, '', 0, 52.58, 517.55, 512]
      - [Gemma-4-26B-A4B, UD-Q4_K_XL, -ub 2048, 32768, 46.74, 406.61, 2048]
      - [Gemma-4-26B-A4B, UD-Q8_K_XL, '', 0, 51.48, 552.72, 512]
      - [Gemma-4-26B-A4B, UD-Q8_K_XL, -ub 2048, 32768, 45.64, 415.69, 2048]
  kyuz0-p100/2:
    source: https://github.com/kyuz0/nvidia-p100-ai-toolboxes
    machine: {cards: [Tesla P100, Tesla P100, Tesla P100], backend: cuda}
    points:
      - [Qwen3.6-27B, UD-Q8_K_XL, '', 0, 10.08, 148.78, 512]
      - [Qwen3.6-35B-A3B, UD-Q8_K_XL, -ub 2048, 32768, 49.54, 342.73, 2048]
      - [Qwen3.6-35B-A3B, UD-Q8_K_XL, '', 0, 54.16, 358.4, 512]
  kyuz0-p100/3:
    source: https://github.com/kyuz0/nvidia-p100-ai-toolboxes
    machine: {cards: [Tesla P100], backend: cuda}
    points:
      - [gpt-oss-20b, MXFP4, -ub 2048, 32768, 60.67, 446.1, 2048]
      - [gpt-oss-20b, MXFP4, '', 0, 68.64, 748.22, 512]
  kyuz0-b70:
    source: https://github.com/kyuz0/intel-b70-ai-toolboxes
    machine: {cards: [Arc Pro B70], backend: vulkan}
    points:
      - [gpt-oss-20b, MXFP4, '', 0, 44.57, 2102.16, 512]
      - [gpt-oss-20b, MXFP4, '', 16384, 28.97, 504.48, 2048]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, '', 0, 38.97, 1275.23, 512]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, '', 16384, 28.96, 489.23, 2048]
      - [Qwen3.5-9B, UD-Q8_K_XL, '', 0, 21.47, 1697.02, 512]
      - [Qwen3.5-9B, UD-Q8_K_XL, '', 16384, 18.04, 613.56, 2048]
      - [Llama-2-7B, Q4_0, '', 0, 106.27, 2541.35, 512]
      - [Llama-2-7B, Q4_0, '', 16384, 41.43, 319.24, 2048]
      - [Qwen3.6-27B, UD-Q4_K_XL, '', 0, 13.21, 507.84, 512]
      - [Qwen3.6-27B, UD-Q4_K_XL, '', 16384, 9.35, 207.48, 2048]
      - [Ministral-3-14B, BF16, '', 0, 3.37, 568.07, 512]
      - [Ministral-3-14B, BF16, '', 16384, 3.23, 201.84, 2048]
      - [Gemma-4-31B, UD-Q4_K_XL, '', 0, 18.49, 619.04, 512]
      - [Gemma-4-31B, UD-Q4_K_XL, '', 16384, 13.92, 179.87, 2048]
      - [Gemma-4-26B-A4B, UD-Q4_K_XL, '', 0, 69.52, 1135.26, 512]
      - [Gemma-4-26B-A4B, UD-Q4_K_XL, '', 16384, 52.93, 540.62, 2048]
      - [Ministral-3-8B, BF16, '', 0, 31.04, 698.3, 512]
      - [Ministral-3-8B, BF16, '', 16384, 17.85, 201.68, 2048]
      - [Llama-2-7B, Q4_0, '', 0, 87.36, 2414.28, 512]
      - [Llama-2-7B, Q4_0, '', 16384, 24.26, 242.04, 2048]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, '', 0, 72.23, 610.44, 512]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, '', 16384, 64.55, 479.59, 2048]
  kyuz0-strix-halo/1:
    source: https://github.com/kyuz0/amd-strix-halo-toolboxes
    machine: {cards: [Radeon 8060S], backend: rocm}
    points:
      - [gpt-oss-20b, MXFP4, '', 0, 73.05, 1786.17, 512]
      - [gpt-oss-20b, MXFP4, -ub 2048, 32768, 52.17, 1003.11, 2048]
      - [GLM-4.7-Flash, UD-Q8_K_XL, '', 0, 35.5, 913.36, 512]
      - [GLM-4.7-Flash, UD-Q8_K_XL, -ub 2048, 32768, 21.96, 95.82, 2048]
      - [Gemma-4-26B-A4B, UD-Q8_K_XL, '', 0, 42.35, 1354.0, 512]
      - [Gemma-4-26B-A4B, UD-Q8_K_XL, -ub 2048, 32768, 34.01, 725.86, 2048]
      - [Gemma-4-31B, BF16, '', 0, 3.55, 428.07, 512]
      - [Gemma-4-31B, BF16, -ub 2048, 32768, 3.23, 167.2, 2048]
      - [Qwen3.5-122B-A10B, UD-Q5_K_XL, '', 0, 20.12, 336.69, 512]
      - [Qwen3.5-122B-A10B, UD-Q5_K_XL, -ub 2048, 32768, 17.73, 276.15, 2048]
  ggml-dgx-spark:
    source: https://github.com/ggml-org/llama.cpp/blob/b11434/benches/dgx-spark/dgx-spark.md
    machine: {cards: [GB10], backend: cuda}
    points:
      - [gpt-oss-20b, MXFP4, -ub 2048, 0, 83.43, 4505.82, 2048]
      - [gpt-oss-20b, MXFP4, -ub 2048, 8192, 75.22, 3993.81, 2048]
      - [gpt-oss-20b, MXFP4, -ub 2048, 32768, 61.65, 2689.42, 2048]
      - [gpt-oss-120b, MXFP4, -ub 2048, 0, 58.72, 2443.91, 2048]
      - [gpt-oss-120b, MXFP4, -ub 2048, 8192, 52.87, 2216.68, 2048]
      - [gpt-oss-120b, MXFP4, -ub 2048, 32768, 42.76, 1567.08, 2048]
      - [Qwen3-30B-A3B, Q8_0, -ub 2048, 0, 61.06, 2986.97, 2048]
      - [Qwen3-30B-A3B, Q8_0, -ub 2048, 8192, 48.02, 2354.14, 2048]
      - [Qwen3-30B-A3B, Q8_0, -ub 2048, 32768, 30.21, 1348.17, 2048]
      - [Qwen2.5-7B, Q8_0, -ub 2048, 0, 29.43, 2250.28, 2048]
      - [Qwen2.5-7B, Q8_0, -ub 2048, 8192, 27.38, 2007.56, 2048]
      - [Qwen2.5-7B, Q8_0, -ub 2048, 32768, 22.51, 1471.23, 2048]
      - [Gemma-3-4B, Q4_0, -ub 2048, 0, 81.05, 5948.74, 2048]
      - [Gemma-3-4B, Q4_0, -ub 2048, 8192, 71.61, 5509.57, 2048]
      - [Gemma-3-4B, Q4_0, -ub 2048, 32768, 62.28, 5023.3, 2048]
      - [GLM-4.7-Flash, Q8_0, -ub 2048, 0, 48.68, 2364.18, 2048]
      - [GLM-4.7-Flash, Q8_0, -ub 2048, 8192, 42.59, 1314.68, 2048]
      - [GLM-4.7-Flash, Q8_0, -ub 2048, 32768, 32.65, 567.2, 2048]
  mixa3607-2xgfx906:
    source: https://github.com/kyuz0/mi50-gfx906-toolboxes
    machine: {cards: [Instinct MI50 32GB, Instinct MI50 32GB], backend: rocm}
    points:
      - [Gemma-3-12B, Q8_0, -fa off, 0, 28.58, 329.7, 512]
      - [Qwen3-14B, Q4_K_S, -fa off, 0, 36.48, 286.58, 512]
      - [Qwen3-14B, Q4_0, -fa off, 0, 38.94, 570.15, 512]
      - [Qwen3-14B, BF16, -fa off, 0, 19.46, 119.03, 512]
      - [Gemma-3-27B, F16, -fa off, 0, 10.41, 238.38, 512]
  lhl-epyc-9274f:
    source: https://github.com/AUGMXNT/speed-benchmarking
    machine: {cards: [], ram: 460.8, cores: 24}
    points:
      - [Llama-2-7B, Q4_0, -t 24, 0, 38.21, 190.57, 512]
  1337hero-7900xtx:
    source: https://github.com/1337hero/rx7900xtx-llama-bench-vulcan
    machine: {cards: [Radeon RX 7900 XTX], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 172.86, 3290.92, 512]
  1337hero-7900xtx/1:
    source: https://github.com/1337hero/rx7900xtx-llama-bench-vulcan
    machine: {cards: [Radeon RX 7900 XTX, Radeon RX 7900 XTX], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 129.8, 2546.13, 512]
  pmzfx-b70:
    source: https://github.com/PMZFX/intel-arc-pro-b70-benchmarks
    machine: {cards: [Arc Pro B70], backend: vulkan}
    points:
      - [Qwen2.5-1.5B, Q4_K_M, '', 0, 216.4, 8048.0, 512]
      - [Llama-3.1-8B, Q4_K_M, '', 0, 82.6, 2452.0, 512]
      - [Qwen3.5-9B, Q4_K_M, '', 0, 60.2, 2302.0, 512]
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, '', 0, 54.7, 615.0, 512]
      - [Qwen3.5-35B-A3B, Q4_K_M, '', 0, 54.5, 618.0, 512]
      - [Gemma-4-26B-A4B, Q4_K_M, '', 0, 52.6, 1129.0, 512]
      - [Qwen3.5-9B, Q8_0, '', 0, 48.0, 2444.0, 512]
      - [Phi-4, Q4_K_M, '', 0, 43.7, 1424.0, 512]
      - [Mistral-24B, Q4_K_M, '', 0, 30.1, 994.0, 512]
      - [Mistral-24B, Q4_K_M, '', 0, 30.0, 987.0, 512]
      - [Gemma-4-31B, Q4_K_M, '', 0, 21.7, 601.0, 512]
      - [Qwen3.5-27B, Q4_K_M, '', 0, 20.4, 718.0, 512]
      - [Qwen3.5-27B, Q8_0, '', 0, 15.3, 776.0, 512]
      - [Qwen3.5-27B, Q6_K, '', 0, 15.1, 785.0, 512]
  pmzfx-b70/1:
    source: https://github.com/PMZFX/intel-arc-pro-b70-benchmarks
    machine: {cards: [Arc Pro B70, Arc Pro B70], backend: vulkan}
    points:
      - [Qwen3-Coder-Next, Q4_K_M, '', 0, 43.4, 305.0, 512]
      - [Qwen3.6-35B-A3B, Q8_0, '', 0, 36.5, 458.0, 512]
      - [Gemma-4-31B, Q8_0, '', 0, 14.1, 654.0, 512]
      - [Llama-3-70B, Q4_K_M, '', 0, 11.5, 336.0, 512]
      - [Llama-3-70B, Q4_K_M, '', 0, 11.5, 338.0, 512]
  xiongjie-3070-8gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 3070], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 70.94, 2283.62, 1024]
  xiongjie-3080-10gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 3080 10GB], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 106.4, 3557.02, 1024]
  xiongjie-3080-ti-12gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 3080 Ti], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 106.71, 3556.67, 1024]
  xiongjie-4070-ti-12gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 4070 Ti], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 82.21, 3653.07, 1024]
  xiongjie-4080-16gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 4080], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 106.22, 5064.99, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 40.29, 6758.9, 1024]
  xiongjie-rtx-4000-ada-20gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 4000 Ada], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 58.59, 2310.53, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 20.85, 2951.87, 1024]
  xiongjie-3090-24gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 3090], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 111.74, 3865.39, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 46.51, 4239.64, 1024]
  xiongjie-4090-24gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 4090], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 127.74, 6898.71, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 54.34, 9056.26, 1024]
  xiongjie-rtx-5000-ada-32gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 5000 Ada], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 89.87, 4467.46, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 32.67, 5835.41, 1024]
  xiongjie-3090-24gbx2:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 3090, RTX 3090], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 108.07, 4004.14, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 47.15, 4690.5, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 16.29, 393.89, 1024]
  xiongjie-4090-24gbx2:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 4090, RTX 4090], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 122.56, 8545.0, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 53.27, 11094.51, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 19.06, 905.38, 1024]
  xiongjie-rtx-a6000-48gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX A6000], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 102.22, 3621.81, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 40.25, 4315.18, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 14.58, 466.82, 1024]
  xiongjie-rtx-6000-ada-48gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 6000 Ada], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 130.99, 5560.94, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 51.97, 6205.44, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 18.36, 547.03, 1024]
  xiongjie-a40-48gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [A40], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 88.95, 3240.95, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 33.95, 4043.05, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 12.08, 239.92, 1024]
  xiongjie-l40s-48gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [L40S], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 113.6, 5908.52, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 43.42, 2491.65, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 15.31, 649.08, 1024]
  xiongjie-rtx-4000-ada-20gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 4000 Ada, RTX 4000 Ada, RTX 4000 Ada, RTX 4000 Ada], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 56.14, 3369.24, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 20.58, 4366.64, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 7.33, 306.44, 1024]
  xiongjie-a100-pcie-80gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [A100 80GB], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 138.31, 5800.48, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 54.56, 7504.24, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 22.11, 726.65, 1024]
  xiongjie-a100-sxm-80gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [A100 80GB], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 133.38, 5863.92, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 53.18, 681.47, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 24.33, 796.81, 1024]
  xiongjie-h100-pcie-80gb:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [H100 PCIe], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 144.49, 7760.16, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 67.79, 10342.63, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 25.01, 984.06, 1024]
  xiongjie-3090-24gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 3090, RTX 3090, RTX 3090, RTX 3090], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 104.94, 4653.93, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 46.4, 5713.41, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 16.89, 350.06, 1024]
  xiongjie-4090-24gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 4090, RTX 4090, RTX 4090, RTX 4090], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 117.61, 9609.29, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 52.69, 12304.19, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 18.83, 898.17, 1024]
  xiongjie-rtx-5000-ada-32gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 5000 Ada, RTX 5000 Ada, RTX 5000 Ada, RTX 5000 Ada], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 82.73, 6530.78, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 31.94, 2877.66, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 11.45, 541.54, 1024]
  xiongjie-3090-24gbx6:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 3090, RTX 3090, RTX 3090, RTX 3090, RTX 3090, RTX 3090], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 101.07, 5153.05, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 45.55, 5952.55, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 16.93, 739.4, 1024]
  xiongjie-4090-24gbx8:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 4090, RTX 4090, RTX 4090, RTX 4090, RTX 4090, RTX 4090, RTX 4090, RTX 4090], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 116.13, 9706.82, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 52.12, 11818.92, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 18.76, 1336.26, 1024]
  xiongjie-rtx-a6000-48gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX A6000, RTX A6000, RTX A6000, RTX A6000], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 93.73, 5340.1, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 38.87, 6448.85, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 14.32, 539.2, 1024]
  xiongjie-rtx-6000-ada-48gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [RTX 6000 Ada, RTX 6000 Ada, RTX 6000 Ada, RTX 6000 Ada], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 118.99, 9679.55, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 50.25, 12637.94, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 17.96, 714.93, 1024]
  xiongjie-a40-48gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [A40, A40, A40, A40], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 83.79, 4841.98, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 33.28, 5931.06, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 11.91, 263.36, 1024]
  xiongjie-l40s-48gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [L40S, L40S, L40S, L40S], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 105.72, 9008.27, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 42.48, 2541.61, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 14.99, 634.05, 1024]
  xiongjie-a100-pcie-80gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [A100 80GB, A100 80GB, A100 80GB, A100 80GB], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 117.3, 8889.35, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 51.54, 11670.74, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 22.68, 978.06, 1024]
  xiongjie-a100-sxm-80gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [A100 80GB, A100 80GB, A100 80GB, A100 80GB], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 97.7, 7782.25, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 45.45, 674.11, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 19.6, 539.08, 1024]
  xiongjie-h100-pcie-80gbx4:
    source: https://github.com/XiongjieDai/GPU-Benchmarks-on-LLM-Inference
    machine: {old: true, cards: [H100 PCIe, H100 PCIe, H100 PCIe, H100 PCIe], backend: cuda}
    points:
      - [Llama-3.1-8B, Q4_K_M, -fa off, 0, 118.14, 11560.23, 1024]
      - [Llama-3.1-8B, F16, -fa off, 0, 62.9, 15612.81, 1024]
      - [Llama-3-70B, Q4_K_M, -fa off, 0, 26.2, 1133.23, 1024]
  ikawrakow-7950x:
    source: https://github.com/ikawrakow/ik_llama.cpp/discussions/164
    machine: {cards: [], cores: 16}
    points:
      - [Llama-3.1-8B, Q8_0, -t 16, 0, null, 147.92, 512]
      - [Llama-3.1-8B, Q8_0, -t 2, 0, 4.95]
      - [Llama-3.1-8B, Q4_0, -t 16, 0, null, 153.52, 512]
      - [Llama-3.1-8B, Q4_0, -t 2, 0, 11.23]
      - [Llama-3.1-8B, Q3_K_S, -t 16, 0, null, 85.19, 512]
      - [Llama-3.1-8B, Q3_K_S, -t 2, 0, 8.8]
      - [Llama-3.1-8B, Q4_K_S, -t 16, 0, null, 108.4, 512]
      - [Llama-3.1-8B, Q4_K_S, -t 2, 0, 9.57]
      - [Llama-3.1-8B, Q6_K, -t 16, 0, null, 82.56, 512]
      - [Llama-3.1-8B, Q6_K, -t 2, 0, 7.62]
      - [Llama-3.1-8B, IQ4_XS, -t 16, 0, null, 74.39, 512]
      - [Llama-3.1-8B, IQ4_XS, -t 2, 0, 8.15]
  localmaxxing-maxiosu:
    source: https://github.com/AlexsJones/llmfit (reported to LocalMaxxing)
    machine: {cards: [RTX 5080], backend: cuda}
    points:
      - [Llama-3.2-1B, Q8_0, '', 0, 448.11, 35896.7, 512]
      - [gpt-oss-20b, Q8_0, '', 0, 222.39, 10586.3, 512]
      - [Llama-2-7B, Q2_K, '', 0, 201.59, 6305.88, 512]
      - [Llama-3.1-8B, Q4_0, '', 0, 148.35, 8429.6, 512]
      - [Llama-3.1-8B, Q4_0, '', 2048, 142.54, 7601.5, 512]
      - [Llama-3.1-8B, Q4_0, '', 4096, 135.0, 7025.12, 512]
      - [Llama-3.1-8B, Q4_0, '', 8192, 123.94, 5951.85, 512]
      - [Llama-3.1-8B, Q4_0, '', 16384, 105.32, 4237.62, 512]
      - [Qwen3.5-9B, Q8_0, '', 0, 79.63, 6285.85, 512]
      - [Llama-3.1-8B, Q4_0, '', 32768, 79.46, 2035.0, 512]
  localmaxxing-h1st0ry3d:
    source: https://github.com/AlexsJones/llmfit (reported to LocalMaxxing)
    machine: {cards: [RTX 4070], backend: cuda}
    points:
      - [Qwen3.5-9B, Q4_K_M, -ctk q8_0 -ctv q8_0, 4096, 74.5, 3353.39, 512]
      - [Qwen3.5-9B, Q4_K_M, -ctk q8_0 -ctv q8_0, 8192, 73.12, 3245.78, 512]
      - [Qwen3.5-9B, Q4_K_M, -ctk q8_0 -ctv q8_0, 16384, 70.28, 2906.52, 512]
      - [Qwen3.5-9B, Q4_K_M, -ctk q8_0 -ctv q8_0, 32768, 65.42, 2451.18, 512]
      - [Qwen3.5-9B, Q4_K_M, -ctk q8_0 -ctv q8_0, 65536, 57.28, 1829.68, 512]
      - [Qwen2.5-7B, Q8_0, -ctk q8_0 -ctv q8_0, 4096, 53.22, 4200.74, 512]
      - [Qwen2.5-7B, Q8_0, -ctk q8_0 -ctv q8_0, 8192, 51.13, 3687.52, 512]
      - [Qwen2.5-7B, Q8_0, -ctk q8_0 -ctv q8_0, 16384, 47.28, 2947.16, 512]
      - [Qwen2.5-7B, Q8_0, -ctk q8_0 -ctv q8_0, 32768, 40.84, 1896.04, 512]
      - [Qwen3.6-27B, UD-IQ2_XXS, '', 4096, 36.58, 1100.56, 512]
      - [Qwen3.6-27B, UD-IQ2_XXS, '', 8192, 36.21, 1057.56, 512]
      - [Qwen3.6-27B, UD-IQ2_XXS, '', 16384, 33.93, 951.74, 512]
      - [Qwen3.6-27B, UD-IQ2_M, '', 4096, 33.75, 991.92, 512]
      - [Qwen3.6-27B, UD-IQ2_M, '', 8192, 33.07, 959.5, 512]
      - [Qwen3.6-27B, UD-IQ2_M, '', 16384, 31.26, 869.54, 512]
  localmaxxing-messerli-wallace:
    source: https://github.com/AlexsJones/llmfit (reported to LocalMaxxing)
    machine: {cards: [Tesla T4], backend: cuda}
    points:
      - [Qwen3.6-35B-A3B, Q2_K_P, '', 0, 59.28, 720.26, 512]
      - [Qwen3.6-35B-A3B, UD-Q2_K_XL, '', 0, 54.71, 715.05, 512]
  localmaxxing-audumla:
    source: https://github.com/AlexsJones/llmfit (reported to LocalMaxxing)
    machine: {cards: [Radeon RX 7900 XTX], backend: rocm}
    points:
      - [Qwen3.6-27B, UD-IQ3_XXS, '', 0, 31.69, 890.8, 512]
  localmaxxing-steveseguin:
    source: https://github.com/AlexsJones/llmfit (reported to LocalMaxxing)
    machine: {cards: []}
    points:
      - [Llama-3.2-1B, Q2_K, -t 8, 0, 91.13, 319.74, 512]
      - [Llama-3.2-1B, Q4_K_M, -t 8, 0, 68.24, 493.8, 512]
      - [Qwen3-4B, Q4_K_M, -t 8, 0, 22.33, 148.95, 512]
      - [Qwen3-8B, Q4_K_M, -t 8, 0, 12.27, 81.3, 512]
  localmaxxing-dpenev98:
    source: https://github.com/AlexsJones/llmfit (reported to LocalMaxxing)
    machine: {cards: [], cores: 16}
    points:
      - [Qwen3.5-4B, Q4_K_M, -ub 256 -ctk q8_0 -t 16, 0, 14.55, 55.49, 256]
      - [Qwen3.6-35B-A3B, UD-Q3_K_M, -ub 256 -ctk q8_0 -t 16, 0, 13.36, 35.79, 256]
      - [Qwen3.5-9B, Q4_K_M, -ub 256 -ctk q8_0 -t 16, 0, 8.45, 29.15, 256]
  qwen38mtp-sudoingx-rtx3090:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX 3090], backend: cuda}
    points:
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0, 0, 31.0]
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 41.3]
  qwen38mtp-sudoingx-rtx5090laptop:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX 5090 Laptop], backend: cuda}
    points:
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0, 0, 36.7]
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 50.9]
  qwen38mtp-spadav-rtx4090:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX 4090], backend: cuda}
    points:
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0, 0, 47.7]
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 76.3]
  qwen38mtp-shiwuxiu-radeon8060s:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [Radeon 8060S], backend: vulkan}
    points:
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q8_0 -ctv q8_0, 0, 11.5]
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q8_0 -ctv q8_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 23.7]
  qwen38mtp-davidglogan-radeon890m:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [Radeon 890M], backend: vulkan}
    points:
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0, 0, 2.7]
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 5.7]
  qwen38mtp-commdata2338-rtxpro6000blackwell:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX PRO 6000 Blackwell], backend: cuda}
    points:
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0, 0, 63.8]
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 91.5]
  qwen38mtp-jackwwg83-rtx5060ti16gb:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], backend: cuda}
    points:
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0, 0, 22.1]
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 42.8]
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0 -sm tensor, 0, 37.1]
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0 -sm tensor --spec-type draft-mtp --spec-draft-n-max 2, 0, 65.9]
  qwen38mtp-awilliamson-rtxpro6000blackwellmaxq:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX PRO 6000 Blackwell Max-Q], backend: cuda}
    points:
      - [Qwen3.8-27B, Q8_0, -ctk q4_0 -ctv q4_0, 0, 45.7]
      - [Qwen3.8-27B, Q8_0, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 97.1]
  qwen38mtp-lyesrock-teslap40:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [Tesla P40, Tesla P40], backend: cuda}
    points:
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0, 0, 13.2]
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 4, 0, 23.4]
  qwen38mtp-splizard-rx7900xtx:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [Radeon RX 7900 XTX], backend: vulkan}
    points:
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0, 0, 28.8]
      - [Qwen3.8-27B, Q4_K_M, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 3, 0, 70.7]
  qwen38mtp-cmoro-deusto-rtx5090:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX 5090], backend: cuda}
    points:
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0, 0, 74.4]
      - [Qwen3.8-27B, UD-Q4_K_XL, -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 4, 0, 182.0]
  qwen38mtp-randyjohnson11-rtx3060ti:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX 3060 Ti, RTX 3080 Ti], backend: cuda}
    points:
      - [Qwen3.8-27B, UD-IQ3_XXS, -ctk q4_0 -ctv q4_0 -sm tensor, 0, 39.4]
      - [Qwen3.8-27B, UD-IQ3_XXS, -ctk q4_0 -ctv q4_0 -sm tensor --spec-type draft-mtp --spec-draft-n-max 2, 0, 49.2]
  qwen38mtp-eny66n-rtx5060laptop:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX 5060 Laptop], backend: cuda}
    points:
      - [Qwen3.8-27B, IQ4_XS, -ngl 25 -ctk q4_0 -ctv q4_0, 0, 4.2]
      - [Qwen3.8-27B, IQ4_XS, -ngl 25 -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 7.3]
  qwen38mtp-eny66n-rtxpro3000blackwelllaptop:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [RTX PRO 3000 Blackwell Laptop], backend: cuda}
    points:
      - [Qwen3.8-27B, IQ4_XS, -ngl 38 -ctk q4_0 -ctv q4_0, 0, 5.3]
      - [Qwen3.8-27B, IQ4_XS, -ngl 38 -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2, 0, 10.8]
  qwen38mtp-cameron-teslav10032gb:
    source: https://github.com/sudoingX/qwen38-mtp
    machine: {cards: [Tesla V100 32GB], backend: cuda}
    points:
      - [Qwen3.8-27B, Q4_K_M, '', 0, 33.3]
      - [Qwen3.8-27B, Q4_K_M, --spec-type draft-mtp --spec-draft-n-max 2, 0, 48.0]
  board15013-rtx-5090:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 5090], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 290.02, 14073.41, 512]
      - [Llama-2-7B, Q4_0, '', 0, 300.4, 14970.15, 512]
  board15013-rtx-5080:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 5080], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 181.99, 8297.36, 512]
      - [Llama-2-7B, Q4_0, '', 0, 184.68, 9487.7, 512]
  board15013-rtx-5060-ti:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 5060 Ti 16GB], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 90.94, 3737.25, 512]
      - [Llama-2-7B, Q4_0, '', 0, 93.46, 4195.53, 512]
  board15013-rtx-4090:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 4090], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 186.21, 11992.7, 512]
      - [Llama-2-7B, Q4_0, '', 0, 188.96, 14770.63, 512]
  board15013-rtx-4060-ti:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 4060 Ti 16GB], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 63.86, 3394.63, 512]
      - [Llama-2-7B, Q4_0, '', 0, 64.03, 3803.45, 512]
  board15013-rtx-3090:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 3090], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 158.16, 5174.69, 512]
      - [Llama-2-7B, Q4_0, '', 0, 161.89, 5560.06, 512]
  board15013-rtx-3080:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 3080 10GB], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 139.65, 5013.86, 512]
      - [Llama-2-7B, Q4_0, '', 0, 139.95, 5569.56, 512]
  board15013-rtx-3060:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 3060 12GB], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 75.57, 2137.5, 512]
      - [Llama-2-7B, Q4_0, '', 0, 76.92, 2407.67, 512]
  board15013-a100-80gb:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [A100 80GB], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 190.88, 4849.53, 512]
      - [Llama-2-7B, Q4_0, '', 0, 200.9, 5285.96, 512]
  board15013-a40:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [A40], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 124.11, 4609.01, 512]
      - [Llama-2-7B, Q4_0, '', 0, 126.24, 5256.38, 512]
  board15013-h100-80gb:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [H100], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 267.81, 9918.34, 512]
      - [Llama-2-7B, Q4_0, '', 0, 280.74, 11263.29, 512]
  board15013-tesla-p100:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [Tesla P100], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 58.35, 760.8, 512]
  board15013-tesla-p40:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [Tesla P40], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 54.74, 1007.42, 512]
  board15013-rtx-pro-6000-blackwell:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX PRO 6000 Blackwell], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 281.11, 16618.98, 512]
  board15013-rtx-4080:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 4080], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 143.47, 9205.93, 512]
  board15013-rtx-3090-ti:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 3090 Ti], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 172.26, 6924.01, 512]
  board15013-rtx-a6000:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX A6000], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 144.87, 5662.39, 512]
  board15013-rtx-a5000:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX A5000], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 135.83, 4552.15, 512]
  board15013-rtx-a4000:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX A4000], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 85.17, 2807.83, 512]
  board15013-tesla-v100:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [Tesla V100 32GB], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 134.76, 2973.78, 512]
  board15013-tesla-t4:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [Tesla T4], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 44.03, 1309.73, 512]
  board15013-rtx-2080-ti:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 2080 Ti], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 109.17, 3107.61, 512]
  board15013-rtx-5090-laptop:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 5090 Laptop], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 158.14, 7641.89, 512]
  board15013-rtx-2060-super:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 2060 SUPER], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 61.13, 1563.77, 512]
  board15013-rtx-4050-laptop:
    source: https://github.com/ggml-org/llama.cpp/discussions/15013
    machine: {cards: [RTX 4050 Laptop], backend: cuda}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 43.72, 1725.85, 512]
  board15021-rx-7900-xtx:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Radeon RX 7900 XTX], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 167.11, 3552.27, 512]
  board15021-rx-7800-xt:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Radeon RX 7800 XT], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 100.94, 2151.81, 512]
  board15021-rx-7600-xt:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Radeon RX 7600 XT], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 48.58, 1099.64, 512]
  board15021-rx-9060-xt:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Radeon RX 9060 XT 16GB], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 67.58, 1419.67, 512]
  board15021-rx-6900-xt:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Radeon RX 6900 XT], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 88.49, 1889.84, 512]
  board15021-rx-6800-xt:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Radeon RX 6800 XT], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 83.92, 1447.07, 512]
  board15021-radeon-pro-w7900:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Radeon PRO W7900], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 121.18, 3213.17, 512]
  board15021-radeon-ai-pro-r9700:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Radeon AI PRO R9700], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 93.84, 4443.54, 512]
  board15021-mi100:
    source: https://github.com/ggml-org/llama.cpp/discussions/15021
    machine: {cards: [Instinct MI100], backend: rocm}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 110.48, 2732.83, 512]
  board10879-arc-b580:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Arc B580], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 70.14, 620.94, 512]
  board10879-arc-a770:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Arc A770 16GB], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 52.56, 1073.85, 512]
  board10879-arc-a750:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Arc A750], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 42.66, 1075.94, 512]
  board10879-arc-pro-b70:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Arc Pro B70], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, -fa off, 0, 112.02, 3379.0, 512]
  board10879-rx-7600-xt:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Radeon RX 7600 XT], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 56.11, 1024.38, 512]
  board10879-rx-7800-xt:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Radeon RX 7800 XT], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 124.86, 2197.05, 512]
  board10879-rx-7900-xtx:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Radeon RX 7900 XTX], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 190.92, 3889.54, 512]
  board10879-rx-9060-xt:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Radeon RX 9060 XT 16GB], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 74.01, 3228.15, 512]
  board10879-radeon-8060s:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Radeon 8060S], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 54.38, 1704.3, 512]
  board10879-rtx-3060:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 3060 12GB], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 80.59, 2012.88, 512]
  board10879-rtx-3090:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 3090], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 171.61, 5200.68, 512]
  board10879-rtx-4090:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 4090], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 190.1, 10830.41, 512]
  board10879-rtx-5090:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 5090], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 273.68, 11796.38, 512]
  board10879-rtx-5090-laptop:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 5090 Laptop], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 154.31, 6011.18, 512]
  board10879-rtx-4060-laptop:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 4060 Laptop], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 60.01, 2358.03, 512]
  board10879-rtx-4050-laptop:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 4050 Laptop], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 41.89, 1154.28, 512]
  board10879-rtx-3070-laptop:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 3070 Laptop], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 63.64, 1832.07, 512]
  board10879-rtx-3060-laptop:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [RTX 3060 Laptop], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 49.03, 1059.76, 512]
  board10879-rx-6800m:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Radeon RX 6800M], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 49.06, 861.99, 512]
  board10879-arc-a770m:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Arc A770M], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 47.69, 875.92, 512]
  board10879-radeon-ai-pro-r9700:
    source: https://github.com/ggml-org/llama.cpp/discussions/10879
    machine: {cards: [Radeon AI PRO R9700], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 145.67, 5609.82, 512]
  board23313-arc-a770:
    source: https://github.com/ggml-org/llama.cpp/discussions/23313
    machine: {cards: [Arc A770 16GB], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 67.09, 937.24, 512]
  board23313-arc-b580:
    source: https://github.com/ggml-org/llama.cpp/discussions/23313
    machine: {cards: [Arc B580], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 88.13, 2063.52, 512]
  board23313-arc-pro-b60:
    source: https://github.com/ggml-org/llama.cpp/discussions/23313
    machine: {cards: [Arc Pro B60], backend: vulkan}
    points:
      - [Llama-2-7B, Q4_0, '', 0, 84.44, 1869.16, 512]
  board15396-rtx-3090:
    source: https://github.com/ggml-org/llama.cpp/discussions/15396
    machine: {cards: [RTX 3090], backend: cuda}
    points:
      - [gpt-oss-20b, MXFP4, '', 0, 161.77]
  board15396-rtx-4090:
    source: https://github.com/ggml-org/llama.cpp/discussions/15396
    machine: {cards: [RTX 4090], backend: cuda}
    points:
      - [gpt-oss-20b, MXFP4, '', 0, 221.95]
  board15396-rtx-5060-ti:
    source: https://github.com/ggml-org/llama.cpp/discussions/15396
    machine: {cards: [RTX 5060 Ti 16GB], backend: cuda}
    points:
      - [gpt-oss-20b, MXFP4, '', 0, 111.51]
  board15396-rtx-5080:
    source: https://github.com/ggml-org/llama.cpp/discussions/15396
    machine: {cards: [RTX 5080], backend: cuda}
    points:
      - [gpt-oss-20b, MXFP4, '', 0, 204.85]
  board15396-rtx-5090:
    source: https://github.com/ggml-org/llama.cpp/discussions/15396
    machine: {cards: [RTX 5090], backend: cuda}
    points:
      - [gpt-oss-20b, MXFP4, '', 0, 282.51]
  board15396-rtx-pro-6000-blackwell:
    source: https://github.com/ggml-org/llama.cpp/discussions/15396
    machine: {cards: [RTX PRO 6000 Blackwell], backend: cuda}
    points:
      - [gpt-oss-120b, MXFP4, '', 0, 196.31]
  dual-r9700-126g:
    source: a public file, repository unknown
    machine: {cards: [Radeon AI PRO R9700], backend: rocm}
    points:
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, '', 0, 72.13, 1383.16, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ub 1024, 0, 71.98, 2116.44, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ub 2048, 0, 71.91, 2835.32, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 4, 0, 63.22, 951.26, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 4 -ub 2048, 0, 63.24, 2285.71, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 8, 0, 56.19, 765.9, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 8 -ub 2048, 0, 56.57, 1902.4, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 16, 0, 44.44, 551.18, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 16 -ub 1024, 0, 44.52, 939.39, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 16 -ub 2048, 0, 44.42, 1486.97, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 32, 0, 32.82, 367.32, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 32 -ub 1024, 0, 32.84, 632.96, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 32 -ub 2048, 0, 33.05, 1061.9, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 64, 0, 29.37, 317.67, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 64 -ub 1024, 0, 29.01, 557.69, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 64 -ub 2048, 0, 29.07, 934.93, 2048]
  dual-r9700-126g/1:
    source: a public file, repository unknown
    machine: {cards: [Radeon AI PRO R9700], backend: vulkan}
    points:
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, '', 0, 129.75, 2768.96, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ub 1024, 0, 129.37, 3252.2, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ub 2048, 0, 129.34, 3471.48, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 4, 0, 91.46, 1096.0, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 4 -ub 1024, 0, 91.56, 1626.1, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 4 -ub 2048, 0, 91.59, 2259.38, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 8, 0, 65.73, 746.78, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 8 -ub 1024, 0, 65.57, 1169.33, 2048]
      - [Qwen3.6-35B-A3B, UD-Q5_K_XL, -ncmoe 8 -ub 2048, 0, 65.78, 1688.42, 2048]
  resolute-4060-laptop:
    source: a public file, repository unknown
    machine: {cards: [RTX 4060 Laptop], backend: cuda}
    points:
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, -ncmoe 35 -ub 2048 -ctk q8_0 -ctv q8_0 -t 12, 0, 45.2, 948.86, 8192]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, -ncmoe 34 -ub 2048 -ctk q8_0 -ctv q8_0 -t 12, 0, 45.25, 946.35, 8192]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, -ncmoe 33 -ub 2048 -ctk q8_0 -ctv q8_0 -t 12, 0, 45.26, 953.89, 8192]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, -ncmoe 40 -ub 4096 -b 4096 -ctk q8_0 -ctv q8_0 -t 12, 0, 42.75, 1161.22, 8192]
      - [Qwen3.6-35B-A3B, UD-Q4_K_XL, -ncmoe 38 -ub 4096 -b 4096 -ctk q8_0 -ctv q8_0 -t 12, 0, 43.42, 1167.09, 8192]
  e5-2680v4-rx580:
    source: a public file, repository unknown
    machine: {cards: [Radeon RX 580], backend: vulkan, ram: 68.3, cores: 14}
    points:
      - [Mistral-7B, Q4_K_M, '', 0, 20.6, 115.1, 512]
      - [Qwen3-30B-A3B, Q4_K_M, -ncmoe 40, 0, 7.36, 65.94, 512]
      - [Qwen3-30B-A3B, Q4_K_M, -ncmoe 48, 0, 6.85, 62.23, 512]
      - [Qwen3-30B-A3B, Q4_K_M, -ngl 0, 0, 8.16, 58.63, 512]
  e5-2680v4-rx580/1:
    source: a public file, repository unknown
    machine: {cards: [], ram: 68.3, cores: 14}
    points:
      - [Mistral-7B, Q4_K_M, '', 0, 9.7, 91.1, 512]
  ckey-3060:
    source: a public file, repository unknown
    machine: {cards: [RTX 3060 12GB], backend: cuda, ram: 51.2}
    points:
      - [Qwen3.5-35B-A3B, Q3_K_M, -ncmoe 16, 0, 49.94, 228.4]
      - [Qwen3.5-35B-A3B, Q3_K_M, -ncmoe 32, 0, 43.44, 151.04]
      - [Qwen3.5-35B-A3B, Q3_K_M, -ncmoe 64, 0, 39.21, 124.57]
  getsamsultan-r9700:
    source: https://github.com/getsamsultan/rdna4-local-ai-lab
    machine: {cards: [Radeon AI PRO R9700, Radeon AI PRO R9700, Radeon AI PRO R9700], backend: rocm, ram: 89.6, cores: 16}
    points:
      - [Qwen3-Coder-Next, UD-Q6_K, '', 0, 65.3, 2414, 512]
  getsamsultan-r9700/1:
    source: https://github.com/getsamsultan/rdna4-local-ai-lab
    machine: {cards: [Radeon AI PRO R9700], backend: rocm, ram: 89.6, cores: 16}
    points:
      - [Qwen3.6-35B-A3B, UD-Q4_K_M, '', 0, 75.4, 2292, 512]
  penggu-5070ti:
    source: https://github.com/penggu/ai-workstation-kb
    machine: {cards: [RTX 5070 Ti], backend: cuda, ram: 42.7, pcie: 15.8}
    points:
      - [Qwen3.8-27B, UD-Q4_K_M, -ngl 57 -t 6, 0, 9.7, 907, 512]
      - [Qwen3.8-27B, UD-Q4_K_M, -ngl 49 -t 6, 0, 6.0, 667, 512]
      - [Qwen3.8-27B, UD-Q4_K_M, -ngl 41 -t 6, 0, 4.2, 499, 512]
      - [Qwen3.8-27B, UD-Q4_K_M, -ngl 33 -t 6, 0, 3.2, 397, 512]
      - [Qwen3.8-27B, UD-Q5_K_M, -ngl 46 -t 6, 0, 4.6, 429, 512]
      - [Qwen3.8-27B, UD-Q5_K_M, -ngl 38 -t 6, 0, 3.3, 389, 512]
      - [Qwen3.8-27B, UD-Q5_K_M, -ngl 22 -t 6, 0, 2.2, 260, 512]
      - [Qwen3.8-27B, Q8_0, -ngl 32 -t 6, 0, 1.98, 232.88, 512]
      - [Qwen3.8-27B, Q8_0, -ngl 24 -t 6, 0, 1.61, 205.84, 512]
      - [Qwen3.8-27B, Q8_0, -ngl 16 -t 6, 0, 1.38, 172.69, 512]
      - [Qwen3.8-27B, Q8_0, -ngl 8 -t 6, 0, 1.18, 151.0, 512]
      - [Qwen3.8-27B, UD-IQ3_S, -ctk q8_0 -ctv q8_0, 0, 51.6, 1970, 512]
      - [Qwen3.8-27B, UD-IQ3_S, -ctk q8_0 -ctv q8_0, 16384, 45.2, 1520, 512]
      - [Qwen3.8-27B, UD-IQ3_S, -ctk q8_0 -ctv q8_0, 32768, 42.2, 1146, 512]
      - [Qwen3.8-27B, UD-IQ3_S, -ctk q8_0 -ctv q8_0, 65536, 36.5, 839, 512]
      - [Qwen3.8-27B, UD-IQ3_XXS, '', 0, 54.2]
      - [Qwen3.8-27B, UD-IQ3_XXS, '', 8192, 52.5]
      - [Qwen3.8-27B, UD-IQ3_XXS, '', 16384, 51.3]
      - [Qwen3.8-27B, UD-IQ3_XXS, '', 32768, 47.9]
      - [Qwen3.8-27B, UD-IQ3_XXS, '', 49152, 44.8]
      - [Qwen3.8-27B, UD-IQ4_XS, '', 0, 48.0]
