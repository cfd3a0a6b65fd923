# Published scores, from which `python -m tests.fit.ability_fit` fits `ability.yaml`. docs/ability.md has the method.
# All are figures that others reported. Many were read in copies of the page that is named, and some names were changed
# to those of the models' files. Each model is listed at the effort that its maker reports.
#
# date      when the scores were published or, for a leaderboard or a collection, read
# licence   under which they may be passed on. Nothing here is from Artificial Analysis, which forbids that, or under
#           a share-alike licence
# by        independent, or maker: a model's maker, or a rival who compares it with their own
# scores    by benchmark, a name in `ability.yaml`, and then by model; in percent, or in the benchmark's own points

- title: Epoch AI, Capabilities Index
  url: https://epoch.ai/data/eci-documentation
  date: 2026-08-16
  licence: CC BY 4.0
  by: independent
  scores:
    Epoch Capabilities Index:
      {Kimi-K3: 157.01, DeepSeek-V4-Flash-0731: 152.53, GLM-5.2: 152.21, Kimi-K2.6: 151.11, Kimi-K2.7-Code: 150.54,
       Inkling: 149.54, DeepSeek-V4-Pro: 149.07, MiniMax-M3: 148.74, Kimi-K2.5: 148.06, MiniMax-M2.5: 146.66,
       DeepSeek-V3.2: 146.37, GLM-5: 146.12, MiniMax-M2.7: 145.89, Kimi-K2-Thinking: 145.86, DeepSeek-V3.2-Exp: 144.79,
       Qwen3-235B-A22B-Thinking-2507: 144.61, GLM-4.7: 143.71, Qwen3.6-35B-A3B: 143.5,
       Nemotron-3-Ultra-550B-A55B: 142.83, Mistral-Medium-3.5: 142.64, Gemma-4-31B: 142.28, DeepSeek-R1-0528: 141.79,
       GLM-4.6: 140.86, gpt-oss-120b: 140.48, Kimi-K2: 140.32, DeepSeek-R1: 139.51, Qwen3-235B-A22B: 139.46,
       Qwen3-235B-A22B-Instruct-2507: 138.84, DeepSeek-V3-0324: 136.86, Magistral-Small-2506: 132.91,
       DeepSeek-V3: 132.87, Llama-4-Maverick-17B-128E: 132.84, Phi-4: 130.84, Gemma-3-27B: 130.83,
       Llama-4-Scout-17B-16E: 130.32, Qwen2.5-72B: 128.76, Llama-3.1-405B: 128.73, Mistral-Large-2411: 128.54,
       Mistral-Small-3.1-24B-2503: 127.46, Mistral-Large-2407: 127.24, Llama-3.3-70B: 127.2, Llama-3.2-90B: 125.38,
       Llama-3.1-70B: 125.2, Mistral-Nemo-2407: 117.91, Llama-3.1-8B: 114.92}

