# What one setting did to a speed, as people have published it. All figures are self-reported.
#
# A machine that is also in speeds.yaml has the same name here, and models come from there or from the catalogue.
# A sweep is the setting, the phase, what its steps share, and the steps. A step is what it adds (flags, or any of the
# shared keys) and its tokens a second. Each later step makes a pair with the first, and only their ratio is used.
# ram is the rated GB/s. Where a report omits a quant, a card or the placement, the likeliest one is given.

3090-ai-maestro:
  source: https://ai-maestro.online/drastically-improve-prompt-processing-speed-for-n-cpu-moe-partially-offloaded-models/
  sweeps:
    - [ubatch, decode, {cards: [RTX 3090], model: gpt-oss-120b, quant: MXFP4, flags: -b 4096 -ncmoe 26},
       [[-ub 512, 32.29], [-ub 4096, 32.38]]]
    - [ubatch, prefill, {cards: [RTX 3090], model: gpt-oss-120b, quant: MXFP4, flags: -b 4096 -ncmoe 26},
       [[-ub 512, 380.27], [-ub 4096, 1682.47]]]
    - [ubatch, prefill, {cards: [RTX 3090], model: gpt-oss-120b, quant: MXFP4, flags: -b 4096 -ncmoe 25},
       [[-ub 256, 240.03], [-ub 2048, 1112.54]]]
    - [ubatch, prefill, {cards: [RTX 3090], model: gpt-oss-120b, quant: MXFP4},
       [[-b 4096 -ub 4096 -ncmoe 26, 1682.47], [-b 8192 -ub 8192 -ncmoe 28, 2090.68]]]
    - [n_cpu_moe, decode, {cards: [RTX 3090], model: gpt-oss-120b, quant: MXFP4},
       [[-ncmoe 26, 32.38], [-ncmoe 28, 30.05]]]
4070ti-hugosmoreira:
  source: https://github.com/hugosmoreira/qwen38-27b-rtx4070ti-windows-benchmark
  sweeps:
    - [ngl, decode, {cards: [RTX 4070 Ti], model: Qwen3.8-27B, quant: IQ4_XS, flags: -t 2 -ctk q8_0 -ctv q8_0},
       [[-ngl 25, 3.45], [-ngl 45, 6.03]]]
    - [ngl, decode, {cards: [RTX 4070 Ti], model: Qwen3.8-27B, quant: IQ4_XS, flags: -t 2 -ctk q8_0 -ctv q8_0},
       [[-ngl 45, 6.03], [-ngl 49, 7.08]]]
    - [cache_type, decode, {cards: [RTX 4070 Ti], model: Qwen3.8-27B, quant: IQ4_XS, flags: -t 2 -ngl 45},
       [[-ctk q8_0 -ctv q8_0, 5.977], [-ctk q4_0 -ctv q4_0, 5.965]]]
    - [mtp, decode, {cards: [RTX 4070 Ti], model: Qwen3.8-27B, quant: IQ4_XS, flags: -t 2 -ngl 40 -ctk q4_0 -ctv q4_0},
       [['', 5.005], [--spec-type draft-mtp --spec-draft-n-max 2, 5.031]]]
    - [mtp, decode, {cards: [RTX 4070 Ti], model: Qwen3.8-27B, quant: IQ4_XS, flags: -t 2 -ngl 40 -ctk q4_0 -ctv q4_0},
       [['', 4.994], [--spec-type draft-mtp --spec-draft-n-max 2, 5.741]]]
    - [depth, decode, {cards: [RTX 4070 Ti], model: Qwen3.8-27B, quant: IQ4_XS, flags: -t 2 -ngl 40 -ctk q4_0 -ctv q4_0},
       [[{depth: 3231}, 4.593], [{depth: 25623}, 2.695]]]
    - [depth, decode, {cards: [RTX 4070 Ti], model: Qwen3.8-27B, quant: IQ4_XS, flags: -t 2 -ngl 40 -ctk q4_0 -ctv q4_0},
       [[{depth: 3231}, 4.593], [{depth: 60015}, 1.569]]]
l4-hanxiao:
  source: https://github.com/hanxiao/Qwen3.6-35B-A3B-MTP-L4
  sweeps:
    - [n_cpu_moe, decode, {cards: [L4], model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_XL, flags: --spec-type draft-mtp --spec-draft-n-max 2 -ub 64},
       [[-ncmoe 4, 67.3], [-ncmoe 0, 80.9]]]
    - [draft_length, decode, {cards: [L4], model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_XL, flags: --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 81], [--spec-draft-n-max 3, 79]]]
    - [draft_length, decode, {cards: [L4], model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_XL, flags: --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 81], [--spec-draft-n-max 6, 70]]]
    - [draft_length, decode, {cards: [L4], model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_XL, flags: --spec-type draft-mtp},
       [[--spec-draft-n-max 1, 75], [--spec-draft-n-max 2, 81]]]
    - [draft_p_min, decode, {cards: [L4], model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_XL, flags: --spec-type draft-mtp},
       [[--spec-draft-n-max 3, 85.5], [--spec-draft-n-max 4 --spec-draft-p-min 0.8, 68.0]]]
