# The Tune page's controls, by section. `default` is shown while the flag is unset; for a switch it is true or false.
# `suggest` offers values beyond the choices of flags.yaml. `header` is the key under which a model may recommend a value,
# which llama.cpp then takes for the default (`common_init_sampler_from_model` in common/common.cpp).
Cache:
  - {flag: cache-type-k, label: K cache, default: f16,
     tip: "How the keys of a conversation are stored. q8_0 takes about half the memory of f16 and loses very little."}
  - {flag: cache-type-v, label: V cache, default: f16,
     tip: "How the values of a conversation are stored. Keep it the same as the K cache; a quantised type needs flash attention."}
  - {flag: parallel, label: Slots, default: auto, suggest: ["1", "2", "4", "8"],
     tip: "How many conversations can run at once. Auto is four that share one cache."}
  - {flag: kv-unified, label: Shared cache, default: false,
     tip: "Let every slot draw on the whole context. Otherwise the context is divided equally between the slots."}
GPUs:
  - {flag: tensor-split, label: Split, default: by free memory,
     tip: "Each card's share of the layers, in the order above, such as 18,38."}
  - {flag: split-mode, label: Split mode, default: layer,
     tip: "How a model is spread over several cards: by whole layers, by rows or tensors, or not at all."}
  - {flag: main-gpu, label: Main GPU, default: "0", tip: "The one card that is used when the split mode is none."}
  - {flag: n-gpu-layers, label: GPU layers, default: all, tip: "How many layers are on the cards, the output among them."}
  - {flag: override-tensor, label: Overrides, default: none, wide: true,
     tip: "Rules of the form pattern=device, separated by commas, that place single tensors. The first match wins."}
  - {flag: kv-offload, label: Cache on the GPU, default: true,
     tip: "Keep the conversation cache on the cards. In RAM it frees VRAM, but is much slower in long chats."}
  - {flag: fit, label: Let llama.cpp place it, default: false,
     clears: [n-gpu-layers, n-cpu-moe, cpu-moe, n-cpu-ffn, override-tensor, tensor-split],
     tip: "Leave the layers, the experts and the split to llama.cpp's own fitting at launch. The estimate is then only a forecast."}
Batching:
  - {flag: batch-size, label: Batch, default: "2048", suggest: ["512", "1024", "2048", "4096", "8192"],
     tip: "The most prompt tokens that are taken in at once."}
  - {flag: ubatch-size, label: Micro-batch, default: "512", suggest: ["128", "256", "512", "1024", "2048", "4096"],
     tip: "The tokens that are computed at once. Larger reads prompts faster, above all with experts on the CPU, and takes more VRAM."}
  - {flag: threads, label: Threads, default: auto, tip: "CPU threads for writing a reply. More than the physical cores is slower."}
  - {flag: threads-batch, label: Prompt threads, default: same, tip: "CPU threads for reading a prompt."}
  - {flag: flash-attn, label: Flash attention, default: auto,
     tip: "A way to compute attention that needs far less memory for long contexts."}
Sampling:
  - {flag: temp, label: Temperature, default: "0.8", header: general.sampling.temp,
     tip: "How adventurous each choice of word is. 0 always takes the likeliest. A client's own value replaces this."}
  - {flag: top-k, label: Top-k, default: "40", header: general.sampling.top_k,
     tip: "Choose among only this many of the likeliest tokens. 0 has no limit."}
  - {flag: top-p, label: Top-p, default: "0.95", header: general.sampling.top_p,
     tip: "Choose among the likeliest tokens that add up to this probability. 1 has no limit."}
  - {flag: min-p, label: Min-p, default: "0.05", header: general.sampling.min_p,
     tip: "Leave out tokens that are less likely than this share of the likeliest. 0 leaves out none."}
  - {flag: repeat-penalty, label: Repeat penalty, default: "1", header: general.sampling.penalty_repeat,
     tip: "Above 1, recent tokens become less likely. Code needs repeats, so keep it at 1 for agents."}
  - {flag: presence-penalty, label: Presence penalty, default: "0",
     tip: "Above 0, any token that has appeared becomes less likely, which can end a loop."}
  - {flag: frequency-penalty, label: Frequency penalty, default: "0",
     tip: "Above 0, a token becomes less likely each time that it appears."}
  - {flag: reasoning, label: Reasoning, default: auto,
     tip: "Whether the model thinks before it answers. Auto follows its chat template."}
  - {flag: reasoning-budget, label: Thinking tokens, default: no limit, suggest: ["512", "2048", "8192"],
     tip: "The most that the model may think before it must answer."}
Long context:
  - {flag: rope-scaling, label: Scaling, default: the model's,
     tip: "How positions are stretched to pass the trained length. YaRN is the usual choice; all cost some quality."}
  - {flag: rope-scale, label: Scale, default: "1", tip: "How many times longer than its trained length the model is stretched."}
  - {flag: yarn-orig-ctx, label: Trained length, default: the model's, tip: "The length that YaRN stretches from."}
  - {flag: ctx-checkpoints, label: Checkpoints, default: "32",
     tip: "Copies of a slot's state, kept in RAM, that save hybrid and sliding-window models from re-reading a prompt."}
  - {flag: cache-ram, label: Prompt cache (MiB), default: "8192",
     tip: "RAM for earlier conversations, so that going back to one is quick. 0 turns it off, and -1 has no limit."}
  - {flag: swa-full, label: Full sliding window, default: false,
     tip: "Give sliding-window layers a cache as long as the context. It takes much more memory, and re-reads less."}
Vision:
  - {flag: mmproj, label: Vision file, default: none, wide: true, tip: "The projector, or mmproj, that lets this model see images."}
  - {flag: mmproj-offload, label: Vision on the GPU, default: true,
     tip: "Keep the projector on the first card. In RAM it frees VRAM, and images take longer to read."}
  - {flag: mmproj-auto, label: Vision from the repo, default: true,
     tip: "Load the projector that comes with a Hugging Face model."}
Drafting:
  - {flag: spec-type, label: Method, default: none,
     tip: "Guess several tokens ahead and check them at once. draft-mtp uses the model's own prediction layer."}
  - {flag: spec-draft-n-max, label: Draft length, default: the build's, suggest: ["2", "3", "4", "8"],
     tip: "The most tokens that are guessed at a time. On hybrid models each one costs VRAM."}
  - {flag: spec-draft-model, label: Draft model, default: none, wide: true,
     tip: "A small model with the same vocabulary that does the guessing."}
Network:
  - {flag: host, label: Host, default: 127.0.0.1, suggest: [127.0.0.1, 0.0.0.0],
     tip: "The address to listen on. 127.0.0.1 is this PC alone; 0.0.0.0 opens the server to your network."}
  - {flag: port, label: Port, default: "8080", tip: "The port that clients connect to."}
  - {flag: alias, label: Model name, default: the file's, tip: "The name that clients see, which can stay the same when the model changes."}
  - {flag: api-key, label: API key, default: none, tip: "A password that clients must send."}