- title: Arena leaderboards, with style control, as archived by Scarlett9826
  url: https://github.com/Scarlett9826/arena-ai-leaderboards
  date: 2026-08-19
  licence: CC BY 4.0
  by: independent
  scores:
    Arena text:
      {Kimi-K3: 1489.7, GLM-5.3: 1483.8, GLM-5.2: 1470.4, glm-5.1: 1467.7, mimo-v2.5-pro: 1467.2,
       DeepSeek-V4-Pro-0813: 1462.2, kimi-k2.6: 1460.5, hy3: 1457.5, glm-5: 1456.8, DeepSeek-V4-Pro: 1455.1,
       gemma-4-31b: 1451.4, Kimi-K2.5: 1450.1, minimax-m3: 1442.3, qwen3.5-397b-a17b: 1442, glm-4.7: 1441.5,
       inkling: 1439.8, gemma-4-26b-a4b: 1438.3, DeepSeek-V4-Flash: 1438.3, mimo-v2.5: 1433.6,
       Kimi-K2-Thinking: 1429.9, mistral-medium-3.5: 1426.8, Muse-Glimmer-30B: 1426.5,
       Nemotron-3-Ultra-550B-A55B: 1425.9, DeepSeek-V3.2-Exp: 1424.9, glm-4.6: 1424.3,
       qwen3-235b-a22b-instruct-2507: 1422.7, DeepSeek-V3.2: 1422.6, deepseek-r1-0528: 1421.9, Kimi-K2: 1417.8,
       Kimi-K2-0905: 1417.8, DeepSeek-V3.1-Terminus: 1417.1, qwen3.5-122b-a10b: 1417, minimax-m2.7: 1416.4,
       DeepSeek-V3.1: 1416.3, qwen3-vl-235b-a22b-instruct: 1414.4, mistral-large-3: 1414, Hy3-preview: 1412.2,
       glm-4.5: 1411, qwen3.5-27b: 1407.9, Inkling-Small: 1405.1, qwen3-next-80b-a3b-instruct: 1400.7,
       longcat-flash-chat: 1400.7, qwen3-235b-a22b-thinking-2507: 1398.9, deepseek-r1: 1398.1,
       deepseek-v3-0324: 1395.5, qwen3.5-35b-a3b: 1395.3, qwen3-vl-235b-a22b-thinking: 1395, step-3.5-flash: 1394.5,
       minimax-m2.5: 1390.4, qwen3-coder-480b-a35b-instruct: 1387.7, MiMo-V2-Flash: 1386.5, MiniMax-M2.1: 1384,
       qwen3-30b-a3b-instruct-2507: 1383.3, trinity-large-preview: 1378.7, glm-4.6v: 1377.1, qwen3-235b-a22b: 1374.7,
       glm-4.5-air: 1372.8, qwen3-next-80b-a3b-thinking: 1369, trinity-large-thinking: 1369, glm-4.7-flash: 1367.3,
       gemma-3-27b-it: 1365.9, minimax-m1: 1363.1, Nemotron-3-Super-120B-A12B: 1360.3, deepseek-v3: 1358.4,
       Mistral-Small-3.2-24B-2506: 1356.9, intellect-3: 1355.8, command-a-03-2025: 1353.8, glm-4.5v: 1353.4,
       gpt-oss-120b: 1352.1, step-3: 1348.4, Nemotron-3.5-Lightning-30B-A3B: 1348,
       llama-3.1-nemotron-ultra-253b-v1: 1347.5, qwen3-32b: 1347, ling-flash-2.0: 1345.9, minimax-m2: 1345.5,
       nvidia-llama-3.3-nemotron-super-49b-v1.5: 1343.1, gemma-3-12b-it: 1341.8, qwq-32b: 1335.6,
       Llama-3.1-405B: 1335.1, olmo-3.1-32b-instruct: 1329.4, molmo-2-8b: 1329.2,
       llama-3.3-nemotron-49b-super-v1: 1327.9, llama-4-maverick-17b-128e-instruct: 1327.1, qwen3-30b-a3b: 1326.9,
       deepseek-v2.5-1210: 1323.4, llama-4-scout-17b-16e-instruct: 1322.4, ring-flash-2.0: 1320.2,
       llama-3.3-70b-instruct: 1318.3, gemma-3n-e4b-it: 1318.1, gpt-oss-20b: 1317.5, Nemotron-3-Nano-30B-A3B: 1314.9,
       mistral-large-2407: 1314.2, athene-v2-chat: 1314.2, deepseek-v2.5: 1307.1, athene-70b-0725: 1306.5,
       granite-4.1-8b: 1306, mistral-large-2411: 1305.4, olmo-3-32b-think: 1305.2,
       mistral-small-3.1-24b-instruct-2503: 1303.5, gemma-3-4b-it: 1303.3, qwen2.5-72b-instruct: 1302.8,
       llama-3.1-nemotron-70b-instruct: 1298.9, llama-3.1-70b-instruct: 1293.3, jamba-1.5-large: 1289.3,
       gemma-2-27b-it: 1289.3, ibm-granite-h-small: 1286.8, llama-3.1-nemotron-51b-instruct: 1286.3,
       llama-3.1-tulu-3-70b: 1286, olmo-3.1-32b-think: 1285, gemma-2-9b-it-simpo: 1280.2,
       nemotron-4-340b-instruct: 1276.9, llama-3-70b-instruct: 1276.3, command-r-plus-08-2024: 1276.1,
       mistral-small-24b-instruct-2501: 1274.2, qwen2.5-coder-32b-instruct: 1270.5, c4ai-aya-expanse-32b: 1267.1,
       gemma-2-9b-it: 1266.8, deepseek-coder-v2: 1265, qwen2-72b-instruct: 1261.5, command-r-plus: 1261.4,
       phi-4: 1256.2, ministral-8b-2410: 1237.5, llama-3-8b-instruct: 1223.4, llama-3.1-tulu-3-8b: 1220.5,
       llama-3.1-8b-instruct: 1211.3, granite-3.1-8b-instruct: 1208.2, gemma-2-2b-it: 1200,
       phi-3-medium-4k-instruct: 1197.6, mixtral-8x7b-instruct-v0.1: 1196.8, granite-3.1-2b-instruct: 1178.6,
       llama-3.2-3b-instruct: 1166.5}
    Arena WebDev:
      {Kimi-K3: 1674, GLM-5.3: 1596.9, DeepSeek-V4-Pro-0813: 1582.4, GLM-5.2: 1582.2, DeepSeek-V4-Flash-0731: 1578.2,
       hy3: 1517.2, glm-5.1: 1509.6, kimi-k2.6: 1508.8, minimax-m3: 1488.5, mimo-v2.5-pro: 1476,
       kimi-k2.7-code: 1472.8, DeepSeek-V4-Pro: 1463.6, mimo-v2.5: 1437.9, Kimi-K2.5: 1435.8, glm-5: 1435.6,
       glm-4.7: 1434.2, DeepSeek-V4-Flash: 1431, inkling: 1406.5, Inkling-Small: 1402.3, qwen3.5-397b-a17b: 1399.5,
       minimax-m2.7: 1397.8, MiniMax-M2.1: 1386.8, minimax-m2.5: 1383.9, gemma-4-31b: 1363.6, gemma-4-26b-a4b: 1361.3,
       DeepSeek-V3.2: 1360.5, Muse-Glimmer-30B: 1359, qwen3.5-122b-a10b: 1357.6, qwen3.5-27b: 1357.2,
       Hy3-preview: 1356.3, laguna-m.1: 1347.3, glm-4.6: 1340, Kimi-K2-Thinking: 1322.5, laguna-xs.2: 1302.3,
       minimax-m2: 1296.9, MiMo-V2-Flash: 1292.4, qwen3-coder-480b-a35b-instruct: 1273.2, mistral-medium-3.5: 1265,
       qwen3.5-35b-a3b: 1249.7, trinity-large-thinking: 1238.4, mistral-large-3: 1230, devstral-2: 1193.4,
       granite-4.1-8b: 1192.5}