4x3090-lotto:
  source: https://github.com/LottoLottoLotto/4x3090-llm-benchmarks
  sweeps:
    - [split_row, decode, {cards: [RTX 3090, RTX 3090, RTX 3090, RTX 3090], pcie: 15.8, build: 9222, model: Qwen3.6-27B, quant: Q6_K, flags: -ctk q8_0 -ctv q8_0},
       [[-sm layer, 33.09], [-sm row, 19.02]]]
    - [split_row, prefill, {cards: [RTX 3090, RTX 3090, RTX 3090, RTX 3090], pcie: 15.8, build: 9222, model: Qwen3.6-27B, quant: Q6_K, flags: -ctk q8_0 -ctv q8_0},
       [[-sm layer, 1632.93], [-sm row, 150.84]]]
    - [quant, decode, {cards: [RTX 3090, RTX 3090, RTX 3090, RTX 3090], pcie: 15.8, model: Gemma-4-12B},
       [[{quant: Q8_0}, 52.9], [{quant: Q4_K_M}, 78.7]]]
    - [quant, decode, {cards: [RTX 3090], pcie: 15.8, model: Qwen3.6-35B-A3B},
       [[{quant: Q4_K_M}, 141.923], [{quant: Q2_K}, 140.627]]]
    - [quant, prefill, {cards: [RTX 3090], pcie: 15.8, model: Qwen3.6-35B-A3B},
       [[{quant: Q4_K_M}, 2344.8], [{quant: Q2_K}, 2245.16]]]
    - [quant, decode, {cards: [RTX 3090], pcie: 15.8, model: Gemma-4-12B},
       [[{quant: Q8_0}, 34.5], [{quant: Q6_K}, 31.5]]]
3060-ddr3:
  source: https://github.com/castlen3/rtx3060-qwen3.6-35b-guide
  sweeps:
    - [ngl, decode, {cards: [RTX 3060 12GB], pcie: 15.8, model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_M, flags: -ncmoe 41 -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 2},
       [[-ngl 20, 9.83], [-ngl 40, 18.29]]]
    - [n_cpu_moe, decode, {cards: [RTX 3060 12GB], pcie: 15.8, model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_M, flags: -ngl 40 -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 3},
       [[-ncmoe 41, 20.8], [-ncmoe 24, 25.99]]]
    - [draft_length, decode, {cards: [RTX 3060 12GB], pcie: 15.8, model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_M, flags: -ngl 40 -ncmoe 41 -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 1, 19.13], [--spec-draft-n-max 3, 20.8]]]
    - [threads, decode, {cards: [RTX 3060 12GB], pcie: 15.8, model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_M, flags: -ngl 0 -dev none -ctk q8_0 -ctv q8_0 --spec-type draft-mtp --spec-draft-n-max 2},
       [[-t 4, 7.99], [-t 8, 10.88]]]
    - [threads, prefill, {cards: [RTX 3060 12GB], pcie: 15.8, model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_M, flags: -ngl 0 -dev none -ctk q8_0 -ctv q8_0 --spec-type draft-mtp --spec-draft-n-max 2},
       [[-t 4, 22.59], [-t 8, 37.06]]]
epyc-bkataru:
  source: https://bkataru.github.io/igllama/showcase/qwen35-35b/
  sweeps:
    - [threads, decode, {cards: [RTX 3060 12GB], model: Qwen3.5-35B-A3B, quant: UD-Q4_K_XL, flags: -ngl 0 -dev none},
       [[-t 2, 2.14], [-t 8, 5.56]]]
    - [threads, decode, {cards: [RTX 3060 12GB], model: Qwen3.5-35B-A3B, quant: UD-Q4_K_XL, flags: -ngl 0 -dev none},
       [[-t 8, 5.56], [-t 16, 2.86]]]
5080-gaztrabisme:
  source: https://github.com/gaztrabisme/llm-server
  sweeps:
    - [threads, decode, {cards: [RTX 5080], ram: 76.8, model: Qwen3-Coder-Next, quant: Q8_0, flags: -cmoe},
       [[-t 8, 21.9], [-t 16, 17.3]]]
