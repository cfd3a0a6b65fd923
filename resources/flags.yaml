# Every llama-server flag that Llamadial knows, by canonical name (the long form, without dashes).
#
# flags    its spellings; commands use the first one that the build has
# negated  spellings that turn a switch off
# kind     switch (the default), toggle (on, off, auto), int, layers (a count, auto or all), number, path, pair or text
# choices  values that upstream accepts; forks add more, so they are offered and never enforced
# within   the least and most that upstream accepts of a whole number, where that is not 32 bits; never: one it refuses
# tokens   true for a count of tokens, which may be typed like 4k
# env      environment variables that set it
# repeats  what a repeated flag does when the last does not simply win: commas (one list), words (stays repeated), max
# fork     the fork that has it, when upstream does not
# group    what it is about, for config/groups.py
# role     what it can do. A stranger's preset may set tuning and model flags; the rest wait for consent.
#          So do tuning flags whose text reaches the model, which zoo/trust.py judges by their value.

help: {flags: [--help, -h, --usage], role: exits}
version: {flags: [--version], role: exits}
cache-list: {flags: [--cache-list, -cl], role: exits}
completion-bash: {flags: [--completion-bash], role: exits}
threads: {flags: [-t, --threads], kind: int, env: [LLAMA_ARG_THREADS], role: tuning, group: cpu}
threads-batch: {flags: [-tb, --threads-batch], kind: int, role: tuning, group: cpu}
cpu-mask: {flags: [--cpu-mask, -C], kind: text, role: tuning, group: cpu}
cpu-range: {flags: [--cpu-range, -Cr], kind: text, role: tuning, group: cpu}
cpu-strict: {flags: [--cpu-strict], kind: text, choices: ["0", "1"], role: tuning}
prio: {flags: [--prio], kind: int, role: tuning}
poll: {flags: [--poll], kind: int, role: tuning}
cpu-mask-batch: {flags: [--cpu-mask-batch, -Cb], kind: text, role: tuning, group: cpu}
cpu-range-batch: {flags: [--cpu-range-batch, -Crb], kind: text, role: tuning, group: cpu}
cpu-strict-batch: {flags: [--cpu-strict-batch], kind: text, choices: ["0", "1"], role: tuning}
prio-batch: {flags: [--prio-batch], kind: int, role: tuning}
poll-batch: {flags: [--poll-batch], kind: text, choices: ["0", "1"], role: tuning}
ctx-size: {flags: [-c, --ctx-size], kind: int, tokens: true, env: [LLAMA_ARG_CTX_SIZE], role: tuning}
n-predict: {flags: [--n-predict, -n, --predict], kind: int, tokens: true, env: [LLAMA_ARG_N_PREDICT], role: tuning}
batch-size: {flags: [-b, --batch-size], kind: int, tokens: true, env: [LLAMA_ARG_BATCH], role: tuning}
ubatch-size: {flags: [-ub, --ubatch-size], kind: int, tokens: true, env: [LLAMA_ARG_UBATCH], role: tuning}
keep: {flags: [--keep], kind: int, tokens: true, role: tuning}
swa-full: {flags: [--swa-full], env: [LLAMA_ARG_SWA_FULL], role: tuning}
flash-attn: {flags: [-fa, --flash-attn], kind: toggle, env: [LLAMA_ARG_FLASH_ATTN], role: tuning}
perf: {flags: [--perf], negated: [--no-perf], env: [LLAMA_ARG_PERF], role: tuning}
escape: {flags: [--escape, -e], negated: [--no-escape], role: tuning}
rope-scaling: {flags: [--rope-scaling], kind: text, choices: [none, linear, yarn], env: [LLAMA_ARG_ROPE_SCALING_TYPE], role: tuning}
rope-scale: {flags: [--rope-scale], kind: number, env: [LLAMA_ARG_ROPE_SCALE], role: tuning}
rope-freq-base: {flags: [--rope-freq-base], kind: number, env: [LLAMA_ARG_ROPE_FREQ_BASE], role: tuning}
rope-freq-scale: {flags: [--rope-freq-scale], kind: number, env: [LLAMA_ARG_ROPE_FREQ_SCALE], role: tuning}
yarn-orig-ctx: {flags: [--yarn-orig-ctx], kind: int, tokens: true, env: [LLAMA_ARG_YARN_ORIG_CTX], role: tuning}
yarn-ext-factor: {flags: [--yarn-ext-factor], kind: number, env: [LLAMA_ARG_YARN_EXT_FACTOR], role: tuning}
yarn-attn-factor: {flags: [--yarn-attn-factor], kind: number, env: [LLAMA_ARG_YARN_ATTN_FACTOR], role: tuning}
yarn-beta-slow: {flags: [--yarn-beta-slow], kind: number, env: [LLAMA_ARG_YARN_BETA_SLOW], role: tuning}
yarn-beta-fast: {flags: [--yarn-beta-fast], kind: number, env: [LLAMA_ARG_YARN_BETA_FAST], role: tuning}
kv-offload: {flags: [-kvo, --kv-offload], negated: [-nkvo, --no-kv-offload], env: [LLAMA_ARG_KV_OFFLOAD], role: tuning}
repack: {flags: [--repack], negated: [--no-repack, -nr], env: [LLAMA_ARG_REPACK], role: tuning}
no-host: {flags: [--no-host], env: [LLAMA_ARG_NO_HOST], role: tuning}
cache-type-k: {flags: [-ctk, --cache-type-k], kind: text, choices: [f16, bf16, q8_0, q5_1, q5_0, q4_1, q4_0, iq4_nl, f32], env: [LLAMA_ARG_CACHE_TYPE_K], role: tuning, group: cache}
cache-type-v: {flags: [-ctv, --cache-type-v], kind: text, choices: [f16, bf16, q8_0, q5_1, q5_0, q4_1, q4_0, iq4_nl, f32], env: [LLAMA_ARG_CACHE_TYPE_V], role: tuning, group: cache}
defrag-thold: {flags: [--defrag-thold, -dt], kind: number, env: [LLAMA_ARG_DEFRAG_THOLD], role: tuning}
rpc: {flags: [--rpc], kind: text, env: [LLAMA_ARG_RPC], role: exposes}
load-mode: {flags: [--load-mode, -lm], kind: text, choices: [auto, none, mmap, mlock, mmap+mlock, dio], env: [LLAMA_ARG_LOAD_MODE], role: tuning}
lazy-mode: {flags: [--lazy-mode, -lzm], kind: text, env: [LLAMA_ARG_LAZY_MODE], role: tuning}
numa: {flags: [--numa], kind: text, choices: [distribute, isolate, numactl], env: [LLAMA_ARG_NUMA], role: tuning, group: cpu}
device: {flags: [-dev, --device], kind: text, env: [LLAMA_ARG_DEVICE], role: tuning, group: devices}
list-devices: {flags: [--list-devices], role: exits}
override-tensor: {flags: [-ot, --override-tensor], kind: text, env: [LLAMA_ARG_OVERRIDE_TENSOR], repeats: commas, role: tuning, group: placement}
cpu-moe: {flags: [-cmoe, --cpu-moe], env: [LLAMA_ARG_CPU_MOE], role: tuning, group: to-ram}
n-cpu-moe: {flags: [-ncmoe, --n-cpu-moe], kind: int, env: [LLAMA_ARG_N_CPU_MOE], repeats: max, role: tuning, group: to-ram}
n-cpu-ffn: {flags: [-ncffn, --n-cpu-ffn], kind: int, env: [LLAMA_ARG_N_CPU_FFN], repeats: max, role: tuning, group: to-ram}
n-gpu-layers: {flags: [-ngl, --gpu-layers, --n-gpu-layers], kind: layers, env: [LLAMA_ARG_N_GPU_LAYERS], role: tuning, group: placement}
split-mode: {flags: [-sm, --split-mode], kind: text, choices: [none, layer, row, tensor], env: [LLAMA_ARG_SPLIT_MODE], role: tuning, group: devices}
tensor-split: {flags: [-ts, --tensor-split], kind: text, env: [LLAMA_ARG_TENSOR_SPLIT], role: tuning, group: placement}
main-gpu: {flags: [-mg, --main-gpu], kind: int, env: [LLAMA_ARG_MAIN_GPU], role: tuning, group: devices}
fit: {flags: [--fit, -fit], kind: toggle, env: [LLAMA_ARG_FIT], role: tuning, group: fitting}
fit-target: {flags: [--fit-target, -fitt], kind: text, env: [LLAMA_ARG_FIT_TARGET], role: tuning, group: fitting}
fit-ctx: {flags: [--fit-ctx, -fitc], kind: int, tokens: true, env: [LLAMA_ARG_FIT_CTX], role: tuning, group: fitting}
check-tensors: {flags: [--check-tensors], role: tuning}
override-kv: {flags: [--override-kv], kind: text, repeats: commas, role: tuning}
op-offload: {flags: [--op-offload], negated: [--no-op-offload], role: tuning}
lora: {flags: [--lora], kind: path, repeats: commas, role: reads}
lora-scaled: {flags: [--lora-scaled], kind: path, repeats: commas, role: reads}
control-vector: {flags: [--control-vector], kind: path, repeats: commas, role: reads}
control-vector-scaled: {flags: [--control-vector-scaled], kind: path, repeats: commas, role: reads}
control-vector-layer-range: {flags: [--control-vector-layer-range], kind: pair, role: tuning}
model: {flags: [-m, --model], kind: path, env: [LLAMA_ARG_MODEL], role: model, group: model}
model-url: {flags: [--model-url, -mu], kind: text, env: [LLAMA_ARG_MODEL_URL], role: downloads, group: model}
docker-repo: {flags: [--docker-repo, -dr], kind: text, env: [LLAMA_ARG_DOCKER_REPO], role: downloads, group: model}
hf-repo: {flags: [-hf, -hfr, --hf-repo], kind: text, env: [LLAMA_ARG_HF_REPO], role: model, group: model}
hf-file: {flags: [--hf-file, -hff], kind: text, env: [LLAMA_ARG_HF_FILE], role: model, group: model}
hf-token: {flags: [--hf-token, -hft], kind: text, env: [HF_TOKEN], role: secret, group: credential}
log-disable: {flags: [--log-disable], role: tuning}
log-file: {flags: [--log-file], kind: path, env: [LLAMA_ARG_LOG_FILE, LLAMA_LOG_FILE], role: writes}
log-jsonl: {flags: [--log-jsonl], negated: [--no-log-jsonl], env: [LLAMA_ARG_LOG_JSONL], role: tuning}
log-colors: {flags: [--log-colors], kind: toggle, env: [LLAMA_ARG_LOG_COLORS, LLAMA_LOG_COLORS], role: tuning}
verbose: {flags: [--verbose, -v, --log-verbose], role: tuning}
offline: {flags: [--offline], env: [LLAMA_ARG_OFFLINE, LLAMA_OFFLINE], role: tuning}
verbosity: {flags: [-lv, --verbosity, --log-verbosity], kind: int, env: [LLAMA_ARG_LOG_VERBOSITY, LLAMA_LOG_VERBOSITY], role: tuning}
log-prefix: {flags: [--log-prefix], negated: [--no-log-prefix], env: [LLAMA_ARG_LOG_PREFIX], role: tuning}
log-timestamps: {flags: [--log-timestamps], negated: [--no-log-timestamps], env: [LLAMA_ARG_LOG_TIMESTAMPS], role: tuning}
spec-draft-type-k: {flags: [--spec-draft-type-k, -ctkd, --cache-type-k-draft], kind: text, choices: [f16, bf16, q8_0, q5_1, q5_0, q4_1, q4_0, iq4_nl, f32], env: [LLAMA_ARG_SPEC_DRAFT_CACHE_TYPE_K], role: tuning, group: cache}
spec-draft-type-v: {flags: [--spec-draft-type-v, -ctvd, --cache-type-v-draft], kind: text, choices: [f16, bf16, q8_0, q5_1, q5_0, q4_1, q4_0, iq4_nl, f32], env: [LLAMA_ARG_SPEC_DRAFT_CACHE_TYPE_V], role: tuning, group: cache}
samplers: {flags: [--samplers], kind: text, role: tuning}
seed: {flags: [--seed, -s], kind: int, within: [-9999999999, 9999999999], role: tuning}
sampler-seq: {flags: [--sampler-seq, --sampling-seq], kind: text, role: tuning}
ignore-eos: {flags: [--ignore-eos], role: tuning}
temp: {flags: [--temp, --temperature], kind: number, env: [LLAMA_ARG_TEMPERATURE], role: tuning}
top-k: {flags: [--top-k], kind: int, env: [LLAMA_ARG_TOP_K], role: tuning}
top-p: {flags: [--top-p], kind: number, env: [LLAMA_ARG_TOP_P], role: tuning}
min-p: {flags: [--min-p], kind: number, env: [LLAMA_ARG_MIN_P], role: tuning}
top-n-sigma: {flags: [--top-n-sigma, --top-nsigma], kind: number, role: tuning}
xtc-probability: {flags: [--xtc-probability], kind: number, role: tuning}
xtc-threshold: {flags: [--xtc-threshold], kind: number, role: tuning}
typical: {flags: [--typical, --typical-p], kind: number, role: tuning}
repeat-last-n: {flags: [--repeat-last-n], kind: int, tokens: true, role: tuning}
repeat-penalty: {flags: [--repeat-penalty], kind: number, env: [LLAMA_ARG_REPEAT_PENALTY], role: tuning}
presence-penalty: {flags: [--presence-penalty], kind: number, env: [LLAMA_ARG_PRESENCE_PENALTY], role: tuning}
frequency-penalty: {flags: [--frequency-penalty], kind: number, env: [LLAMA_ARG_FREQUENCY_PENALTY], role: tuning}
dry-multiplier: {flags: [--dry-multiplier], kind: number, role: tuning}
dry-base: {flags: [--dry-base], kind: number, role: tuning}
dry-allowed-length: {flags: [--dry-allowed-length], kind: int, role: tuning}
dry-penalty-last-n: {flags: [--dry-penalty-last-n], kind: int, role: tuning}
dry-sequence-breaker: {flags: [--dry-sequence-breaker], kind: text, repeats: words, role: tuning}
adaptive-target: {flags: [--adaptive-target], kind: number, role: tuning}
adaptive-decay: {flags: [--adaptive-decay], kind: number, role: tuning}
dynatemp-range: {flags: [--dynatemp-range], kind: number, role: tuning}
dynatemp-exp: {flags: [--dynatemp-exp], kind: number, role: tuning}
mirostat: {flags: [--mirostat], kind: int, role: tuning}
mirostat-lr: {flags: [--mirostat-lr], kind: number, role: tuning}
mirostat-ent: {flags: [--mirostat-ent], kind: number, role: tuning}
logit-bias: {flags: [--logit-bias, -l], kind: text, repeats: words, role: tuning}
grammar: {flags: [--grammar], kind: text, role: tuning}
grammar-file: {flags: [--grammar-file], kind: path, role: reads}
json-schema: {flags: [--json-schema, -j], kind: text, role: tuning}
json-schema-file: {flags: [--json-schema-file, -jf], kind: path, role: reads}
backend-sampling: {flags: [--backend-sampling, -bs], env: [LLAMA_ARG_BACKEND_SAMPLING], role: tuning}
spec-draft-hf: {flags: [--spec-draft-hf, -hfd, -hfrd, --hf-repo-draft], kind: text, env: [LLAMA_ARG_SPEC_DRAFT_HF_REPO], role: model, group: draft}
spec-draft-threads: {flags: [--spec-draft-threads, -td, --threads-draft], kind: int, role: tuning, group: cpu}
spec-draft-threads-batch: {flags: [--spec-draft-threads-batch, -tbd, --threads-batch-draft], kind: int, role: tuning, group: cpu}
spec-draft-cpu-mask: {flags: [--spec-draft-cpu-mask, -Cd, --cpu-mask-draft], kind: text, role: tuning, group: cpu}
spec-draft-cpu-range: {flags: [--spec-draft-cpu-range, -Crd, --cpu-range-draft], kind: text, role: tuning, group: cpu}
spec-draft-cpu-strict: {flags: [--spec-draft-cpu-strict, --cpu-strict-draft], kind: text, choices: ["0", "1"], role: tuning}
spec-draft-prio: {flags: [--spec-draft-prio, --prio-draft], kind: int, role: tuning}
spec-draft-poll: {flags: [--spec-draft-poll, --poll-draft], kind: text, choices: ["0", "1"], role: tuning}
spec-draft-cpu-mask-batch: {flags: [--spec-draft-cpu-mask-batch, -Cbd, --cpu-mask-batch-draft], kind: text, role: tuning, group: cpu}
spec-draft-cpu-strict-batch: {flags: [--spec-draft-cpu-strict-batch, --cpu-strict-batch-draft], kind: text, choices: ["0", "1"], role: tuning}
spec-draft-prio-batch: {flags: [--spec-draft-prio-batch, --prio-batch-draft], kind: int, role: tuning}
spec-draft-poll-batch: {flags: [--spec-draft-poll-batch, --poll-batch-draft], kind: text, choices: ["0", "1"], role: tuning}
spec-draft-override-tensor: {flags: [--spec-draft-override-tensor, -otd, --override-tensor-draft], kind: text, repeats: commas, role: tuning, group: devices}
spec-draft-cpu-moe: {flags: [--spec-draft-cpu-moe, -cmoed, --cpu-moe-draft], env: [LLAMA_ARG_SPEC_DRAFT_CPU_MOE], role: tuning}
spec-draft-n-cpu-moe: {flags: [--spec-draft-n-cpu-moe, --spec-draft-ncmoe, -ncmoed, --n-cpu-moe-draft], kind: int, within: [0, 2147483647], env: [LLAMA_ARG_SPEC_DRAFT_N_CPU_MOE], repeats: max, role: tuning}
spec-draft-n-max: {flags: [--spec-draft-n-max], kind: int, env: [LLAMA_ARG_SPEC_DRAFT_N_MAX], role: tuning}
spec-draft-n-min: {flags: [--spec-draft-n-min], kind: int, env: [LLAMA_ARG_SPEC_DRAFT_N_MIN], role: tuning}
spec-synth-len: {flags: [--spec-synth-len], kind: number, env: [LLAMA_ARG_SPEC_SYNTH_LEN], role: tuning}
spec-synth-rates: {flags: [--spec-synth-rates], kind: text, env: [LLAMA_ARG_SPEC_SYNTH_RATES], role: tuning}
spec-draft-p-split: {flags: [--spec-draft-p-split, --draft-p-split], kind: number, env: [LLAMA_ARG_SPEC_DRAFT_P_SPLIT], role: tuning}
spec-draft-p-min: {flags: [--spec-draft-p-min, --draft-p-min], kind: number, env: [LLAMA_ARG_SPEC_DRAFT_P_MIN], role: tuning}
spec-draft-backend-sampling: {flags: [--spec-draft-backend-sampling], negated: [--no-spec-draft-backend-sampling], env: [LLAMA_ARG_SPEC_DRAFT_BACKEND_SAMPLING], role: tuning}
spec-draft-sampling: {flags: [--spec-draft-sampling], kind: text, choices: [greedy, probabilistic], env: [LLAMA_ARG_SPEC_DRAFT_SAMPLING], role: tuning}
spec-draft-device: {flags: [--spec-draft-device, -devd, --device-draft], kind: text, role: tuning, group: devices}
spec-draft-ngl: {flags: [--spec-draft-ngl, -ngld, --gpu-layers-draft, --n-gpu-layers-draft], kind: layers, env: [LLAMA_ARG_N_GPU_LAYERS_DRAFT], role: tuning}
spec-draft-model: {flags: [--spec-draft-model, -md, --model-draft], kind: path, env: [LLAMA_ARG_SPEC_DRAFT_MODEL], role: model, group: draft}
spec-type: {flags: [--spec-type], kind: text, choices: [none, draft-simple, draft-eagle3, draft-mtp, draft-dflash, draft-dflash2, draft-dspark, draft-lilicorr, ngram-simple, ngram-map-k, ngram-map-k4v, ngram-mod, ngram-cache], env: [LLAMA_ARG_SPEC_TYPE], repeats: commas, role: tuning}
spec-ngram-mod-n-min: {flags: [--spec-ngram-mod-n-min], kind: int, within: [0, 1024], role: tuning}
spec-ngram-mod-n-max: {flags: [--spec-ngram-mod-n-max], kind: int, within: [0, 1024], role: tuning}
spec-ngram-mod-n-match: {flags: [--spec-ngram-mod-n-match], kind: int, within: [1, 1024], role: tuning}
spec-ngram-simple-size-n: {flags: [--spec-ngram-simple-size-n], kind: int, role: tuning}
spec-ngram-simple-size-m: {flags: [--spec-ngram-simple-size-m], kind: int, role: tuning}
spec-ngram-simple-min-hits: {flags: [--spec-ngram-simple-min-hits], kind: int, role: tuning}
spec-ngram-map-k-size-n: {flags: [--spec-ngram-map-k-size-n], kind: int, role: tuning}
spec-ngram-map-k-size-m: {flags: [--spec-ngram-map-k-size-m], kind: int, role: tuning}
spec-ngram-map-k-min-hits: {flags: [--spec-ngram-map-k-min-hits], kind: int, role: tuning}
spec-ngram-map-k4v-size-n: {flags: [--spec-ngram-map-k4v-size-n], kind: int, role: tuning}
spec-ngram-map-k4v-size-m: {flags: [--spec-ngram-map-k4v-size-m], kind: int, role: tuning}
spec-ngram-map-k4v-min-hits: {flags: [--spec-ngram-map-k4v-min-hits], kind: int, role: tuning}
draft: {flags: [--draft, --draft-n, --draft-max], kind: int, env: [LLAMA_ARG_DRAFT_MAX], role: tuning}
draft-min: {flags: [--draft-min, --draft-n-min], kind: int, env: [LLAMA_ARG_DRAFT_MIN], role: tuning}
spec-ngram-size-n: {flags: [--spec-ngram-size-n], kind: int, role: tuning}
spec-ngram-size-m: {flags: [--spec-ngram-size-m], kind: int, role: tuning}
spec-ngram-min-hits: {flags: [--spec-ngram-min-hits], kind: int, role: tuning}
lookup-cache-static: {flags: [--lookup-cache-static, -lcs], kind: path, role: reads}
lookup-cache-dynamic: {flags: [--lookup-cache-dynamic, -lcd], kind: path, role: writes}
kv-unified-per-slot: {flags: [--kv-unified-per-slot], kind: int, tokens: true, env: [LLAMA_ARG_KV_UNIFIED_PER_SLOT], role: tuning}
ctx-checkpoints: {flags: [--ctx-checkpoints, -ctxcp, --swa-checkpoints], kind: int, env: [LLAMA_ARG_CTX_CHECKPOINTS], role: tuning}
checkpoint-min-step: {flags: [--checkpoint-min-step, -cms], kind: int, tokens: true, within: [0, 2147483647], env: [LLAMA_ARG_CHECKPOINT_MIN_SPACING_NT], role: tuning}
cache-ram: {flags: [--cache-ram, -cram], kind: int, env: [LLAMA_ARG_CACHE_RAM], role: tuning}
kv-unified: {flags: [-kvu, --kv-unified], negated: [--no-kv-unified, -no-kvu], env: [LLAMA_ARG_KV_UNIFIED], role: tuning}
cache-idle-slots: {flags: [--cache-idle-slots], negated: [--no-cache-idle-slots], env: [LLAMA_ARG_CACHE_IDLE_SLOTS], role: tuning}
context-shift: {flags: [--context-shift], negated: [--no-context-shift], env: [LLAMA_ARG_CONTEXT_SHIFT], role: tuning}
reverse-prompt: {flags: [--reverse-prompt, -r], kind: text, repeats: words, role: tuning}
special: {flags: [--special, -sp], role: tuning}
warmup: {flags: [--warmup], negated: [--no-warmup], role: tuning}
spm-infill: {flags: [--spm-infill], role: tuning}
pooling: {flags: [--pooling], kind: text, choices: [none, mean, cls, last, rank], env: [LLAMA_ARG_POOLING], role: tuning}
parallel: {flags: [-np, --parallel], kind: int, never: 0, env: [LLAMA_ARG_N_PARALLEL], role: tuning}
cont-batching: {flags: [--cont-batching, -cb], negated: [--no-cont-batching, -nocb], env: [LLAMA_ARG_CONT_BATCHING], role: tuning}
mmproj: {flags: [--mmproj, -mm], kind: path, env: [LLAMA_ARG_MMPROJ], role: model, group: projector}
mmproj-url: {flags: [--mmproj-url, -mmu], kind: text, env: [LLAMA_ARG_MMPROJ_URL], role: downloads, group: projector}
mmproj-auto: {flags: [--mmproj-auto], negated: [--no-mmproj, --no-mmproj-auto], env: [LLAMA_ARG_MMPROJ_AUTO], role: tuning}
mmproj-offload: {flags: [--mmproj-offload], negated: [--no-mmproj-offload], env: [LLAMA_ARG_MMPROJ_OFFLOAD], role: tuning}
mmproj-device: {flags: [--mmproj-device, -mmdev], kind: text, env: [MTMD_BACKEND_DEVICE], role: tuning, group: devices}
image-min-tokens: {flags: [--image-min-tokens], kind: int, tokens: true, env: [LLAMA_ARG_IMAGE_MIN_TOKENS], role: tuning}
image-max-tokens: {flags: [--image-max-tokens], kind: int, tokens: true, env: [LLAMA_ARG_IMAGE_MAX_TOKENS], role: tuning}
mtmd-batch-max-tokens: {flags: [--mtmd-batch-max-tokens], kind: int, tokens: true, env: [LLAMA_ARG_MTMD_BATCH_MAX_TOKENS], role: tuning}
video-fps: {flags: [--video-fps], kind: number, env: [LLAMA_ARG_VIDEO_FPS], role: tuning}
video-timestamp-interval: {flags: [--video-timestamp-interval], kind: int, env: [LLAMA_ARG_VIDEO_TIMESTAMP_INTERVAL], role: tuning}
video-ffmpeg-dir: {flags: [--video-ffmpeg-dir], kind: path, env: [LLAMA_ARG_VIDEO_FFMPEG_DIR], role: runs}
alias: {flags: [--alias, -a], kind: text, env: [LLAMA_ARG_ALIAS], repeats: commas, role: tuning}
tags: {flags: [--tags], kind: text, env: [LLAMA_ARG_TAGS], repeats: commas, role: tuning}
embd-normalize: {flags: [--embd-normalize], kind: int, role: tuning}
host: {flags: [--host], kind: text, env: [LLAMA_ARG_HOST], role: exposes, group: address}
port: {flags: [--port], kind: int, within: [0, 65535], env: [LLAMA_ARG_PORT], role: tuning, group: address}
reuse-port: {flags: [--reuse-port], env: [LLAMA_ARG_REUSE_PORT], role: exposes, group: address}
path: {flags: [--path], kind: path, env: [LLAMA_ARG_STATIC_PATH], role: exposes}
cors-origins: {flags: [--cors-origins], kind: text, env: [LLAMA_ARG_CORS_ORIGINS], role: exposes, group: address}
cors-methods: {flags: [--cors-methods], kind: text, env: [LLAMA_ARG_CORS_METHODS], role: exposes, group: address}
cors-headers: {flags: [--cors-headers], kind: text, env: [LLAMA_ARG_CORS_HEADERS], role: exposes, group: address}
cors-credentials: {flags: [--cors-credentials], negated: [--no-cors-credentials], env: [LLAMA_ARG_CORS_CREDENTIALS], role: exposes, group: address}
api-prefix: {flags: [--api-prefix], kind: text, env: [LLAMA_ARG_API_PREFIX], role: exposes, group: address}
ui-config: {flags: [--ui-config, --webui-config], kind: text, env: [LLAMA_ARG_UI_CONFIG, LLAMA_ARG_WEBUI_CONFIG], role: exposes}
ui-config-file: {flags: [--ui-config-file, --webui-config-file], kind: path, env: [LLAMA_ARG_UI_CONFIG_FILE, LLAMA_ARG_WEBUI_CONFIG_FILE], role: reads}
ui-mcp-proxy: {flags: [--ui-mcp-proxy, --webui-mcp-proxy], negated: [--no-ui-mcp-proxy, --no-webui-mcp-proxy], env: [LLAMA_ARG_UI_MCP_PROXY, LLAMA_ARG_WEBUI_MCP_PROXY], role: exposes}
tools: {flags: [--tools], kind: text, env: [LLAMA_ARG_TOOLS], role: runs}
tools-runtime: {flags: [--tools-runtime], kind: text, env: [LLAMA_ARG_TOOLS_RUNTIME], role: runs}
mcp-servers-config: {flags: [--mcp-servers-config], kind: path, env: [LLAMA_ARG_MCP_SERVERS_CONFIG], role: runs}
mcp-servers-json: {flags: [--mcp-servers-json], kind: text, env: [LLAMA_ARG_MCP_SERVERS_JSON], role: runs}
agent: {flags: [--agent, -ag], negated: [--no-agent, -no-ag], env: [LLAMA_ARG_AGENT], role: runs}
ui: {flags: [--ui, --webui], negated: [--no-ui, --no-webui], env: [LLAMA_ARG_UI, LLAMA_ARG_WEBUI], role: tuning}
embedding: {flags: [--embedding, --embeddings], env: [LLAMA_ARG_EMBEDDINGS], role: tuning}
rerank: {flags: [--rerank, --reranking], env: [LLAMA_ARG_RERANKING], role: tuning}
api-key: {flags: [--api-key], kind: text, env: [LLAMA_API_KEY], repeats: commas, role: secret, group: credential}
api-key-file: {flags: [--api-key-file], kind: path, env: [LLAMA_ARG_API_KEY_FILE], role: reads, group: credential}
ssl-key-file: {flags: [--ssl-key-file], kind: path, env: [LLAMA_ARG_SSL_KEY_FILE], role: reads, group: credential}
ssl-cert-file: {flags: [--ssl-cert-file], kind: path, env: [LLAMA_ARG_SSL_CERT_FILE], role: reads, group: credential}
chat-template-kwargs: {flags: [--chat-template-kwargs], kind: text, env: [LLAMA_ARG_CHAT_TEMPLATE_KWARGS, LLAMA_CHAT_TEMPLATE_KWARGS], role: tuning}
timeout: {flags: [--timeout, -to], kind: int, env: [LLAMA_ARG_TIMEOUT], role: tuning}
sse-ping-interval: {flags: [--sse-ping-interval], kind: int, env: [LLAMA_ARG_SSE_PING_INTERVAL], role: tuning}
threads-http: {flags: [--threads-http], kind: int, env: [LLAMA_ARG_THREADS_HTTP], role: tuning}
cache-prompt: {flags: [--cache-prompt], negated: [--no-cache-prompt], env: [LLAMA_ARG_CACHE_PROMPT], role: tuning}
cache-reuse: {flags: [--cache-reuse], kind: int, tokens: true, env: [LLAMA_ARG_CACHE_REUSE], role: tuning}
metrics: {flags: [--metrics], env: [LLAMA_ARG_ENDPOINT_METRICS], role: tuning}
props: {flags: [--props], env: [LLAMA_ARG_ENDPOINT_PROPS], role: exposes}
slots: {flags: [--slots], negated: [--no-slots], env: [LLAMA_ARG_ENDPOINT_SLOTS], role: tuning}
slot-save-path: {flags: [--slot-save-path], kind: path, role: writes}
media-path: {flags: [--media-path], kind: path, role: exposes}
models-dir: {flags: [--models-dir], kind: path, env: [LLAMA_ARG_MODELS_DIR], role: reads, group: router}
models-preset: {flags: [--models-preset], kind: path, env: [LLAMA_ARG_MODELS_PRESET], role: reads, group: router}
models-max: {flags: [--models-max], kind: int, env: [LLAMA_ARG_MODELS_MAX], role: tuning, group: router}
models-autoload: {flags: [--models-autoload], negated: [--no-models-autoload], env: [LLAMA_ARG_MODELS_AUTOLOAD], role: tuning, group: router}
jinja: {flags: [--jinja], negated: [--no-jinja], env: [LLAMA_ARG_JINJA], role: tuning}
reasoning-format: {flags: [--reasoning-format], kind: text, env: [LLAMA_ARG_THINK], role: tuning}
reasoning: {flags: [--reasoning, -rea], kind: toggle, env: [LLAMA_ARG_REASONING], role: tuning}
reasoning-effort: {flags: [--reasoning-effort], kind: text, env: [LLAMA_ARG_REASONING_EFFORT], role: tuning}
reasoning-budget: {flags: [--reasoning-budget], kind: int, tokens: true, within: [-1, 2147483647], env: [LLAMA_ARG_THINK_BUDGET], role: tuning}
reasoning-budget-message: {flags: [--reasoning-budget-message], kind: text, env: [LLAMA_ARG_THINK_BUDGET_MESSAGE], role: tuning}
reasoning-preserve: {flags: [--reasoning-preserve], negated: [--no-reasoning-preserve], env: [LLAMA_ARG_REASONING_PRESERVE], role: tuning}
chat-template: {flags: [--chat-template], kind: text, env: [LLAMA_ARG_CHAT_TEMPLATE], role: prompt}
chat-template-file: {flags: [--chat-template-file], kind: path, env: [LLAMA_ARG_CHAT_TEMPLATE_FILE], role: reads}
skip-chat-parsing: {flags: [--skip-chat-parsing], negated: [--no-skip-chat-parsing], env: [LLAMA_ARG_SKIP_CHAT_PARSING], role: tuning}
prefill-assistant: {flags: [--prefill-assistant], negated: [--no-prefill-assistant], env: [LLAMA_ARG_PREFILL_ASSISTANT], role: tuning}
slot-prompt-similarity: {flags: [--slot-prompt-similarity, -sps], kind: number, role: tuning}
lora-init-without-apply: {flags: [--lora-init-without-apply], role: tuning}
sleep-idle-seconds: {flags: [--sleep-idle-seconds], kind: int, within: [-1, 2147483647], never: 0, role: tuning}
log-prompts-dir: {flags: [--log-prompts-dir], kind: path, role: writes}
embd-gemma-default: {flags: [--embd-gemma-default], role: downloads}
fim-qwen-1.5b-default: {flags: [--fim-qwen-1.5b-default], role: downloads}
fim-qwen-3b-default: {flags: [--fim-qwen-3b-default], role: downloads}
fim-qwen-7b-default: {flags: [--fim-qwen-7b-default], role: downloads}
fim-qwen-7b-spec: {flags: [--fim-qwen-7b-spec], role: downloads}
fim-qwen-14b-spec: {flags: [--fim-qwen-14b-spec], role: downloads}
fim-qwen-30b-default: {flags: [--fim-qwen-30b-default], role: downloads}
gpt-oss-20b-default: {flags: [--gpt-oss-20b-default], role: downloads}
gpt-oss-120b-default: {flags: [--gpt-oss-120b-default], role: downloads}
vision-gemma-4b-default: {flags: [--vision-gemma-4b-default], role: downloads}
vision-gemma-12b-default: {flags: [--vision-gemma-12b-default], role: downloads}
spec-default: {flags: [--spec-default], role: tuning}
license: {flags: [--license], role: exits}
mlock: {flags: [--mlock], env: [LLAMA_ARG_MLOCK], role: tuning, group: loading}
mmap: {flags: [--mmap], negated: [--no-mmap], env: [LLAMA_ARG_MMAP], role: tuning, group: loading}
direct-io: {flags: [--direct-io, -dio], negated: [--no-direct-io, -ndio], env: [LLAMA_ARG_DIO], role: tuning, group: loading}
hf-repo-v: {flags: [--hf-repo-v, -hfv, -hfrv], kind: text, env: [LLAMA_ARG_HF_REPO_V], role: downloads}
hf-file-v: {flags: [--hf-file-v, -hffv], kind: text, env: [LLAMA_ARG_HF_FILE_V], role: downloads}
checkpoint-every-n-tokens: {flags: [--checkpoint-every-n-tokens, -cpent], kind: int, tokens: true, env: [LLAMA_ARG_CHECKPOINT_EVERY_NT], role: tuning}
model-vocoder: {flags: [--model-vocoder, -mv], kind: path, role: reads}
tts-use-guide-tokens: {flags: [--tts-use-guide-tokens], role: tuning}
moe-cache-mib: {flags: [--moe-cache-mib], kind: int, role: tuning}
connect: {flags: [--connect], kind: text, role: exposes}

mla-use: {flags: [-mla, --mla-use], kind: int, fork: ik_llama.cpp, role: tuning}
attention-max-batch: {flags: [-amb, --attention-max-batch], kind: int, fork: ik_llama.cpp, role: tuning}
fused-moe: {flags: [-fmoe, --fused-moe], negated: [-no-fmoe, --no-fused-moe], fork: ik_llama.cpp, role: tuning}
run-time-repack: {flags: [-rtr, --run-time-repack], fork: ik_llama.cpp, role: tuning}
k-cache-hadamard: {flags: [-khad, --k-cache-hadamard], fork: ik_llama.cpp, role: tuning}
v-cache-hadamard: {flags: [-vhad, --v-cache-hadamard], fork: ik_llama.cpp, role: tuning}
merge-qkv: {flags: [--merge-qkv, -mqkv], fork: ik_llama.cpp, role: tuning}
fit-margin: {flags: [--fit-margin], kind: int, fork: ik_llama.cpp, role: tuning, group: fitting}
recurrent-ckpt-mode: {flags: [--recurrent-ckpt-mode], kind: text, fork: ik_llama.cpp, role: tuning}