- title: Arena text leaderboard, later models, as archived by AmigaMeow
  url: https://github.com/AmigaMeow/llm-leaderboard-data
  date: 2026-10-10
  licence: CC BY 4.0
  by: independent
  scores:
    Arena text: {GLM-5.3-Flash: 1471.1, MiMo-V2.6-Flash: 1455.2, Qwen3.8-27B: 1441.1}

- title: edmcman, unquantised and thinking
  url: https://github.com/edmcman/edmcman.github.io
  date: 2026-08-19
  licence: none stated; single published figures
  by: independent
  scores:
    SWE-bench Verified (edmcman): {Qwen3.5-2B: 5.2, Qwen3.5-35B-A3B: 50.8}

- title: Vals AI, benchmarks
  url: https://www.vals.ai/benchmarks
  date: 2026-11-19
  licence: none stated; single published figures
  by: independent
  scores:
    Vals Index:
      {GLM-5.3-Flash: 50.86, MiMo-V2.6-Flash: 54.83, MiniMax-M3.1-Flash: 53.78, Hy4-Flash: 50.78,
       Muse-Spark-Open: 48.57, Inkling-2-Mini: 46.46, Nemotron-3.5-Super-VL: 29.78}
    Terminal-Bench 4.0 (Vals):
      {GLM-5.3-Flash: 37.37, MiMo-V2.6-Flash: 24.24, MiniMax-M3.1-Flash: 25.25, Hy4-Flash: 15.15,
       Muse-Spark-Open: 6.57, Inkling-2-Mini: 6.57, Nemotron-3.5-Super-VL: 0, DeepSeek-V4-Flash-0731: 18.69}
    Vibe Code Bench (Vals):
      {GLM-5.3-Flash: 30.76, MiMo-V2.6-Flash: 78.96, MiniMax-M3.1-Flash: 73.94, Hy4-Flash: 74.84,
       Muse-Spark-Open: 76.19, Inkling-2-Mini: 77.92, Nemotron-3.5-Super-VL: 3.71, Qwen3.8-27B: 64.85,
       DeepSeek-V4-Flash-0731: 74.74}

- title: Vals AI, SWE-bench
  url: https://www.vals.ai/benchmarks/swebench
  date: 2026-09-01
  licence: none stated; single published figures
  by: independent
  scores:
    SWE-bench Verified (Vals):
      {GLM-5.3-Flash: 92, DeepSeek-V4-Flash-0731: 88.8, Qwen3.8-27B: 86, Inkling-Small: 82.2, Devstral-2: 62.8,
       Nemotron-3.5-Lightning-30B-A3B: 52.8, gpt-oss-120b: 33.6, Ling-3.0-flash: 65.2}

- title: SWE-rebench, problems of 15 May to 1 July
  url: https://swe-rebench.com/
  date: 2026-07-01
  licence: none stated; single published figures
  by: independent
  scores:
    SWE-rebench: {Qwen3.6-27B: 31.2, Qwen3.6-35B-A3B: 24.7, Qwen3.5-35B-A3B: 17.1}