9070xt:
  source: https://github.com/kr4ckhe4d/local-llm-benchmarks
  sweeps:
    - [threads, decode, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.6-35B-A3B, quant: Q4_K_M, flags: -ncmoe 36},
       [[-t 16, 34.0], [-t 32, 23.6]]]
    - [ubatch, prefill, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.6-35B-A3B, quant: Q4_K_M, flags: -ncmoe 40 -b 2048},
       [[-ub 256, 416.1], [-ub 1024, 1198.0]]]
    - [ubatch, prefill, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.8-27B, quant: Q3_K_M, flags: -ctk q8_0 -ctv q8_0},
       [[-ub 256, 1180.7], [-ub 1024, 1306.9]]]
    - [cache_type, decode, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.8-27B, quant: Q3_K_M, depth: 32768},
       [[-ctk q8_0 -ctv q8_0, 27.04], [-ctk q4_0 -ctv q4_0, 20.78]]]
    - [cache_type, decode, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.8-27B, quant: Q3_K_M, depth: 8192},
       [[-ctk q8_0 -ctv q8_0, 30.64], [-ctk q4_0 -ctv q4_0, 27.8]]]
    - [kv_offload, decode, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.6-35B-A3B, quant: Q4_K_M, depth: 32768, flags: -ncmoe 40 -ctk q8_0 -ctv q8_0},
       [['', 28.8], [-nkvo, 14.7]]]
    - [kv_offload, decode, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.6-35B-A3B, quant: Q4_K_M, depth: 131072, flags: -ncmoe 40 -ctk q8_0 -ctv q8_0},
       [['', 22.2], [-nkvo, 7.7]]]
    - [depth, decode, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: GLM-4.7-Flash, quant: UD-Q4_K_XL, flags: -ncmoe 12 -ub 1024 -ctk q8_0 -ctv q8_0},
       [['', 42.2], [{depth: 32768}, 29.5]]]
    - [depth, prefill, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: GLM-4.7-Flash, quant: UD-Q4_K_XL, flags: -ncmoe 12 -ub 1024 -ctk q8_0 -ctv q8_0},
       [['', 1608.2], [{depth: 32768}, 190.2]]]
    - [flash_attn, decode, {cards: [Radeon RX 9070 XT], backend: vulkan, ram: 51.2, model: gpt-oss-20b, quant: MXFP4, flags: -b 512},
       [[-fa off, 178.0], [-fa on, 180.7]]]
    - [flash_attn, prefill, {cards: [Radeon RX 9070 XT], backend: vulkan, ram: 51.2, model: gpt-oss-20b, quant: MXFP4, flags: -b 512},
       [[-fa off, 3775], [-fa on, 4921]]]
    - [depth, prefill, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.5-9B, quant: Q8_0, flags: -ctk q8_0 -ctv q8_0 -ub 1024},
       [['', 4353.5], [{depth: 32768}, 1742.2], [{depth: 131072}, 630.4]]]
    - [depth, decode, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.5-9B, quant: Q8_0, flags: -ctk q8_0 -ctv q8_0},
       [['', 56.6], [{depth: 32768}, 49.1], [{depth: 131072}, 35.7]]]
    - [n_cpu_moe, prefill, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: GLM-4.7-Flash, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0 -ub 1024},
       [[-ncmoe 28, 1243.6], [-ncmoe 12, 1571.9]]]
    - [n_cpu_moe, decode, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: GLM-4.7-Flash, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0},
       [[-ncmoe 28, 28.7], [-ncmoe 12, 43.3]]]
    - [ubatch, prefill, {cards: [Radeon RX 9070 XT], backend: rocm, ram: 51.2, model: Qwen3.5-9B, quant: Q8_0},
       [[-ub 256, 3884.6], [-ub 1024, 4423.4]]]
5060ti-jinergenkai:
  source: https://github.com/jinergenkai/qwen36-16gb-opencode
  sweeps:
    - [load_mode, prefill, {cards: [RTX 5060 Ti 16GB], model: Qwen3.6-35B-A3B, quant: UD-Q4_K_XL, flags: -b 2048 -ub 2048 -ncmoe 26 -ctk q8_0 -ctv q8_0},
       [['', 700], [--load-mode none, 1600]]]
3060-msb-msb:
  source: https://github.com/msb-msb/insiderllm-bench-results
  sweeps:
    - [load_mode, prefill, {cards: [RTX 3060 12GB], ram: 34.1, pcie: 15.8, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -ncmoe 24 -b 512},
       [['', 411.5], [--no-mmap, 528.7]]]
    - [n_cpu_moe, decode, {cards: [RTX 3060 12GB], ram: 34.1, pcie: 15.8, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -t 4},
       [[-ncmoe 40, 28.12], [-ncmoe 24, 38.55]]]
    - [n_cpu_moe, prefill, {cards: [RTX 3060 12GB], ram: 34.1, pcie: 15.8, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -t 4},
       [[-ncmoe 40, 242.1], [-ncmoe 24, 365.0]]]
    - [draft_model, decode, {cards: [RTX 3060 12GB], ram: 34.1, pcie: 15.8, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -t 4 -ncmoe 24},
       [['', 38.25], [{draft: 'Qwen3.5-0.8B:Q8_0', flags: -ngld 99 --spec-type draft-simple --spec-draft-n-max 15}, 15.92]]]