- title: ISTA-DASLab, the unquantised baseline of a quant
  url: https://huggingface.co/ISTA-DASLab/Qwen3.8-Flash-Next-GSQ-RCO-GGUF
  date: 2026-10-19
  licence: none stated; single published figures
  by: independent
  scores:
    GPQA Diamond: {Qwen3.8-Flash-Next: 91.92}
    LiveCodeBench v6: {Qwen3.8-Flash-Next: 87.43}

- title: Leaderboards of Aider, Scale AI and SWE-bench, as collected by models.dev
  url: https://github.com/anomalyco/models.dev
  date: 2026-07-02
  licence: MIT
  by: independent
  scores:
    Aider Polyglot:
      {Qwen3-235B-A22B: 59.6, Qwen3-32B: 40, Command-A-03-2025: 12, DeepSeek-R1: 56.9, Llama-4-Maverick-17B-128E: 15.6}
    SWE-bench Pro (Scale):
      {Qwen3-235B-A22B: 21.41, Qwen3-Coder-480B-A35B-Instruct: 38.7, Llama-4-Maverick-17B-128E: 5.24,
       MiniMax-M2.1: 36.81, GLM-4.6: 9.67}
    SWE-bench Verified: {MiniMax-M2.5: 75.8, Kimi-K2.5: 70.8, GLM-5: 72.8}

- title: Model cards, as collected by models.dev
  url: https://github.com/anomalyco/models.dev
  date: 2026-08-15
  licence: MIT
  by: maker
  scores:
    SWE-bench Pro: {Qwen3.8-27B: 61.7}
    Terminal-Bench 2.1: {Qwen3.8-27B: 73}
    NL2Repo: {Qwen3.8-27B: 42.3}
    DeepSWE v1.1: {Qwen3.8-27B: 42.2}
    IFBench: {Qwen3.8-27B: 79.5}
    GPQA Diamond: {Qwen3.8-27B: 89.2}
    HLE: {Qwen3.8-27B: 30.8}
    LiveCodeBench v6: {Qwen3.8-27B: 90.3}
    SWE-bench Verified:
      {Qwen3.5-122B-A10B: 72, Qwen3.5-27B: 72.4, Qwen3.5-397B-A17B: 76.4, Qwen3.6-27B: 77.2, Qwen3.6-35B-A3B: 73.4,
       DeepSeek-V4-Flash: 79, DeepSeek-V4-Pro: 80.6, MiniMax-M2.1: 74, MiniMax-M2: 69.4, Devstral-Small-2507: 53.6,
       Mistral-Medium-3.5: 77.6, Kimi-K2-Thinking: 71.3, Kimi-K2.6: 80.2, Step-3.5-Flash: 74.4, Hy3-preview: 74.4,
       MiMo-V2.5-Pro: 78.9, GLM-4.7-Flash: 59.2, GLM-4.7: 73.8}
    Terminal-Bench 2.0: {GLM-4.7: 33.4}

- title: Thinking Machines, Inkling 2 Mini
  url: https://thinkingmachines.ai/news/inkling-2-mini/
  date: 2026-11-20
  licence: none stated; single published figures
  by: maker
  scores:
    SWE-bench Verified: {Inkling-2-Mini: 79.2, Qwen3.8-27B: 77.8}
    LongBench v2: {Inkling-2-Mini: 66.9, Qwen3.8-27B: 52.3}
    DeepSWE v1.1: {Inkling-2-Mini: 48.2}
    Terminal-Bench 2.1: {Inkling-2-Mini: 71.6}
    MCP Atlas: {Inkling-2-Mini: 82.7, Qwen3.8-27B: 77.3}
    MultiChallenge: {Inkling-2-Mini: 50}

- title: Qwen, Qwen3.6
  url: https://huggingface.co/Qwen/Qwen3.6-27B
  date: 2026-04-30
  licence: none stated; single published figures
  by: maker
  scores:
    SWE-bench Verified: {Gemma-4-31B: 52}
    SWE-bench Pro:
      {Qwen3.5-27B: 51.2, Qwen3.5-397B-A17B: 50.9, Gemma-4-31B: 35.7, Qwen3.6-35B-A3B: 49.5, Qwen3.6-27B: 53.5}
    SWE-bench Multilingual:
      {Qwen3.5-27B: 69.3, Qwen3.5-397B-A17B: 69.3, Gemma-4-31B: 51.7, Qwen3.6-35B-A3B: 67.2, Qwen3.6-27B: 71.3}
    Terminal-Bench 2.0:
      {Qwen3.5-27B: 41.6, Qwen3.5-397B-A17B: 52.5, Gemma-4-31B: 42.9, Qwen3.6-35B-A3B: 51.5, Qwen3.6-27B: 59.3}
    NL2Repo:
      {Qwen3.5-27B: 27.3, Qwen3.5-397B-A17B: 32.2, Gemma-4-31B: 15.5, Qwen3.6-35B-A3B: 29.4, Qwen3.6-27B: 36.2}
    MMLU-Pro: {Qwen3.5-397B-A17B: 87.8, Qwen3.6-35B-A3B: 85.2, Qwen3.6-27B: 86.2}
    GPQA Diamond: {Qwen3.6-27B: 87.8, Qwen3.6-35B-A3B: 86}
    HLE: {Qwen3.6-27B: 24, Qwen3.6-35B-A3B: 21.4}
    LiveCodeBench v6: {Qwen3.6-27B: 83.9, Qwen3.6-35B-A3B: 80.4}