5070ti-setupai:
  source: https://setupai.cc/update/79-ts-6d332fbe
  sweeps:
    - [n_cpu_moe, decode, {cards: [RTX 5070 Ti], model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M},
       [[-cmoe, 51], [-ncmoe 20, 79]]]
2x4090-pr19378:
  source: https://github.com/ggml-org/llama.cpp/pull/19378
  sweeps:
    - [split_tensor, decode, {cards: [RTX 4090, RTX 4090], model: Gemma-4-26B-A4B, quant: Q4_0},
       [[-sm layer, 197.11], [-sm tensor, 138.76]]]
    - [split_tensor, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-26B-A4B, quant: Q4_0},
       [[-sm layer, 12917.31], [-sm tensor, 3245.69]]]
    - [split_tensor, decode, {cards: [RTX 4090, RTX 4090], model: Gemma-4-26B-A4B, quant: Q4_0, depth: 65536},
       [[-sm layer, 146.11], [-sm tensor, 118.64]]]
    - [split_tensor, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-26B-A4B, quant: Q4_0, depth: 65536},
       [[-sm layer, 6714.55], [-sm tensor, 2575.19]]]
    - [depth, decode, {cards: [RTX 4090, RTX 4090], model: Gemma-4-26B-A4B, quant: Q4_0, flags: -sm layer},
       [['', 197.11], [{depth: 65536}, 146.11]]]
    - [depth, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-26B-A4B, quant: Q4_0, flags: -sm layer},
       [['', 12917.31], [{depth: 65536}, 6714.55]]]
    - [split_tensor, decode, {cards: [RTX 4090, RTX 4090], model: Gemma-4-31B, quant: Q4_K_M},
       [[-sm layer, 43.81], [-sm tensor, 59.45]]]
    - [split_tensor, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-31B, quant: Q4_K_M},
       [[-sm layer, 4475.39], [-sm tensor, 2725.37]]]
    - [split_tensor, decode, {cards: [RTX 4090, RTX 4090], model: Gemma-4-31B, quant: Q4_K_M, depth: 65536},
       [[-sm layer, 34.03], [-sm tensor, 48.8]]]
    - [split_tensor, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-31B, quant: Q4_K_M, depth: 65536},
       [[-sm layer, 2100.01], [-sm tensor, 1760.9]]]
    - [depth, decode, {cards: [RTX 4090, RTX 4090], model: Gemma-4-31B, quant: Q4_K_M, flags: -sm layer},
       [['', 43.81], [{depth: 65536}, 34.03]]]
    - [depth, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-31B, quant: Q4_K_M, flags: -sm layer},
       [['', 4475.39], [{depth: 65536}, 2100.01]]]
    - [split_tensor, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-26B-A4B, quant: Q4_0, flags: -b 512},
       [[-sm layer, 8682.29], [-sm tensor, 3428.43]]]
    - [batch, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-26B-A4B, quant: Q4_0},
       [[-b 512, 8682.29], [-b 2048, 12917.31]]]
    - [split_tensor, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-31B, quant: Q4_K_M, flags: -b 512},
       [[-sm layer, 2998.02], [-sm tensor, 2846.09]]]
    - [batch, prefill, {cards: [RTX 4090, RTX 4090], model: Gemma-4-31B, quant: Q4_K_M},
       [[-b 512, 2998.02], [-b 2048, 4475.39]]]
qwen38mtp-jackwwg83-rtx5060ti16gb:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [split_tensor, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 -b 512},
       [[-sm layer, 22.58], [-sm tensor, 38.37]]]
    - [split_tensor, prefill, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 -b 512},
       [[-sm layer, 926.96], [-sm tensor, 1028.04]]]
    - [split_tensor, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 3},
       [[-sm layer, 47.5], [-sm tensor, 69.3]]]
    - [draft_p_min, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 -sm tensor --spec-type draft-mtp --spec-draft-n-max 4},
       [['', 71.3], [--spec-draft-p-min 0.6, 46.2]]]
    - [mtp, prefill, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, depth: 16000, flags: -ctk q4_0 -ctv q4_0 -sm tensor},
       [['', 3089], [--spec-type draft-mtp --spec-draft-n-max 3, 2817]]]
    - [mtp, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0},
       [['', 22.1], [--spec-type draft-mtp --spec-draft-n-max 2, 42.8]]]
    - [draft_length, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 42.8], [--spec-draft-n-max 3, 47.5], [--spec-draft-n-max 4, 45.2]]]
    - [mtp, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 -sm tensor},
       [['', 37.1], [--spec-type draft-mtp --spec-draft-n-max 2, 65.9]]]
    - [draft_length, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 -sm tensor --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 65.9], [--spec-draft-n-max 3, 69.3], [--spec-draft-n-max 4, 71.3], [--spec-draft-n-max 6, 56.2]]]
    - [depth, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], pcie: 7.9, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 -sm tensor},
       [[{depth: 4075}, 36.24], [{depth: 32467}, 32.38], [{depth: 129781}, 23.7]]]
qwen38mtp-lyesrock-teslap40:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, prefill, {cards: [Tesla P40, Tesla P40], model: Qwen3.8-27B, quant: UD-Q5_K_XL, depth: 10000, flags: -ctk q4_0 -ctv q4_0},
       [['', 354], [--spec-type draft-mtp --spec-draft-n-max 4 --spec-draft-p-min 0.75, 295]]]
    - [mtp, decode, {cards: [Tesla P40, Tesla P40], model: Qwen3.6-35B-A3B-MTP, quant: UD-Q5_K_XL},
       [['', 49.6], [--spec-type draft-mtp --spec-draft-n-max 4 --spec-draft-p-min 0.75, 67.1]]]
    - [mtp, decode, {cards: [Tesla P40, Tesla P40], model: Qwen3.8-27B, quant: UD-Q5_K_XL, flags: -ctk q4_0 -ctv q4_0},
       [['', 11.7], [--spec-type draft-mtp --spec-draft-p-min 0.75 --spec-draft-n-max 2, 21.1], [--spec-type draft-mtp --spec-draft-p-min 0.75 --spec-draft-n-max 4, 22.6]]]
qwen38mtp-taco-devs-rtx5090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [draft_length, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 118.9], [--spec-draft-n-max 4, 135.0]]]
    - [draft_p_min, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 4},
       [['', 129.8], [--spec-draft-p-min 0.7, 95.9]]]
    - [mtp, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0},
       [['', 61.4], [--spec-type draft-mtp --spec-draft-n-max 2, 118.9]]]
    - [draft_length, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 118.9], [--spec-draft-n-max 1, 94.2], [--spec-draft-n-max 3, 127.9], [--spec-draft-n-max 6, 127.5]]]
    - [draft_p_min, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0 --spec-type draft-mtp --spec-draft-n-max 4},
       [['', 129.8], [--spec-draft-p-min 0.3, 131.3], [--spec-draft-p-min 0.5, 111.8], [--spec-draft-p-min 0.85, 96.1]]]
qwen38mtp-jaisusx-rtx5060ti:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 5060 Ti 16GB], model: Qwen3.8-27B, quant: IQ4_XS, flags: -ctk q4_0 -ctv q4_0},
       [['', 25.2], [-ngl 60 --spec-type draft-mtp --spec-draft-n-max 4, 20.3]]]
    - [mtp, decode, {cards: [RTX 5060 Ti 16GB], model: Qwen3.8-27B, quant: IQ4_XS, flags: -ctk q4_0 -ctv q4_0},
       [['', 25.9], [--spec-type draft-mtp --spec-draft-n-max 2, 50.0]]]
    - [draft_length, decode, {cards: [RTX 5060 Ti 16GB], model: Qwen3.8-27B, quant: IQ4_XS, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 50.0], [--spec-draft-n-max 3, 53.6], [--spec-draft-n-max 4, 59.3]]]
    - [draft_p_min, decode, {cards: [RTX 5060 Ti 16GB], model: Qwen3.8-27B, quant: IQ4_XS, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 4},
       [['', 59.3], [--spec-draft-p-min 0.65, 52.5]]]
qwen38mtp-dcrey7-rtx3090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [quant, decode, {cards: [RTX 3090], model: Qwen3.8-27B, flags: -ctk q4_0 -ctv q4_0},
       [[{quant: UD-Q4_K_XL}, 43.9], [{quant: Q2_K}, 52.4]]]
    - [mtp, decode, {cards: [RTX 3090], model: Qwen3.8-27B, quant: UD-Q4_K_XL},
       [['', 43.9], [--spec-type draft-mtp --spec-draft-n-max 2, 79.6]]]
    - [mtp, decode, {cards: [RTX 3090], model: Qwen3.8-27B, quant: Q2_K},
       [['', 52.4], [--spec-type draft-mtp --spec-draft-n-max 2, 85.6]]]
qwen38mtp-ntindle-rtx3080:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [draft_length, decode, {cards: [RTX 3080 10GB], model: Qwen3.8-27B, quant: IQ2_XXS, flags: -ctk q8_0 -ctv q8_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 65.7], [--spec-draft-n-max 4, 55.6]]]
    - [mtp, decode, {cards: [RTX 3080 10GB], model: Qwen3.8-27B, quant: IQ2_XXS, flags: -ctk q8_0 -ctv q8_0},
       [['', 44.8], [--spec-type draft-mtp --spec-draft-n-max 2, 65.7]]]
    - [draft_length, decode, {cards: [RTX 3080 10GB], model: Qwen3.8-27B, quant: IQ2_XXS, flags: -ctk q8_0 -ctv q8_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 65.7], [--spec-draft-n-max 3, 62.8]]]