- title: Google, Gemma 4
  url: https://ai.google.dev/gemma/docs/core/model_card_4
  date: 2026-06-30
  licence: none stated; single published figures
  by: maker
  scores:
    MMLU-Pro:
      {Gemma-4-31B: 85.2, Gemma-4-26B-A4B: 82.6, Gemma-4-12B: 77.2, Gemma-4-E4B: 69.4, Gemma-4-E2B: 60,
       Gemma-3-27B: 67.6}
    GPQA Diamond:
      {Gemma-4-31B: 84.3, Gemma-4-26B-A4B: 82.3, Gemma-4-12B: 78.8, Gemma-4-E4B: 58.6, Gemma-4-E2B: 43.4,
       Gemma-3-27B: 42.4}
    LiveCodeBench v6:
      {Gemma-4-31B: 80, Gemma-4-26B-A4B: 77.1, Gemma-4-12B: 72, Gemma-4-E4B: 52, Gemma-4-E2B: 44, Gemma-3-27B: 29.1}
    tau2-bench:
      {Gemma-4-31B: 76.9, Gemma-4-26B-A4B: 68.2, Gemma-4-12B: 69, Gemma-4-E4B: 42.2, Gemma-4-E2B: 24.5,
       Gemma-3-27B: 16.2}
    MRCR v2 128k:
      {Gemma-4-31B: 66.4, Gemma-4-26B-A4B: 44.1, Gemma-4-12B: 43.4, Gemma-4-E4B: 25.4, Gemma-4-E2B: 19.1,
       Gemma-3-27B: 13.5}

- title: Qwen, Qwen3.8-27B
  url: https://huggingface.co/Qwen/Qwen3.8-27B
  date: 2026-08-14
  licence: none stated; single published figures
  by: maker
  scores:
    Terminal-Bench 2.1: {Qwen3.6-27B: 63.4}
    DeepSWE v1.1: {Qwen3.6-27B: 13.3}
    IFBench: {Qwen3.6-27B: 69.1}

- title: Qwen, Qwen3.8-Flash-Next
  url: https://huggingface.co/Qwen/Qwen3.8-Flash-Next
  date: 2026-08-26
  licence: none stated; single published figures
  by: maker
  scores:
    DeepSWE v1.1: {Qwen3.8-Flash-Next: 58.7, DeepSeek-V4-Flash-0731: 54.4}
    SWE-bench Pro: {Qwen3.8-Flash-Next: 62.5, DeepSeek-V4-Flash-0731: 56}
    SWE-bench Multilingual: {Qwen3.8-Flash-Next: 81, Qwen3.8-27B: 73.8}
    NL2Repo: {Qwen3.8-Flash-Next: 48.1, DeepSeek-V4-Flash-0731: 54.2}
    Toolathlon Verified: {Qwen3.8-Flash-Next: 73.5, Qwen3.8-27B: 67.1, DeepSeek-V4-Flash-0731: 70.3}
    IFBench: {Qwen3.8-Flash-Next: 81.3, DeepSeek-V4-Flash-0731: 79.2}
    GPQA Diamond: {Qwen3.8-Flash-Next: 91.7, DeepSeek-V4-Flash-0731: 90.8}
    HLE: {Qwen3.8-Flash-Next: 35.9, DeepSeek-V4-Flash-0731: 33.8}
    LiveCodeBench v6: {Qwen3.8-Flash-Next: 91.9, DeepSeek-V4-Flash-0731: 90.6}