5090-ai-radar:
  source: https://ai-radar.it/article/qwen3-6-35b-a3b-con-mtp-analisi-delle-performance-su-hardware-locale
  sweeps:
    - [mtp, decode, {cards: [RTX 5090], model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_XL},
       [['', 215], [--spec-type draft-mtp --spec-draft-n-max 3, 228.83]]]
1337hero-7900xtx:
  source: https://github.com/1337hero/rx7900xtx-llama-bench-vulcan
  sweeps:
    - [card_count, decode, {backend: vulkan, model: Llama-2-7B, quant: Q4_0, flags: -b 512},
       [[{cards: [Radeon RX 7900 XTX]}, 172.86], [{cards: [Radeon RX 7900 XTX, Radeon RX 7900 XTX]}, 129.8]]]
    - [card_count, prefill, {backend: vulkan, model: Llama-2-7B, quant: Q4_0, flags: -b 512},
       [[{cards: [Radeon RX 7900 XTX]}, 3290.92], [{cards: [Radeon RX 7900 XTX, Radeon RX 7900 XTX]}, 2546.13]]]
3090-club-1111:
  source: https://github.com/noonghunna/club-3090/issues/1111
  sweeps:
    - [depth, prefill, {cards: [RTX 3090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0},
       [[{depth: 3000}, 992.9], [{depth: 63000}, 539.7]]]
3090-msb-msb:
  source: https://github.com/msb-msb/insiderllm-bench-results
  sweeps:
    - [ram_speed, decode, {cards: [RTX 3090], pcie: 31.5, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -b 512 -t 8 -ncmoe 40},
       [[{ram: 34.1}, 36.84], [{ram: 48}, 46.46]]]
    - [ram_speed, prefill, {cards: [RTX 3090], pcie: 31.5, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -b 512 -t 8 -ncmoe 40},
       [[{ram: 34.1}, 375.2], [{ram: 48}, 484.5]]]
    - [ram_speed, decode, {cards: [RTX 3090], pcie: 31.5, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -b 512 -t 8 -ncmoe 20},
       [[{ram: 34.1}, 60.4], [{ram: 48}, 73.43]]]
    - [ram_speed, prefill, {cards: [RTX 3090], pcie: 31.5, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -b 512 -t 8 -ncmoe 20},
       [[{ram: 34.1}, 640.3], [{ram: 48}, 811.7]]]
    - [n_cpu_moe, decode, {cards: [RTX 3090], ram: 48, pcie: 31.5, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -b 512 -t 8},
       [[-ncmoe 20, 73.43], ['', 162.9]]]
    - [n_cpu_moe, prefill, {cards: [RTX 3090], ram: 48, pcie: 31.5, model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -b 512 -t 8},
       [[-ncmoe 20, 811.7], ['', 3768.8]]]
    - [pcie, decode, {cards: [RTX 3090], model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -b 512},
       [[{pcie: 15.8}, 161.75], [{pcie: 31.5}, 162.93]]]
    - [pcie, prefill, {cards: [RTX 3090], model: Qwen3.6-35B-A3B, quant: UD-Q4_K_M, flags: -b 512},
       [[{pcie: 15.8}, 3750.9], [{pcie: 31.5}, 3767.7]]]
cmp50-manglobite:
  source: https://github.com/Manglobite/inference-cmp50-rtx2080-qwen36-35b-a3b-mtp-q4_k_p
  sweeps:
    - [tensor_split, decode, {cards: [CMP 50HX, RTX 2080 Ti, CMP 50HX], model: Qwen3.6-35B-A3B-MTP, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0 -b 1024 -ub 448 --spec-type draft-mtp --spec-draft-n-max 1},
       [['-ts 1,3,1', 61.28], ['-dev CUDA0,CUDA2,CUDA1 -ts 1,1,2.5', 84.47]]]
qwen38mtp-sudoingx-rtx3090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 3090], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0},
       [['', 31.0], [--spec-type draft-mtp --spec-draft-n-max 2, 41.3]]]
qwen38mtp-sudoingx-rtx5090laptop:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 5090 Laptop], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0},
       [['', 36.7], [--spec-type draft-mtp --spec-draft-n-max 2, 50.9]]]
qwen38mtp-spadav-rtx4090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 4090], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0},
       [['', 47.7], [--spec-type draft-mtp --spec-draft-n-max 2, 76.3]]]
qwen38mtp-rkvhtd-rtx4090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 4090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0},
       [['', 36.1], [--spec-type draft-mtp --spec-draft-n-max 2, 74.8]]]
qwen38mtp-lingster-rtx6000ada:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 6000 Ada], model: Qwen3.8-27B, quant: UD-Q8_K_XL, flags: -ctk q8_0 -ctv q8_0},
       [['', 26.7], [--spec-type draft-mtp --spec-draft-n-max 2, 52.5]]]
    - [draft_length, decode, {cards: [RTX 6000 Ada], model: Qwen3.8-27B, quant: UD-Q8_K_XL, flags: -ctk q8_0 -ctv q8_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 52.5], [--spec-draft-n-max 3, 60.7], [--spec-draft-n-max 4, 64.1], [--spec-draft-n-max 6, 58.6]]]