- title: Qwen, Qwen3.5
  url: https://huggingface.co/Qwen/Qwen3.5-122B-A10B
  date: 2026-02-28
  licence: none stated; single published figures
  by: maker
  scores:
    MMLU-Pro:
      {Qwen3-235B-A22B-Thinking-2507: 84.4, Qwen3.5-122B-A10B: 86.7, Qwen3.5-27B: 86.1, Qwen3.5-35B-A3B: 85.3}
    IFBench: {Qwen3.5-122B-A10B: 76.1, Qwen3.5-27B: 76.5, Qwen3.5-35B-A3B: 70.2}
    IFEval:
      {gpt-oss-120b: 88.9, Qwen3-235B-A22B-Thinking-2507: 87.8, Qwen3.5-122B-A10B: 93.4, Qwen3.5-27B: 95,
       Qwen3.5-35B-A3B: 91.9}
    MultiChallenge:
      {gpt-oss-120b: 45.3, Qwen3-235B-A22B-Thinking-2507: 50.2, Qwen3.5-122B-A10B: 61.5, Qwen3.5-27B: 60.8,
       Qwen3.5-35B-A3B: 60}
    LongBench v2:
      {gpt-oss-120b: 48.2, Qwen3-235B-A22B-Thinking-2507: 54.8, Qwen3.5-122B-A10B: 60.2, Qwen3.5-27B: 60.6,
       Qwen3.5-35B-A3B: 59}
    HLE: {Qwen3-235B-A22B-Thinking-2507: 18.2, Qwen3.5-122B-A10B: 25.3, Qwen3.5-27B: 24.3, Qwen3.5-35B-A3B: 22.4}
    GPQA Diamond:
      {Qwen3-235B-A22B-Thinking-2507: 81.1, Qwen3.5-122B-A10B: 86.6, Qwen3.5-27B: 85.5, Qwen3.5-35B-A3B: 84.2}
    SWE-bench Verified: {Qwen3.5-35B-A3B: 69.2}
    Terminal-Bench 2.0: {gpt-oss-120b: 18.7, Qwen3.5-122B-A10B: 49.4, Qwen3.5-35B-A3B: 40.5}
    LiveCodeBench v6:
      {gpt-oss-120b: 82.7, Qwen3-235B-A22B-Thinking-2507: 75.1, Qwen3.5-122B-A10B: 78.9, Qwen3.5-27B: 80.7,
       Qwen3.5-35B-A3B: 74.6}
    tau2-bench: {Qwen3.5-122B-A10B: 79.5, Qwen3.5-27B: 79, Qwen3.5-35B-A3B: 81.2}

- title: Qwen's cards and reports, as transcribed by timfduffy
  url: https://github.com/timfduffy/teci
  date: 2026-08-16
  licence: CC BY 4.0
  by: maker
  scores:
    GPQA Diamond:
      {Qwen3-0.6B: 27.9, Qwen3-1.7B: 40.1, Qwen3-4B: 55.9, Qwen3-8B: 62, Qwen3-14B: 64, Qwen3-32B: 68.4,
       Qwen3-30B-A3B: 65.8, Qwen3.5-4B: 76.2, Qwen3.5-9B: 81.7, Qwen3.5-2B: 51.6, Qwen3.5-0.8B: 11.9,
       Qwen3-4B-Thinking-2507: 65.8}
    LiveCodeBench v5:
      {Qwen3-0.6B: 12.3, Qwen3-1.7B: 33.2, Qwen3-4B: 54.2, Qwen3-8B: 57.5, Qwen3-14B: 63.5, Qwen3-32B: 65.7,
       Qwen3-30B-A3B: 62.6}
    IFEval:
      {Qwen3-0.6B: 59.2, Qwen3-1.7B: 72.5, Qwen3-4B: 81.9, Qwen3-8B: 85, Qwen3-14B: 85.4, Qwen3-32B: 85,
       Qwen3-30B-A3B: 86.5, Qwen3-4B-Instruct-2507: 83.4, Qwen3-4B-Thinking-2507: 87.4,
       Qwen3-30B-A3B-Instruct-2507: 84.7, Qwen3-30B-A3B-Thinking-2507: 88.9, Qwen3.5-4B: 89.8, Qwen3.5-9B: 91.5,
       Qwen3.5-2B: 78.6, Qwen3.5-0.8B: 44}
    MMLU-Pro:
      {Qwen3-4B-Instruct-2507: 69.6, Qwen3-4B-Thinking-2507: 74, Qwen3-30B-A3B-Instruct-2507: 78.4,
       Qwen3-30B-A3B-Thinking-2507: 80.9, Qwen3.5-4B: 79.1, Qwen3.5-9B: 82.5, Qwen3.5-2B: 66.5, Qwen3.5-0.8B: 42.3,
       Qwen3-1.7B: 56.5}
    LiveCodeBench v6:
      {Qwen3-4B-Instruct-2507: 35.1, Qwen3-4B-Thinking-2507: 55.2, Qwen3-30B-A3B-Instruct-2507: 43.2,
       Qwen3-30B-A3B-Thinking-2507: 66, Qwen3.5-4B: 55.8, Qwen3.5-9B: 65.6}
    IFBench: {Qwen3.5-4B: 59.2, Qwen3.5-9B: 64.5, Qwen3.5-2B: 41.3, Qwen3.5-0.8B: 21}
    MultiChallenge:
      {Qwen3.5-4B: 49, Qwen3.5-9B: 54.5, Qwen3.5-2B: 33.7, Qwen3.5-0.8B: 18.9, Qwen3-1.7B: 27.2,
       Qwen3-4B-Thinking-2507: 41.7}
    LongBench v2:
      {Qwen3.5-4B: 50, Qwen3.5-9B: 55.2, Qwen3.5-2B: 38.7, Qwen3.5-0.8B: 26.1, Qwen3-1.7B: 26.5,
       Qwen3-4B-Thinking-2507: 42.8}
    tau2-bench: {Qwen3.5-4B: 79.9, Qwen3.5-9B: 79.1, Qwen3.5-2B: 48.8, Qwen3.5-0.8B: 11.6}