qwen38mtp-guilherme-3xrtx3090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 3090, RTX 3090, RTX 3090], model: Qwen3.8-27B, quant: UD-Q6_K_XL, flags: -ctk q8_0 -ctv q8_0 -sm tensor},
       [['', 49.1], [--spec-type draft-mtp --spec-draft-n-max 2, 81.1]]]
    - [draft_length, decode, {cards: [RTX 3090, RTX 3090, RTX 3090], model: Qwen3.8-27B, quant: UD-Q6_K_XL, flags: -ctk q8_0 -ctv q8_0 -sm tensor --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 81.1], [--spec-draft-n-max 3, 95.6], [--spec-draft-n-max 4, 94.9], [--spec-draft-n-max 6, 88.7]]]
qwen38mtp-tomertec-2xrx9070:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [Radeon RX 9070, Radeon RX 9070], backend: vulkan, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0},
       [['', 22.1], [--spec-type draft-mtp --spec-draft-n-max 2, 41.6]]]
qwen38mtp-ajnytebot-r9700:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [Radeon AI PRO R9700], backend: vulkan, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0},
       [['', 27.0], [--spec-type draft-mtp --spec-draft-n-max 2, 43.3]]]
    - [draft_length, decode, {cards: [Radeon AI PRO R9700], backend: vulkan, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 43.3], [--spec-draft-n-max 4, 47.4]]]
qwen38mtp-shiwuxiu-radeon8060s:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [Radeon 8060S], backend: vulkan, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0},
       [['', 11.5], [--spec-type draft-mtp --spec-draft-n-max 2, 23.7]]]
    - [draft_length, decode, {cards: [Radeon 8060S], backend: vulkan, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 23.7], [--spec-draft-n-max 4, 23.5]]]
qwen38mtp-davidglogan-radeon890m:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [Radeon 890M], backend: vulkan, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0},
       [['', 2.7], [--spec-type draft-mtp --spec-draft-n-max 2, 5.7]]]
    - [draft_length, decode, {cards: [Radeon 890M], backend: vulkan, model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 5.7], [--spec-draft-n-max 3, 7.0], [--spec-draft-n-max 4, 7.4]]]
qwen38mtp-commdata2338-rtxpro6000blackwell:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX PRO 6000 Blackwell], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0},
       [['', 63.8], [--spec-type draft-mtp --spec-draft-n-max 2, 91.5]]]
    - [draft_length, decode, {cards: [RTX PRO 6000 Blackwell], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 91.5], [--spec-draft-n-max 4, 85.7]]]
qwen38mtp-hypertectonic-rtx5090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: Q6_K, flags: -ctk q4_0 -ctv q4_0},
       [['', 61.9], [--spec-type draft-mtp --spec-draft-n-max 2, 130.0]]]
qwen38mtp-hypertectonic-rtx3090ti:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 3090 Ti], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0},
       [['', 42.0], [--spec-type draft-mtp --spec-draft-n-max 2, 60.9]]]
qwen38mtp-hauntedhost-rtx3090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 3090], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q8_0 -ctv q8_0},
       [['', 41.3], [--spec-type draft-mtp --spec-draft-n-max 2, 63.5]]]
qwen38mtp-kdrapel-rx9060xt:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [Radeon RX 9060 XT 16GB], backend: rocm, model: Qwen3.8-27B, quant: IQ3_XXS, flags: -ctk q4_0 -ctv q4_0},
       [['', 15.2], [--spec-type draft-mtp --spec-draft-n-max 2, 28.7]]]
    - [draft_length, decode, {cards: [Radeon RX 9060 XT 16GB], backend: rocm, model: Qwen3.8-27B, quant: IQ3_XXS, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 28.7], [--spec-draft-n-max 3, 30.7], [--spec-draft-n-max 4, 30.9]]]
qwen38mtp-paulomcg-rtx5090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0},
       [['', 69.3], [--spec-type draft-mtp --spec-draft-n-max 4, 129.1]]]
    - [draft_p_min, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q8_0 -ctv q8_0 --spec-type draft-mtp --spec-draft-n-max 4},
       [['', 129.1], [--spec-draft-p-min 0.6, 123.9]]]
qwen38mtp-anstaendig-rtx5090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 5090], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0},
       [['', 76.9], [--spec-type draft-mtp --spec-draft-n-max 2, 155.5]]]