- title: Qwen, Qwen3-Coder-Next
  url: https://huggingface.co/Qwen/Qwen3-Coder-Next
  date: 2026-02-04
  licence: none stated; single published figures
  by: maker
  scores:
    SWE-bench Verified: {Qwen3-Coder-Next: 70.6}
    SWE-bench Multilingual: {Qwen3-Coder-Next: 62.8}
    SWE-bench Pro: {Qwen3-Coder-Next: 42.7}
    Terminal-Bench 2.0: {Qwen3-Coder-Next: 36.2}
    Aider Polyglot: {Qwen3-Coder-Next: 66.2}
    LiveCodeBench v6: {Qwen3-Coder-Next: 58.93}
    MMLU-Pro: {Qwen3-Coder-Next: 80.52}
    GPQA Diamond: {Qwen3-Coder-Next: 74.49}

- title: Qwen's entry on the SWE-bench leaderboard
  url: https://www.swebench.com/
  date: 2026-11-08
  licence: none stated; single published figures
  by: maker
  scores:
    SWE-bench Verified: {Qwen3-Coder-30B-A3B: 51.6}

- title: Z.ai, GLM-5.3-Flash
  url: https://huggingface.co/zai-org/GLM-5.3-Flash
  date: 2026-08-31
  licence: none stated; single published figures
  by: maker
  scores:
    Terminal-Bench 2.1: {GLM-5.3-Flash: 84.3, GLM-5.2: 81}
    DeepSWE v1.1: {GLM-5.3-Flash: 63.4, GLM-5.2: 46.2}
    NL2Repo: {GLM-5.3-Flash: 56.3, GLM-5.2: 48.9}
    Toolathlon Verified: {GLM-5.3-Flash: 78.4, GLM-5.2: 59.9}

- title: Z.ai, GLM-4.7-Flash
  url: https://huggingface.co/zai-org/GLM-4.7-Flash
  date: 2026-01-31
  licence: none stated; single published figures
  by: maker
  scores:
    GPQA Diamond: {GLM-4.7-Flash: 75.2}
    LiveCodeBench v6: {GLM-4.7-Flash: 64, gpt-oss-20b: 61}
    HLE: {GLM-4.7-Flash: 14.4}
    SWE-bench Verified: {Qwen3-30B-A3B-Thinking-2507: 22, gpt-oss-20b: 34}
    tau2-bench: {GLM-4.7-Flash: 79.5, Qwen3-30B-A3B-Thinking-2507: 49, gpt-oss-20b: 47.7}

- title: OpenAI, gpt-oss at high effort
  url: https://huggingface.co/openai/gpt-oss-120b
  date: 2025-08-05
  licence: none stated; single published figures
  by: maker
  scores:
    GPQA Diamond: {gpt-oss-120b: 80.1, gpt-oss-20b: 71.5}
    HLE: {gpt-oss-120b: 14.9, gpt-oss-20b: 10.9}
    SWE-bench Verified: {gpt-oss-120b: 62.4, gpt-oss-20b: 60.7}
    Aider Polyglot: {gpt-oss-120b: 44.4, gpt-oss-20b: 34.2}