qwen38mtp-awilliamson-rtxpro6000blackwellmaxq:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX PRO 6000 Blackwell Max-Q], model: Qwen3.8-27B, quant: Q8_0, flags: -ctk q4_0 -ctv q4_0},
       [['', 45.7], [--spec-type draft-mtp --spec-draft-n-max 2, 97.1]]]
    - [draft_length, decode, {cards: [RTX PRO 6000 Blackwell Max-Q], model: Qwen3.8-27B, quant: Q8_0, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 97.1], [--spec-draft-n-max 1, 73.9], [--spec-draft-n-max 3, 101.0], [--spec-draft-n-max 4, 108.1], [--spec-draft-n-max 5, 103.5]]]
    - [draft_p_min, decode, {cards: [RTX PRO 6000 Blackwell Max-Q], model: Qwen3.8-27B, quant: Q8_0, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 5},
       [['', 103.5], [--spec-draft-p-min 0.4, 110.9], [--spec-draft-p-min 0.6, 110.9], [--spec-draft-p-min 0.8, 99.2]]]
qwen38mtp-mgoswick-2xrtx5060ti:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0 -sm tensor},
       [['', 38.3], [--spec-type draft-mtp --spec-draft-n-max 2, 72.0]]]
    - [draft_length, decode, {cards: [RTX 5060 Ti 16GB, RTX 5060 Ti 16GB], model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0 -sm tensor --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 72.0], [--spec-draft-n-max 3, 76.0], [--spec-draft-n-max 4, 76.0]]]
qwen38mtp-splizard-rx7900xtx:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [Radeon RX 7900 XTX], backend: vulkan, model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0},
       [['', 28.8], [--spec-type draft-mtp --spec-draft-n-max 2, 57.9]]]
    - [draft_length, decode, {cards: [Radeon RX 7900 XTX], backend: vulkan, model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 57.9], [--spec-draft-n-max 3, 70.7], [--spec-draft-n-max 4, 70.2]]]
    - [draft_p_min, decode, {cards: [Radeon RX 7900 XTX], backend: vulkan, model: Qwen3.8-27B, quant: Q4_K_M, flags: -ctk q4_0 -ctv q4_0 --spec-type draft-mtp --spec-draft-n-max 4},
       [['', 70.2], [--spec-draft-p-min 0.6, 60.7]]]
qwen38mtp-plyra-rtx5080-rtx3090:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 5080, RTX 3090], model: Qwen3.8-27B, quant: UD-Q4_K_XL, flags: -ctk q4_0 -ctv q4_0 -sm tensor},
       [['', 55.6], [--spec-type draft-mtp --spec-draft-n-max 2, 92.9]]]
qwen38mtp-eny66n-rtx5060laptop:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [RTX 5060 Laptop], model: Qwen3.8-27B, quant: IQ4_XS, flags: -ctk q4_0 -ctv q4_0 -ngl 25},
       [['', 4.2], [--spec-type draft-mtp --spec-draft-n-max 2, 7.3]]]
qwen38mtp-cameron-teslav10032gb:
  source: https://github.com/sudoingX/qwen38-mtp
  sweeps:
    - [mtp, decode, {cards: [Tesla V100 32GB], model: Qwen3.8-27B, quant: Q4_K_M},
       [['', 33.6], [--spec-type draft-mtp --spec-draft-n-max 2, 48.1]]]
    - [draft_length, decode, {cards: [Tesla V100 32GB], model: Qwen3.8-27B, quant: Q4_K_M, flags: --spec-type draft-mtp},
       [[--spec-draft-n-max 2, 48.1], [--spec-draft-n-max 1, 46.5], [--spec-draft-n-max 3, 43.9], [--spec-draft-n-max 4, 44.1], [--spec-draft-n-max 6, 34.0]]]
    - [draft_p_min, decode, {cards: [Tesla V100 32GB], model: Qwen3.8-27B, quant: Q4_K_M, flags: --spec-type draft-mtp --spec-draft-n-max 4},
       [['', 44.1], [--spec-draft-p-min 0.6, 41.8]]]
4070laptop:
  source: https://github.com/ghost91-/llama-bench
  sweeps:
    - [ubatch, prefill, {cards: [RTX 4070 Laptop], model: Qwen3.6-35B-A3B, quant: UD-Q4_K_XL, flags: -ncmoe 40 -b 4096},
       [[-ub 512, 425.2], [-ub 1024, 692.3], [-ub 2048, 1079.4], [-ub 4096, 1476.0]]]
    - [ubatch, prefill, {cards: [RTX 4070 Laptop], model: Gemma-4-26B-A4B, quant: UD-Q4_K_XL, flags: -ncmoe 30 -b 4096},
       [[-ub 512, 523.6], [-ub 1024, 877.7], [-ub 2048, 1357.9]]]
    - [ubatch, prefill, {cards: [RTX 4070 Laptop], model: Qwen3-Coder-Next, quant: UD-Q4_K_XL, flags: -ncmoe 48 -b 4096},
       [[-ub 512, 232.2], [-ub 1024, 365.0], [-ub 2048, 551.7], [-ub 4096, 772.8]]]