- title: NVIDIA, Nemotron 3.5 Lightning and rivals in one harness
  url: https://huggingface.co/nvidia/NVIDIA-Nemotron-3.5-Lightning-30B-A3B-BF16
  date: 2026-08-11
  licence: none stated; single published figures
  by: maker
  scores:
    MMLU-Pro:
      {Nemotron-3.5-Lightning-30B-A3B: 81.94, Qwen3.6-35B-A3B: 85.63, Gemma-4-26B-A4B: 85.2,
       Nemotron-3-Nano-30B-A3B: 78.46, Nemotron-3-Super-120B-A12B: 83.89, gpt-oss-20b: 76.4}
    GPQA Diamond:
      {Nemotron-3.5-Lightning-30B-A3B: 75.44, Qwen3.6-35B-A3B: 83.4, Gemma-4-26B-A4B: 79.61,
       Nemotron-3-Nano-30B-A3B: 74.05, Nemotron-3-Super-120B-A12B: 78.6, gpt-oss-20b: 71.46}
    HLE:
      {Nemotron-3.5-Lightning-30B-A3B: 11.72, Qwen3.6-35B-A3B: 19.56, Gemma-4-26B-A4B: 17.42,
       Nemotron-3-Nano-30B-A3B: 10.89, Nemotron-3-Super-120B-A12B: 20.3, gpt-oss-20b: 13.76}
    SWE-bench Verified:
      {Nemotron-3.5-Lightning-30B-A3B: 51.56, Qwen3.6-35B-A3B: 70.12, Gemma-4-26B-A4B: 57.4,
       Nemotron-3-Nano-30B-A3B: 34.08, Nemotron-3-Super-120B-A12B: 63.08, gpt-oss-20b: 52.44}
    SWE-bench Multilingual:
      {Nemotron-3.5-Lightning-30B-A3B: 39.33, Qwen3.6-35B-A3B: 63.4, Gemma-4-26B-A4B: 43.4,
       Nemotron-3-Nano-30B-A3B: 14.07, Nemotron-3-Super-120B-A12B: 49.8, gpt-oss-20b: 41.93}
    Terminal-Bench 2.1:
      {Nemotron-3.5-Lightning-30B-A3B: 24.58, Qwen3.6-35B-A3B: 44.38, Gemma-4-26B-A4B: 37.22,
       Nemotron-3-Nano-30B-A3B: 8.29, Nemotron-3-Super-120B-A12B: 39.61, gpt-oss-20b: 15.17}
    IFBench:
      {Nemotron-3.5-Lightning-30B-A3B: 71.88, Qwen3.6-35B-A3B: 63.71, Gemma-4-26B-A4B: 77.25,
       Nemotron-3-Nano-30B-A3B: 72.17, Nemotron-3-Super-120B-A12B: 71.92, gpt-oss-20b: 68.5}

- title: Meta, Muse Glimmer
  url: https://huggingface.co/blog/muse-glimmer
  date: 2026-08-10
  licence: none stated; single published figures
  by: maker
  scores:
    MCP Atlas: {Muse-Glimmer-30B: 75.5, Gemma-4-31B: 54.2, Qwen3.6-27B: 62.5}
    SWE-bench Pro: {Muse-Glimmer-30B: 51.2, Gemma-4-31B: 36.9, Qwen3.6-27B: 50.2}
    SWE-bench Verified: {Muse-Glimmer-30B: 76, Gemma-4-31B: 66.6}

- title: Ornith AI, the models that Ornith 1.5 is compared with
  url: https://huggingface.co/ornith-ai/Ornith-1.5-9B
  date: 2026-08-31
  licence: none stated; single published figures
  by: maker
  scores:
    Terminal-Bench 2.1: {Qwen3.5-9B: 21.3, Qwen3.6-35B-A3B: 52.5, Gemma-4-31B: 42.1}
    SWE-bench Verified: {Qwen3.5-9B: 53.2}
    SWE-bench Pro: {Qwen3.5-9B: 31.3}
    NL2Repo: {Qwen3.5-9B: 16.2}
    MCP Atlas: {Qwen3.5-9B: 46.8, Qwen3.6-35B-A3B: 62.8, Gemma-4-31B: 55}
    Toolathlon Verified: {Qwen3.5-9B: 29.6, Qwen3.6-35B-A3B: 41.7, Gemma-4-31B: 52.8}

- title: OpenBMB, its own runs of the models that MiniCPM5-2B is compared with
  url: https://huggingface.co/openbmb/MiniCPM5-2B
  date: 2026-09-10
  licence: none stated; single published figures
  by: maker
  scores:
    SWE-bench Verified: {Qwen3.5-4B: 33.6, Qwen3.5-2B: 5, Gemma-4-E4B: 15, Gemma-4-E2B: 2}
    LiveCodeBench v6: {Qwen3.5-4B: 56.4, Qwen3.5-2B: 20.2, Gemma-4-E4B: 53.9, Gemma-4-E2B: 42.9}

- title: MiniMax, M2.7
  url: https://huggingface.co/MiniMaxAI/MiniMax-M2.7
  date: 2026-05-27
  licence: none stated; single published figures
  by: maker
  scores:
    SWE-bench Pro: {MiniMax-M2.7: 56.22}
    SWE-bench Multilingual: {MiniMax-M2.7: 76.5}
    Terminal-Bench 2.0: {MiniMax-M2.7: 57}
    NL2Repo: {MiniMax-M2.7: 39.8}
