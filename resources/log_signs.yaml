# Lines of a llama-server log that mean trouble: llama.cpp's own, and those of the loader, the drivers and wrappers.
#
# id        of the finding; rows may share one, and the first that applies speaks for it
# severity  error, warning and info are findings as they stand. Of the other four, the first row that applies is
#           blamed for the server's end, so the most telling stand first:
#             fatal    can end it at any time
#             refusal  can end it only while it starts
#             suspect  lets the start go on, so it is blamed only when none of those is
#             vague    tells that it ended, but not why
# lines     any of these must be part of a line. {name} stands for any text and {name:REGEX} for such text; the name
#           may be left out
# with      optional; one of these must be in the log too
# unless    optional; none of these may be
# message   the cause and the next step. It takes the names of `lines` and `with`, and these:
#             {card}             the card's name
#             {errors}           the error lines that no row explains
#             {ubatch}, {batch}  sizes that hold {tokens}
# routine   optional; true for a line that is no error, and so explains none of those around it
# fix       a label, with the flags that it sets or the place that it opens

# The program does not start

- id: missing-library
  severity: fatal
  lines:
    - 'error while loading shared libraries: {library:libcuda\.so[.0-9]*}'
    - '{library:nvcuda\.dll} was not found'
  message: >-
    llama-server cannot start without {library}, the library of the NVIDIA driver. Install the driver; in a container,
    pass the card in with --gpus all.
- id: missing-library
  severity: fatal
  lines:
    - 'error while loading shared libraries: {library:lib(?:cudart|cublas|nccl)[^:]*}'
    - 'Failed to load shared library {}: {library:lib(?:cudart|cublas|nccl)[^:]*}: cannot open'
    - '{library:(?:cudart|cublas)\w*\.dll} was not found'
  message: >-
    llama-server cannot start without {library}, a library of the CUDA version that it was built with. Unpack that
    version’s runtime (the cudart archive) beside it or put its folder on the library path (LD_LIBRARY_PATH, or PATH on
    Windows), or use a build for the CUDA that you have.
  fix: &another {label: Choose another build…, opens: builds}
- id: missing-library
  severity: fatal
  lines:
    - 'error while loading shared libraries: {library:lib(?:llama|ggml|mtmd)[^:]*}'
    - 'Library not loaded: {library:\S*lib(?:llama|ggml|mtmd)\S*}'
    - '{library:(?:llama|ggml|mtmd)[\w-]*\.dll} was not found'
  message: >-
    llama-server cannot find {library}, one of llama.cpp’s own libraries. Keep the program in the folder that it came
    in, or put the libraries’ folder on the library path (LD_LIBRARY_PATH, PATH on Windows, DYLD_LIBRARY_PATH on a Mac).
    After “cmake --install” on Linux, run ldconfig.
- id: missing-library
  severity: fatal
  lines: ['{library:(?i:(?:vcruntime|msvcp|vcomp)140\w*\.dll)} was not found']
  message: llama-server cannot start without the library {library}. Install Microsoft’s Visual C++ Redistributable.
- id: missing-library
  severity: fatal
  lines:
    - 'error while loading shared libraries: {library:[^:]+}'
    - 'Error loading shared library {library:[^:]+}'
    - 'Failed to load shared library {}: {library:[^:]+}: cannot open'
    - 'Library not loaded: {library:\S+}'
    - '{library:\b[\w.-]+\.(?i:dll)} was not found'
  message: >-
    llama-server cannot start, because the library {library} is missing. Install the package that has it, or put its
    folder on the library path (LD_LIBRARY_PATH, or PATH on Windows).
- id: missing-library
  severity: fatal
  lines: ["version `{version:(?:GLIBC|CXXABI)[^']*}' not found"]
  message: >-
    This build needs newer system libraries than this Linux has ({version}). Use conda-forge’s build or a container, or
    compile llama.cpp here.
  fix: *another
- id: missing-library
  severity: fatal
  lines: ['symbol lookup error: ', 'The procedure entry point ', 'Symbol not found: _']
  message: >-
    llama-server loaded a library of another version, usually a libllama or libggml left by an older install. Remove
    that one, or put this build’s folder first on the library path.
- id: cannot-start
  severity: fatal
  lines: ['llama-server: exec format error', 'cannot execute binary file', 'bad CPU type in executable']
  message: This build is for another kind of processor or system, such as x86-64 in place of ARM. Use the one for this machine.
  fix: *another
- id: cannot-start
  severity: fatal
  lines:
    - 'llama-server: {:(?:command )?not found|No such file or directory$}'
    - 'command not found: llama-server'
    - "llama-server{:(?:\\.exe)?}' is not recognized as"
    - 'llama-server": executable file not found'
    - 'status=203/EXEC'
  message: llama-server was not found. Give its whole path, or put its folder on PATH; in PowerShell, begin with .\ in its folder.
- id: cannot-start
  severity: fatal
  lines: ['llama-server: Permission denied']
  message: llama-server may not be run. Allow it with “chmod +x”, and keep it off a drive that is mounted noexec.
- id: no-gpu
  severity: fatal
  lines: ['could not select device driver "', 'nvidia-container-cli: initialization error', 'unknown or invalid runtime name: nvidia']
  message: >-
    Docker cannot give the container a GPU. Install the NVIDIA driver and the NVIDIA Container Toolkit, and restart
    Docker.
- id: driver-too-old
  severity: fatal
  lines: ['unsatisfied condition: cuda>={version:[0-9.]+}']
  message: The image needs a driver for CUDA {version}. Update the NVIDIA driver, or use an image with an older CUDA.
- id: no-backend
  severity: refusal
  lines: ['no backends are loaded', 'no CPU backend found']
  message: >-
    llama-server found none of its ggml backend libraries. They must be in the same folder as the program: unpack the
    whole archive again.
  fix: *another

# Flags

- id: unknown-flag  # fit/compat/unknown_flag.py words this one
  severity: refusal
  lines: ['error: invalid argument:{word:.*}', 'error: unknown argument:{word:.*}']
  message: ""
- id: bad-value
  severity: refusal
  lines:
    - "unknown value for --flash-attn: '{:-}"
    - "unkown value for --flash-attn: '{:-}"
    - 'while handling argument "{:-fa|--flash-attn}": expected value'
  message: >-
    -fa is no longer a plain switch: it needs a value, and takes whatever follows for it. Write “-fa on”, or leave it
    out to have it chosen automatically.
  fix: {label: Write -fa on, changes: {flash-attn: "on"}}
- id: bad-value
  severity: refusal
  lines: ["while handling argument \"{flag}\": {}value{}: '{next:--?[a-z][^']*}'"]
  message: "{flag} needs a value, and took the next flag, {next}, for it. Write its value after it, such as “{flag} on”."
- id: bad-value
  severity: refusal
  lines: ['while handling argument "{flag}": expected value']
  message: "{flag} needs a value, and the command ends after it. Add the value, or remove the flag."
- id: bad-value
  severity: refusal
  lines: ['while handling {:argument|environment variable} "{flag}": the argument has been removed. use {instead}']
  message: "{flag} has been replaced in this build. Use {instead} instead."
- id: bad-value
  severity: refusal
  lines: ['while handling {:argument|environment variable} "{flag}": {:(?:invalid )?sto[a-z]+\b}']
  message: >-
    {flag} needs a number, and got something else: a word that this build does not take, or the next flag because the
    value is missing. Write it in plain digits.
- id: bad-value
  severity: refusal
  lines: ['while handling {:argument|environment variable} "{flag}": invalid device: {device}']
  message: >-
    {flag} names the device {device}, which this build does not see. “llama-server --list-devices” gives the names; if
    it lists no card, the build or the driver does not suit it.
- id: bad-value
  severity: refusal
  lines: ['while handling {:argument|environment variable} "{flag}": Unsupported cache type: {type}']
  message: >-
    llama-server refused {flag}: Unsupported cache type “{type}”. Use one that this build has, such as q8_0, or the fork
    that the type belongs to.
  fix: &both-q8 {label: Use q8_0 for both, changes: {cache-type-k: q8_0, cache-type-v: q8_0}}
- id: bad-value
  severity: refusal
  lines: ['while handling {:argument|environment variable} "{flag}": unknown buffer type']
  message: >-
    {flag} sends tensors to a device that this build does not see. After each “=”, write CPU or a name from
    “llama-server --list-devices”, such as CUDA0.
- id: missing-file
  severity: refusal
  lines: ["while handling {:argument|environment variable} \"{flag}\": error: failed to open file '{file:.+}'"]
  message: "The file {file}, given to {flag}, is missing or cannot be read. In a container, it must be the path inside it."
- id: bad-value
  severity: refusal
  lines: ['while handling {:argument|environment variable} "{flag}": {:(?:error: )?}{why}']
  message: "llama-server refused {flag}: {why}. Its --help lists the values that this build takes."
- id: bad-value
  severity: refusal
  lines: ['invalid parameter for argument: {flag:\S+}']
  message: llama-server refused the value of {flag}. Its --help lists the values that this build takes.
- id: bad-value
  severity: refusal
  lines: ['invalid value for main_gpu: {index:-?\d+} (available devices: {count})']
  message: --main-gpu is {index}, but the server sees {count} cards, numbered from 0. Choose one of those.
  fix: {label: Remove --main-gpu, changes: {main-gpu: null}}
- id: port-in-use
  severity: refusal
  lines: ["couldn't bind{}hostname: {host}, port: {port:\\d+}", "couldn't bind to server socket: hostname={host} port={port:\\d+}"]
  message: >-
    Cannot listen on {host}, port {port}: another program has the port, or the address is not this machine’s. Stop that
    program, or choose another --port.
- id: port-in-use
  severity: refusal
  lines: ['Bind for {}:{port:\d+} failed: port is already allocated']
  message: Another container has port {port}. Stop it, or publish another port.
- id: router-preset
  severity: refusal
  lines: ["option '{key}' not recognized in preset '{section}'"]
  message: >-
    The router stopped because section [{section}] of its preset file has the key “{key}”, which this build does not
    know. A key is a llama-server flag without its dashes.{nearest} Correct or remove that line.
- id: router-preset
  severity: refusal
  lines: ['preset file does not exist: {file}', 'failed to open server preset file: {file}']
  message: The router’s preset file {file} is missing or cannot be read. Correct --models-preset; in a container, mount the file.
- id: router-preset
  severity: refusal
  lines: ['failed to parse server config file: {file}']
  message: >-
    The router’s preset file {file} is not valid INI. Each line must be a [section], “key = value” or a comment, saved
    as UTF-8 with no byte-order mark.
- id: path-in-repository
  severity: refusal
  lines: ["file '{file:(?:[/~]|\\.\\.?/|[^']*\\\\|[A-Za-z]:/)[^']*}' not found in repository"]
  message: >-
    The local file {file} was looked for in a Hugging Face repository, because the model is given both ways. A section
    of a router’s preset file that is named like a downloaded repository brings -hf with it: rename the section.
    Otherwise give only one of -m and -hf.
- id: router-preset
  severity: refusal
  lines: ['failed to initialize router models: {why}', 'failed to load models on startup: {why}']
  message: "The router could not set up its models: {why}. Correct its preset file or --models-dir."

# The build does not suit the card or its driver

- id: driver-too-old
  severity: fatal
  lines:
    - 'PTX was compiled with an unsupported toolchain'
    - 'CUDA error: CUDA driver version is insufficient'
    - 'CUDA error: API call is not supported in the installed CUDA driver'
    - 'CUDA error: a PTX JIT compilation failed'
    - 'CUDA error: device kernel image is invalid'
  message: >-
    The NVIDIA driver is older than the CUDA that this build was made with, so it cannot prepare the build’s code for
    {card}. Update the driver, or use a build with an older CUDA.
  fix: *another
- id: card-unsupported
  severity: fatal
  lines: &no-cuda-code
    - 'CUDA error{}: no kernel image is available'
    - 'CUDA error{}: invalid device function'
    - 'CUBLAS_STATUS_ARCH_MISMATCH'
    - 'CUDA error: named symbol not found'
    - 'CUDA error: the function requires an architectural feature absent'
    - 'has no device code compatible with CUDA arch'
  with: ['compute capability {capability:[356]\.\d|7\.0},']
  message: >-
    This build was not compiled for {card}, whose architecture (compute capability {capability}) CUDA 13 has dropped.
    Use a CUDA 12 build that includes it, or a Vulkan build.
  fix: *another
- id: card-unsupported
  severity: fatal
  lines: *no-cuda-code
  message: >-
    This build was not compiled for the architecture of {card}. Use a build that is (CUDA 12.8 or later for the RTX 50
    series, CUDA 12 for the GTX 10 series and older), compile with -DCMAKE_CUDA_ARCHITECTURES=native, or use Vulkan.
  fix: *another
- id: card-unsupported
  severity: fatal
  lines: ['rocBLAS error: {}for GPU arch{: ?}: {target:gfx103[1-9]}']
  message: >-
    The installed rocBLAS has no kernels for {card} ({target}). On Linux, set HSA_OVERRIDE_GFX_VERSION=10.3.0 to use
    those of gfx1030. Otherwise use a Vulkan build, or hide an integrated GPU with HIP_VISIBLE_DEVICES.
  fix: *another
- id: card-unsupported
  severity: fatal
  lines: ['rocBLAS error: {}for GPU arch{: ?}: {target:gfx11(?:0[1-9]|5\d)}']
  message: >-
    The installed rocBLAS has no kernels for {card} ({target}). Install a newer ROCm, or on Linux set
    HSA_OVERRIDE_GFX_VERSION=11.0.0 to use those of gfx1100. A Vulkan build needs neither.
  fix: *another
- id: card-unsupported
  severity: fatal
  lines: ['rocBLAS error: {}for GPU arch{: ?}: {target:gfx\w+}']
  message: >-
    The installed rocBLAS has no kernels for {card} ({target}). Install a ROCm that has them, or use a Vulkan build.
  fix: *another
- id: card-unsupported
  severity: fatal
  lines:
    - 'rocBLAS error: {:Cannot read|Could not (?:initialize|load)}'
    - 'ROCm error: invalid device function'
    - 'ROCm error: no kernel image is available'
    - 'ROCm error: device kernel image is invalid'
    - 'hipErrorNoBinaryForGpu'
    - 'has no device code compatible with HIP arch'
  message: >-
    This ROCm build, or the rocBLAS that it uses, was not compiled for the architecture of {card}. Use a build for its
    gfx target, which rocminfo names (-DGPU_TARGETS), or a Vulkan build. Hide an integrated GPU with
    HIP_VISIBLE_DEVICES, and check any HSA_OVERRIDE_GFX_VERSION.
  fix: *another

# RPC

- id: rpc-version
  severity: fatal
  lines: &rpc-version ['RPC server version mismatch: {version:[0-9.]+}']
  with: ['ggml-rpc.cpp:{:\d+}: ']
  message: >-
    An RPC worker speaks version {version} of the protocol, which is not this build’s. Run the same build of llama.cpp
    on every machine.
- id: rpc-version
  severity: fatal
  lines: ['RPC handshake failed for {worker:\S+}', 'Expected HELLO command, update client', 'HELLO request size mismatch']
  message: >-
    The RPC worker and the server could not agree on a protocol. Run the same build of llama.cpp on every machine, and
    check that the port is the worker’s.
- id: rpc-unreachable
  severity: fatal
  lines: ['ggml-rpc.cpp:{:\d+}: Failed to connect to {worker:\S+}']
  message: >-
    The RPC worker at {worker} cannot be reached. Start it there with -H and an address that this machine can reach,
    and check the port and the firewall.
  fix: &no-rpc {label: Run without RPC, changes: {rpc: null, tensor-split: null, device: null}}
- id: rpc-lost
  severity: fatal
  lines: ['Remote RPC server crashed', 'ggml-rpc.cpp:{:\d+}: GGML_ASSERT(status) failed']
  message: >-
    An RPC worker died or its connection broke, which ends the server. The reason is in that worker’s own log: most
    often it ran out of memory, or is of another build. Start it again, and give it less with --tensor-split if it was
    full.

# The model’s files

- id: draft-as-model
  severity: refusal
  lines: ["error loading model: {}missing tensor '{:blk\\.0\\.|token_embd}"]
  with: ["loading model '{:(?:.*[/\\\\])?(?i:mtp|dflash|dspark|eagle3)-[^/\\\\]*$}"]
  message: &draft-head >-
    This file is a draft head, which works only beside the model that it was made for. Give the full model as the main
    model with -m, and this file with -md.
  fix: &models {label: Choose a model…, opens: models}
- id: projector-as-model
  severity: refusal
  lines: ['CLIP cannot be used as main model', "model architecture: 'clip'"]
  message: This file is a vision projector, not a model. Give the model with -m, and this file with --mmproj.
  fix: *models
- id: damaged-model
  severity: refusal
  lines: ['not within the file bounds', 'error loading model: {}unexpectedly reached end of file', 'found tensors with invalid data', 'corrupted model: ']
  message: The model file is incomplete or damaged. Download it again, and check that the disk has room for it.
  fix: *models
- id: damaged-model
  severity: refusal
  lines: ['invalid magic characters', 'failed to read magic']
  message: >-
    The model file is not a GGUF file. It may be a folder, a web page or a Git LFS pointer saved in its place, or a
    model in another format. Download the .gguf file itself.
  fix: *models
- id: missing-file
  severity: refusal
  lines: ['failed to load GGUF split from {file}']
  message: The model comes in several parts, and {file} is missing or damaged. Put every part in one folder, under its own name.
- id: missing-file
  severity: refusal
  lines: ['must be loaded with the first split']
  message: The model comes in several parts. Give -m the first, whose name has -00001-of-.
- id: ollama-model
  severity: refusal
  lines:
    - 'error loading model: {:(?!.*(?:allocate|failed to load model from|split buffers|SPLIT_MODE|vk::))}{why}'
    - "gguf_init_from_file{}: tensor '{}' {:(?:has|of) }{why:(?:invalid ggml )?type \\d+}"
  with: ['blobs{:[/\\]+}sha256{:[-:]}']
  message: >-
    This file is from Ollama’s store. Ollama writes many models in its own variant of GGUF, which llama.cpp cannot read
    ({why}). Download a standard GGUF of the model from Hugging Face; a very new model may need a newer build too.
  fix: *models
- id: ollama-model
  severity: refusal
  lines: ["model architecture: '{:gptoss|mllama|qwen25vl|glm4moelite}'", 'rope.dimension_sections has wrong array length; expected 4, got 3']
  message: >-
    This file is in Ollama’s own variant of GGUF, which llama.cpp cannot read. Download a standard GGUF of the model
    from Hugging Face.
  fix: *models
- id: unknown-tensor-type
  severity: refusal
  lines: ['of type {:3[1-3]|3[6-8]} ({}REMOVED', 'REMOVED, use {:\w+} with runtime repacking']
  message: llama.cpp has dropped this file’s pre-packed quantisation type. Download the plain Q4_0 or IQ4_NL file, or a newer quant.
  fix: *models
- id: unknown-tensor-type
  severity: refusal
  lines: ['has invalid ggml type {type:\d\d\d+}']
  message: >-
    The file uses quantisation type {type}, which only a fork has: most such files are made for ik_llama.cpp. Use the
    fork that the model’s page names, or download a standard quant.
  fix: *another
- id: unknown-tensor-type
  severity: refusal
  lines: ['has invalid ggml type {type:\d+}']
  message: >-
    The file uses a quantisation type ({type}) that this build does not have. Update llama.cpp; if a newer build refuses
    it too, use the fork that the model’s page names, or download a standard quant.
  fix: &update {label: Update llama.cpp…, opens: builds}
- id: unknown-tensor-type
  severity: refusal
  lines: ["' has offset {:\\d+}, expected ", "' of type {:\\d+} {}not a multiple of block size"]
  message: >-
    The file’s tensors do not have the sizes that this build expects of their types. It was most likely quantised by a
    fork or a newer build: use the one that the model’s page names, or download a standard quant.
  fix: *another
- id: damaged-model
  severity: refusal
  lines: ['GGUFv1 is no longer supported']
  message: The file is in the first version of GGUF, which llama.cpp has dropped. Download a current conversion of the model.
  fix: *models
- id: damaged-model
  severity: refusal
  lines: ['failed to read key-value pairs', 'failed to read tensor info']
  message: The model file’s header is cut short or damaged. Download it again.
  fix: *models
- id: unknown-architecture
  severity: refusal
  lines: ["{:unknown|unsupported} model architecture: '{name}'"]
  message: This build does not know the architecture “{name}”. Update llama.cpp, or use the model’s fork.
  fix: *update
- id: unknown-architecture
  severity: refusal
  lines: ["unknown pre-tokenizer type: '{name}'", "unknown tokenizer: '{name}'"]
  message: This build is older than the model, and does not know its tokenizer, “{name}”. Update llama.cpp.
  fix: *update
- id: model-mismatch
  severity: refusal
  lines: ["missing tensor '{tensor:blk\\.[1-9]\\d+\\.(?:ssm_|nextn)[^']*}'"]
  message: >-
    This build expects a tensor, {tensor}, that the file lacks. Usually the file ends with an extra MTP (prediction)
    block, which an older build takes for an ordinary layer. Update llama.cpp, or use a file without MTP.
  fix: *update
- id: model-mismatch
  severity: refusal
  lines:
    - "error loading model: {}{why:missing tensor '.*|tensor '[^']*' (?:not found|has wrong shape).*|wrong number of tensors.*}"
    - 'error loading model: {}{why:key not found in model.*|key \S+ has wrong (?:type|array length).*}'
  message: >-
    The file is not laid out as this build expects ({why}). Usually the model is newer than the build, or has an MTP
    block that the build does not know: update llama.cpp. If that does not help, the file was made for a fork, for
    Ollama or for an older build, so download a current, standard GGUF.
  fix: *update
- id: projector-failed
  severity: refusal
  lines: ['unknown projector type: {type:[\w.-]+}', 'unknown vision projector type {type:[\w.-]+}']
  message: This build is too old for the projector, whose type “{type}” it does not know. Update llama.cpp, or run without vision.
  fix: *update
- id: projector-failed
  severity: refusal
  lines: ['mismatch between text model (n_embd = {model}) and {}mmproj (n_embd = {projector})']
  message: >-
    The projector belongs to another model: its width is {projector:,}, and the model’s is {model:,}. Use the mmproj file
    from this model’s own repository.
  fix: &no-vision {label: Run without vision, changes: {mmproj: null, mmproj-auto: false}}
- id: adapter-failed
  severity: refusal
  lines: ['failed to apply lora adapter: {why}']
  message: "The LoRA adapter could not be applied: {why}. Use a GGUF adapter that was made for this model, or none."
  fix: {label: Run without adapters, changes: {lora: null, lora-scaled: null}}
- id: no-mtp
  severity: refusal
  lines: ["doesn't contain MTP layers", 'MTP requires {:the NextN block|n\w+ > 0}']
  message: >-
    --spec-type asks for MTP drafting, but this file has no MTP layers: most conversions leave them out. Remove the
    flag, use a file that has them, or give the model’s separate MTP file with -md.
  fix: &no-drafting {label: Run without drafting, changes: {spec-type: null, spec-draft-model: null, spec-draft-hf: null}}
- id: draft-vocabulary
  severity: refusal
  lines: ["is not compatible with the target model '"]
  message: >-
    The draft model has another vocabulary than the main model, so it cannot draft for it. Use a small model of the same
    family, or none.
  fix: *no-drafting

# Settings that the model or the card cannot take

- id: split-unsupported
  severity: refusal
  lines: ['does not support split buffers']
  message: This build cannot split a model by row on these cards. Replace -sm row with -sm layer, or try -sm tensor.
  fix: &by-layer {label: Split by layer, changes: {split-mode: layer}}
- id: split-unsupported
  severity: fatal
  lines: ['GGML_ASSERT(!(split && ', 'GGML_ASSERT({}split buffers']
  message: This model has operations that cannot be split by row. Replace -sm row with -sm layer.
  fix: *by-layer
- id: split-unsupported
  severity: refusal
  lines: ["SPLIT_MODE_TENSOR not implemented for architecture '{name}'"]
  message: This build cannot split {name} models by tensor. Replace -sm tensor with -sm layer.
  fix: *by-layer
- id: split-unsupported
  severity: refusal
  lines: ['SPLIT_MODE_TENSOR and KV cache quantization']
  message: This build cannot use a quantised cache with -sm tensor. Use an f16 cache or -sm layer, or update llama.cpp.
  fix: *by-layer
- id: needs-flash-attention
  severity: refusal
  lines: ['requires flash_attn']
  message: A quantised V cache or a tensor split needs flash attention, which is off.
  fix: {label: Turn flash attention on, changes: {flash-attn: "on"}}
- id: needs-flash-attention
  severity: refusal
  lines: ['requires Flash Attention']
  message: A quantised V cache needs flash attention, which this card or model cannot use.
  fix: {label: Use an f16 V cache, changes: {cache-type-v: f16}}
- id: bad-value
  severity: refusal
  lines: ['does not support different K (']
  message: This model keeps K and V in one cache, so both must be of the same type.
  fix: *both-q8
- id: bad-value
  severity: refusal
  lines: ['cache type {type:\w+} with block size {} does not divide']
  message: This model’s attention heads are of a size that a {type} cache cannot hold. Use f16.
  fix: &both-f16 {label: Use an f16 cache, changes: {cache-type-k: f16, cache-type-v: f16}}
- id: template-failed
  severity: refusal
  lines: ['chat template parsing error', 'the supplied chat template is not supported']
  message: >-
    This build cannot read the chat template. Update llama.cpp, or give a working template with --chat-template-file.
  fix: *update
- id: image-too-large
  severity: fatal
  lines: ['non-causal attention requires n_ubatch >= n_tokens']
  with: ['decoding {:image|audio} batch {}n_tokens_batch = {tokens:\d+}']
  message: >-
    An image of {tokens:,} tokens crashed the server, because this model must read an image in one micro-batch. Raise -ub
    to {ubatch:,}, or keep --image-max-tokens within -ub.
  fix: &hold-it {label: "Use a micro-batch of {ubatch:,}", changes: {ubatch-size: "{ubatch}", batch-size: "{batch}"}}
- id: image-too-large
  severity: fatal
  lines: ['non-causal attention requires n_ubatch >= n_tokens', 'encoder requires n_ubatch >= n_tokens']
  message: >-
    An image, or a text to embed, crashed the server, because it must be read in one micro-batch and was longer. Raise
    -ub, or for images keep --image-max-tokens within it.
  fix: {label: "Use a micro-batch of 2,048", changes: {ubatch-size: 2048, batch-size: 2048}}

# Crashes

- id: crash
  severity: fatal
  lines: ['ring {:\S+} timeout{:, (?:signaled|but soft)}']
  message: >-
    The AMD driver reset the card, because one step of its work took too long. A smaller micro-batch (-ub) shortens each
    step, and the kernel option amdgpu.lockup_timeout=20000 allows more time.
  fix: &short-steps {label: Use a micro-batch of 256, changes: {ubatch-size: 256}}
- id: crash
  severity: fatal
  lines: ['GPU has fallen off the bus', 'NVRM: Xid ({}): {:79\b}']
  message: >-
    The card dropped off the bus, which is a fault of the hardware and not of llama.cpp. Check its power supply, cables,
    riser and cooling, and lower its power limit.
- id: crash
  severity: fatal
  lines:
    - 'MES failed to {:respond|response}'
    - 'GPU reset begin'
    - 'GPU HANG: ecode'
    - 'Engine reset: engine_class'
    - 'device wedged, but recovered'
    - 'NVRM: Xid ({}): {:(?:8|62|109|119|120|154)\b}'
    - 'stopped responding and has successfully recovered'
  message: >-
    The card hung, and its driver reset the card or asks for that. If it happens while long prompts are read, a smaller
    micro-batch (-ub) shortens each step. Otherwise update the driver, the kernel and the card’s firmware.
  fix: *short-steps
- id: crash
  severity: fatal
  lines: ['DeviceLost', 'error: the launch timed out', 'HW Exception by GPU', 'kIOGPUCommandBufferCallbackError{:Timeout|Hang|ImpactingInteractivity}']
  message: >-
    The graphics driver reset the card under llama-server, usually because one step took too long. A smaller micro-batch
    shortens each step.
  fix: *short-steps
- id: crash
  severity: fatal
  lines:
    - '{backend:CUDA|ROCm} error{}: {why:(?:an illegal|unspecified launch failure|misaligned address).*}'
    - '{why:Memory access fault} by GPU node'
    - '[gfxhub{:\d?}] {:(?:no-retry |retry )?}{why:page fault}'
    - 'NVRM: {why:Xid} ({}): {:(?:13|31|43)\b}'
  message: >-
    llama-server crashed on the card: {why}. That is a fault in this build’s GPU code or in the driver, not a lack of
    memory. Update llama.cpp. If it stays, try without drafting, flash attention or a quantised cache, one at a time, and
    undo any overclock.
  fix: *update
- id: crash
  severity: fatal
  lines: ['fattn{:[\w-]*\.cuh?:\d+}: fatal error']
  message: This build has no flash attention kernel for this model with these cache types. Use an f16 cache, or update llama.cpp.
  fix: *both-f16
- id: reply-unparsed
  severity: fatal
  lines: ['what():  {:Invalid diff|Failed to parse input at pos|Unexpected empty grammar stack}']
  message: >-
    llama-server crashed because it could not parse the model’s reply or tool call. Such faults come and go with builds:
    update llama.cpp, or give a corrected template with --chat-template-file.
  fix: *update
- id: crash
  severity: fatal
  lines: ['{backend:CUDA|ROCm|MUSA|SYCL} error: {why}']
  message: >-
    llama-server crashed with a {backend} error: {why}. Llamadial does not know its cause. Update llama.cpp and the
    driver; if the card was nearly full, leave more room on it.
  fix: *update
- id: crash
  severity: fatal
  lines: ['GGML_ASSERT({check}) failed', 'GGML_ASSERT: {check}']
  message: >-
    llama-server crashed on a check of its own, GGML_ASSERT({check}). Llamadial does not know its cause. Another build
    may not have this fault; if the newest does, report that line to llama.cpp.
  fix: *update

# A load that fails in another way

- id: missing-file
  severity: refusal
  lines: ["failed to open GGUF file '{file:.+}'", "gguf_init_from_file: failed to open '{file:.+}': '"]
  unless: ['failed to download model', 'failed to resolve commit for ', 'HTTPS is not supported']
  message: >-
    The file {file} is missing or cannot be read. Check the path and its permissions; in a container, it must be the
    path inside it.
- id: projector-failed
  severity: refusal
  lines: ["clip_init: failed to load model '{}': {why}"]
  message: >-
    The projector could not be loaded: {why}. Use the mmproj file from this model’s own repository; if it is that one,
    update llama.cpp.
  fix: *no-vision
- id: projector-failed
  severity: refusal
  lines: ['failed to load multimodal model']
  message: The projector could not be loaded. It may belong to another model, or be newer than this build.
  fix: *no-vision
- id: load-failed
  severity: refusal
  lines: ['error loading model: {:(?!.*failed to load model from)}{why}']
  message: "The model could not be loaded: {why}. Llamadial does not know this failure. A newer build may not have it."
  fix: *update
- id: load-failed
  severity: refusal
  lines: ['failed to initialize the context: {:(?!.*warning is normal)}{why}']
  message: "The context could not be created: {why}. Llamadial does not know this failure."
- id: draft-failed
  severity: refusal
  lines: ['failed to create MTP context', 'failed to load draft model']
  message: "Drafting (--spec-type, -md) could not be set up. Check that the draft or MTP file is made for this model.{errors}"
  fix: *no-drafting
- id: draft-as-model  # a draft in its right place prints this too, so every other cause comes first
  severity: refusal
  lines: ['requires ctx_other to be set']
  with: ['failed to create{:[_ ]}context with model', 'exiting due to model loading error']
  message: *draft-head
  fix: *models

# What the system or a wrapper says of the end

- id: killed
  severity: refusal
  lines: &out-of-ram
    - 'killed by the OOM killer'
    - "result 'oom-kill'"
    - 'Result: oom-kill'
    - 'systemd-oomd killed'
    - 'Killed process {:\d+} ({:llama|main|server}'
    - 'oom-kill:{}task={:llama}'
    - 'OOMKilled{:(?!"?[:=] ?false)}'
  with: ["loading model '"]
  message: >-
    The system killed llama-server while it loaded, because it ran out of memory (RAM). Use a smaller quant or a shorter
    context, put more of the model on a card, or let the weights be mapped (no --no-mmap, --mlock or --load-mode none).
    A container or service may have a limit of its own.
- id: killed
  severity: fatal
  lines: *out-of-ram
  message: >-
    The system killed llama-server because it ran out of memory (RAM). Saved prompts and checkpoints grow there as it
    works, so lower --cache-ram and --ctx-checkpoints. A container or service may have a limit of its own.
  fix: &less-ram {label: Keep less in RAM, changes: {cache-ram: 2048, ctx-checkpoints: 8}}
- id: killed
  severity: fatal
  lines:
    - '{:(?:^|\| |\]: |\d +)}Killed{:(?:$|: 9|  +\S| +\S*llama)}'
    - '{:zsh:|\d} killed{:(?:$|  +\S)}'
    - 'signal: killed'
    - 'status=9/KILL'
    - 'terminated by signal SIGKILL'
    - '{:(?i:exit(?:ed)?(?: with)?(?: code| status)?:? \(?|status=)}137{:\b}'
  unless: ['cleaning up before exit', "'stop-sigterm' timed out"]
  message: >-
    llama-server was killed from outside, which nearly always means that the system or its container ran out of memory
    (RAM); “dmesg” confirms it. Lower --cache-ram and --ctx-checkpoints, or if it was still loading, use a smaller quant.
  fix: *less-ram
- id: crash
  severity: fatal
  lines:
    - 'Illegal instruction'
    - 'illegal hardware instruction'
    - 'signal: illegal instruction'
    - 'status=4/ILL'
    - 'exited with code 132'
    - '{:0x[cC]}000001{:[dD]\b}'
    - '-1073741795'
    - '3221225501'
  message: This build uses instructions that the processor lacks, such as AVX2. Use another build, or compile it on this PC.
  fix: *another
- id: missing-library
  severity: fatal
  lines: ['{:0x[cC]}0000135', '-1073741515', '3221225781']
  message: >-
    llama-server cannot start, because a library (DLL) is missing. Install the Visual C++ Redistributable; a CUDA build
    also needs its cudart archive unpacked beside it.

# Downloads. A file that is in the cache is used in spite of these.

- id: no-https
  severity: suspect
  lines:
    - 'HTTPS is not supported'
    - "'https' scheme is not supported"
    - 'built without {:libcurl|CURL|SSL|OpenSSL}'
  message: >-
    This build was made without HTTPS (TLS), so -hf and -mu cannot download. Download the file, on the Models page for
    one, and give it with -m; or use a build with OpenSSL (-DLLAMA_OPENSSL=ON, with its development package installed).
  fix: &download {label: Download it here…, opens: models}
- id: download-failed
  severity: suspect
  lines: ['GET failed (40{:[13]})', 'error from HF API{}code: 40{:[13]}', 'model is private or does not exist', 'failed with status code: 40{:[13]}']
  unless: &opened ['loaded meta data with']
  message: >-
    Hugging Face refused the download: the repository is misspelt, private or gated. Check the name after -hf; for a
    gated one, accept its terms and set HF_TOKEN.
  fix: *download
- id: download-failed
  severity: suspect
  lines: ['GET failed (404)', 'error from HF API{}code: 40{:[04]}', 'invalid HF repo format']
  unless: *opened
  message: >-
    Nothing was downloaded, because the repository was not found. Check that -hf is written owner/name:quant as on
    Hugging Face, and that any mirror in MODEL_ENDPOINT or HF_ENDPOINT has it.
  fix: *download
- id: download-failed
  severity: suspect
  lines: ['GET failed (429)', 'failed with status code: 429']
  unless: *opened
  message: Hugging Face refused the download for too many requests. Wait a few minutes, or set HF_TOKEN, which raises the limit.
  fix: *download
- id: download-failed
  severity: suspect
  lines: ['error writing to file: {file}', 'error opening local file for writing: {file}']
  unless: *opened
  message: The download could not be written to {file}. Make room on that disk, or set LLAMA_CACHE to a folder that has some.
- id: download-failed
  severity: suspect
  lines: ['HTTPLIB failed: {why}', 'error: {why:cannot make GET request.*}', 'GET failed ({why:\d+}', 'curl_easy_perform() failed: {why}']
  unless: *opened
  message: >-
    The model could not be downloaded, because Hugging Face could not be reached ({why}). Check the connection, the
    proxy and the system’s certificates, or download the file elsewhere and give it with -m.
  fix: *download
- id: download-failed
  severity: suspect
  lines: ['no GGUF files found in repository', "' not found in repository", 'does not have ggufFile']
  unless: *opened
  message: >-
    Nothing was downloaded, because the repository has no such GGUF file. Check the quant after the colon, and that it
    is the GGUF repository and not the original model’s.
  fix: *download
- id: download-failed
  severity: suspect
  lines: ['failed to download model', 'failed to resolve commit for ', 'download failed after ', 'not available in cache (offline mode)', 'exactly one out metadata, path_model']
  unless: *opened
  message: "No model file was found or downloaded. Check -m, or the repository after -hf and the connection.{errors}"
  fix: *download

# An end whose cause no row knows

- id: load-failed
  severity: suspect
  lines: ['exiting due to model loading error', 'error: unable to load model', "failed to load model{:,?} '"]
  message: "The model could not be loaded, for a reason that Llamadial does not know.{errors}"
- id: rpc-lost
  severity: vague
  lines: ['recv failed (bytes_recv=', 'send failed (bytes_sent=']
  message: The connection to an RPC worker broke. That worker’s own log has the reason.
- id: crash
  severity: vague
  lines:
    - 'terminate called {:after throwing|without}'
    - 'terminating due to uncaught exception'
    - '{:\.(?:c|cpp|cu|cuh|m|h):\d+}: fatal error'
    - 'Segmentation fault'
    - 'segmentation fault'
    - 'core dumped'
    - 'Abort trap: 6'
    - 'signal: aborted'
    - 'code=dumped'
    - 'status=6/ABRT'
    - 'status=11/SEGV'
    - 'exited with code 13{:[49]\b}'
    - '{:0x[cC]}0000{:005|409}'
    - '-107374{:1819|0791}'
    - '322122{:5477|6505}'
  message: >-
    llama-server crashed, for a reason that Llamadial does not know. Another build may not have this fault.{errors}
  fix: *update
- id: crash
  severity: vague
  lines:
    - 'exiting due to '
    - 'code=exited, status={:[1-9]}'
    - 'exited with code {:(?!13[07]|143)[1-9]}'
    - 'exit status {:(?!13[07]|143)[1-9]}'
    - 'exited prematurely'
  message: "llama-server ended with an error, for a reason that Llamadial does not know.{errors}"

# Trouble in a server that goes on

- id: no-gpu
  severity: warning
  lines:
    - 'failed to initialize CUDA: CUDA driver version is insufficient'
    - 'failed to initialize CUDA: forward compatibility was attempted'
  message: >-
    The NVIDIA driver is too old for this build’s CUDA, or is missing, so everything runs on the CPU. Update the driver,
    or use a build with an older CUDA. A container also needs --gpus all.
  fix: *another
- id: no-gpu
  severity: warning
  lines: ['failed to initialize CUDA: system has unsupported display driver', 'Driver/library version mismatch']
  message: >-
    The NVIDIA driver that is running does not match the CUDA driver library that was loaded, so everything runs on the
    CPU. Restart the PC if the driver was just updated; otherwise update it, or use a build or image with an older CUDA.
- id: no-gpu
  severity: warning
  lines: ['failed to initialize {backend:CUDA|ROCm}: no {}-capable device']
  message: >-
    {backend} finds no GPU, so everything runs on the CPU. Check that the driver is loaded and that no
    …_VISIBLE_DEVICES variable hides the card. A container needs --gpus all, or for AMD /dev/kfd and /dev/dri.
- id: no-gpu
  severity: warning
  lines: ['ggml_cuda_init: failed to initialize {backend:\w+}: {why}']
  message: >-
    The {backend} driver did not start ({why}), so everything runs on the CPU. Restart the PC, which a driver often needs
    after an update or sleep, and reinstall the driver if that does not help.
- id: no-gpu
  severity: warning
  lines: ['ggml_vulkan: No devices found', 'ErrorIncompatibleDriver']
  message: Vulkan finds no GPU, so everything runs on the CPU. Install the card’s Vulkan driver; a container also needs /dev/dri.
- id: no-gpu
  severity: warning
  lines: ['loaded CPU backend from {:.*(?i:cuda|cu1[1-9])}', 'load_backend: failed to load {}ggml-cuda']
  unless: &gpu-backend
    - 'load_backend: loaded {:(?!CPU|RPC|BLAS)}'
    - 'ggml_cuda_init: found'
    - 'ggml_vulkan: Found'
    - 'ggml_metal_'
  message: >-
    This CUDA build loaded only its CPU backend, so everything runs on the CPU. Its CUDA libraries are missing: unpack
    the cudart archive of the same CUDA version beside llama-server. If they are there, update the NVIDIA driver.
  fix: *another
- id: no-gpu
  severity: warning
  lines: ['loaded CPU backend from {:.*(?i:[-_](?:vulkan|hip|rocm|radeon|sycl)\b)}']
  unless: *gpu-backend
  message: >-
    This GPU build loaded only its CPU backend, so everything runs on the CPU. Install or update the card’s driver and
    the runtime that the build is for, or use another build.
  fix: *another
- id: no-gpu
  severity: warning
  lines: ['no usable GPU found', 'not compiled with GPU offload support']
  message: >-
    This llama-server sees no GPU, so everything runs on the CPU. Use a build for your card;
    a CUDA build also needs its cudart archive unpacked beside it.
  fix: *another
- id: no-gpu
  severity: info
  lines: ['loaded CPU backend from ']
  unless: *gpu-backend
  message: >-
    No GPU backend was loaded, so everything runs on the CPU. If this is a CUDA build, unpack its cudart archive beside it.
- id: rpc-version
  severity: error
  lines: *rpc-version
  message: >-
    An RPC worker speaks version {version} of the protocol, which is not this build’s, so its cards are not used. Run the
    same build of llama.cpp on every machine.
- id: rpc-unreachable
  severity: error
  lines: ['Failed to connect to {worker:\S+:\d+$}']
  unless: *rpc-version
  message: >-
    The RPC worker at {worker} cannot be reached, so its cards are not used. Start it there with -H and an address that
    this machine can reach, and check the port and the firewall.
  fix: *no-rpc
- id: draft-vocabulary
  severity: warning
  lines:
    - 'draft vocabs are not compatible'
    - 'draft model {:vocab|bos tokens|eos tokens|special tokens}{} match target model'
  unless: ['tokens will be translated']
  message: >-
    The draft model has another vocabulary than the main model, so the server runs without drafting. Use a small model of
    the same family, or none.
  fix: *no-drafting
- id: draft-failed
  severity: warning
  lines: ['failed to initialize speculative decoding context: {why}']
  unless: ['draft model {:vocab|bos tokens|eos tokens|special tokens}{} match target model']
  message: "The server runs without drafting: {why}. Use a draft that is made for this model, or none."
  fix: *no-drafting
- id: layers-on-cpu
  severity: warning
  lines: ['is assigned to device CPU but {} is assigned to device {:(?!CPU|BLAS|none)}']
  message: >-
    The model’s first layers are on the CPU, because it did not fit on the card or -ngl is too low; the warning about
    “missing support” means only that. To fit them, shorten the context, quantise the cache or use a smaller quant. For
    a mixture of experts, use -ngl 99 with --n-cpu-moe.
- id: operation-on-cpu
  severity: warning
  lines: ['but {:(?:the )?}fused {operation:[\w ]+?}{:(?: \(\w+\))?(?: tensor)?} is assigned to device CPU']
  message: >-
    The card cannot run the fused {operation} operation in this build, or the cache is kept in RAM (-nkvo), so a slower
    path is used. Update llama.cpp, or use a build with another backend.
  fix: *update
- id: flash-attention-dropped
  severity: warning
  lines:
    - 'Flash Attention {:not supported|was auto}, set to disabled'
    - 'Flash Attention{:(?: tensor)?} is assigned to device CPU'
  unless: ['is assigned to device CPU but {:(?:the )?}Flash Attention']
  message: >-
    Flash attention was turned off, because the card cannot run it for this model with these cache types. That takes more
    memory and slows long prompts. Use the same type for K and V, f16 being the surest, or a newer build; “-fa on” would
    only move attention to the CPU.
  fix: *both-f16
- id: flash-attention-dropped
  severity: warning
  lines: ['flash_attn {why:is not compatible with \S+|requires .*?} - forcing off']
  message: >-
    Flash attention was turned off, because in this build it {why}. That takes more memory and slows long prompts. A
    newer build may have it for this model.
  fix: *update
- id: template-is-name
  severity: error
  lines: ["example_format: '{name:(?![^']*Hello)[\\w.:/\\\\~-]+}'{:$}"]
  message: >-
    Every chat prompt is just the text “{name}”, so replies are nonsense: with Jinja on, --chat-template takes its value
    for the template itself. Remove the flag to use the model’s own template. A built-in name needs --no-jinja, and a
    file needs --chat-template-file.
  fix: {label: Use the model’s template, changes: {chat-template: null}}
- id: schema-refused
  severity: error
  lines: ['exceeds sane defaults']
  message: >-
    A tool’s or a reply’s JSON schema is too large to turn into a grammar, so every request with it fails. Remove large
    bounds such as maxLength and maxItems from the schema, send fewer tools, or update llama.cpp.
  fix: *update
- id: schema-refused
  severity: error
  lines: ['JSON schema conversion failed:{:(?:\\n)?}{why:(?:(?!","|\\n).)+}']
  message: >-
    A request was refused, because a tool’s or a reply’s JSON schema cannot be turned into a grammar ({why}). Simplify
    that schema, leave the tool out, or update llama.cpp.
  fix: *update
- id: schema-refused
  severity: error
  lines:
    - 'JSON schema conversion failed'
    - 'error parsing grammar'
    - '{:[Ff]}ailed to parse grammar'
    - 'error initializing grammar sampler'
    - 'Failed to initialize samplers'
  message: >-
    A request failed on its grammar, which is usually made from the JSON schema of its tools or its reply. Remove large
    bounds (maxLength, maxItems) and patterns from the schema, send fewer tools, or update llama.cpp.
  fix: *update
- id: schema-refused
  severity: error
  lines: ['Cannot use custom grammar constraints with tools', 'Cannot specify grammar with tools', 'Cannot use both json_schema and grammar']
  message: A request was refused, because it has a grammar as well as tools or a JSON schema. Have the client send only one.
- id: prefill-refused
  severity: error
  lines:
    - 'prefill is incompatible with enable_thinking'
    - 'Cannot have 2 or more assistant messages at the end'
    - 'Cannot continue an assistant message'
  message: >-
    A request was refused because its last message is the assistant’s. The server takes that for a reply to continue,
    which it cannot do after another such message, after a tool call, or in older builds with thinking on. Start it with
    --no-prefill-assistant, or have the client end with a user’s or a tool’s message.
  fix: {label: Do not continue replies, changes: {prefill-assistant: false}}
- id: tool-call-broken
  severity: error
  lines: ['Failed to parse tool call arguments as JSON{}{:missing closing quote|unexpected end of input}']
  message: >-
    A tool call was cut off before its end, usually at the client’s max_tokens, at --n-predict or by a full context, and
    every request that sends it back is refused. Raise that limit, and remove the broken turn from the chat.
- id: tool-call-broken
  severity: error
  lines: ['Failed to parse tool call arguments as JSON']
  message: >-
    A tool call’s arguments are not valid JSON, because the model wrote them wrongly or was cut off at max_tokens, and
    every request that sends the call back is refused. Remove that turn from the chat. If it recurs, update llama.cpp or
    use a larger quant.
- id: reply-unparsed
  severity: error
  lines:
    - 'output that does not match the expected '
    - 'common_chat_peg_parse: unparsed '
    - 'Failed to parse input at pos'
    - 'Invalid diff: '
    - 'Unexpected empty grammar stack'
  message: >-
    The server could not parse the model’s reply or tool call, and threw it away. Such faults come and go with builds:
    update llama.cpp, or give a corrected template with --chat-template-file. If the reply was cut off, raise max_tokens
    or the context.
  fix: *update
- id: request-refused
  severity: error
  lines: ['"message":"[json.exception.parse_error']
  message: >-
    A request was refused, because its body, or a tool call in it, is not valid JSON. Look for line breaks and quotes
    that the client or the shell did not escape.
- id: request-refused
  severity: error
  lines:
    - 'Failed to parse {what:messages|tools}: '
    - 'nsupported {what:content}[].type'
    - "must contain {:(?:either )?}'{what:content}'"
    - "Cannot determine type of '{what:item}'"
    - "does not support '{what:previous_response_id}'"
  message: >-
    A request was refused, because the client sent its {what} in a form that this build does not take. Update llama.cpp
    and the client, or switch the client to the Chat Completions API.
  fix: *update
- id: template-refused
  severity: error
  lines: ['got exception: {}"message":"{:Value is not callable|Unknown (?:method|argument|filter|type)|Undefined variable}{} at row ']
  message: &template-broke >-
    The model’s chat template failed on a request, often on its tools or a part of a message that it does not expect.
    Update llama.cpp, or give a corrected template with --chat-template-file.
  fix: *update
- id: template-refused
  severity: error
  lines:
    - 'Jinja Exception: {why:(?:(?!\\n|", ?"|'', ?'').)*?}{:\.*(?:\\n|\\?", ?\\?"|'', ?''|$)}'
    - 'got exception: {}"message":"{why:[^"]*?}{:\.*} at row {:\d+}, column'
  message: >-
    The model’s chat template refused a request: “{why}”. The client sends its messages in a form or an order that the
    template forbids. Change that in the client, for instance by merging the system messages into the first, or give a
    more lenient template with --chat-template-file.
- id: template-refused
  severity: error
  lines: ['got exception: {}While executing ', 'Unable to generate parser for this template{:(?!.*JSON schema conv)}']
  message: *template-broke
  fix: *update
- id: template-refused
  severity: error
  lines: ['param requires --jinja flag']
  message: A request with tools was refused, because they need the model’s own chat template. Start the server with --jinja.
  fix: {label: Turn Jinja on, changes: {jinja: true}}
- id: input-too-long
  severity: error
  lines: ['({tokens:\d+} tokens) {:is|are} too large to process']
  message: >-
    An input of {tokens:,} tokens was refused, because a text to embed or rank must fit in one micro-batch. Raise both -ub
    and -b to the longest input, or have the client send shorter pieces.
  fix: *hold-it
- id: input-too-long
  severity: error
  lines: ['input is too large to process']
  message: >-
    An input was refused, because a text to embed or rank must fit in one micro-batch. Raise both -ub and -b to the
    longest input, or have the client send shorter pieces.
  fix: {label: "Use a micro-batch of 4,096", changes: {ubatch-size: 4096, batch-size: 4096}}
- id: no-projector
  severity: error
  lines: ['{medium:image|audio|video} input is not supported']
  message: >-
    A request with {medium} input was refused, because the server has no projector for it. Add the model’s mmproj file
    with --mmproj, and remove any --no-mmproj. A model that has no such file takes only text.
- id: no-projector
  severity: error
  lines: ['model does not support multimodal requests']
  message: >-
    A request with an image or a sound was refused, because the server has no projector. Add the model’s mmproj file with
    --mmproj, and remove any --no-mmproj.
- id: media-unreadable
  severity: error
  lines: ['failed to decode image bytes', 'Failed to load image or audio file']
  message: A request’s image or sound could not be read. Have the client send JPEG or PNG, or WAV or MP3.
- id: image-too-large
  severity: error
  lines: ['failed to find a memory slot for batch']
  with: ['failed to decode image', 'failed to decode mtmd chunk']
  message: An image was refused, because the context had no room for its tokens. Raise the context, or lower --image-max-tokens.
- id: embeddings-off
  severity: error
  lines: ["Pooling type 'none' is not OAI compatible"]
  message: A request for embeddings was refused, because this model is not pooled. Add --pooling, of the kind that its page names.
  fix: {label: Pool by the mean, changes: {pooling: mean}}
- id: embeddings-off
  severity: error
  lines: ['This server does not support {what:embeddings|reranking}']
  message: A request for {what} was refused. Start the server with --{what}, and a model that is made for it.
- id: fit-shrank-context
  severity: warning
  lines: ['context size reduced from {asked:\d+} to {left:\d+}']
  message: >-
    --fit shrank the context from {asked:,} to {left:,} tokens to keep its margin. State the context that you want,
    and make room for it with a quantised cache or fewer weights on the card.
  fix: {label: Turn --fit off, changes: {fit: "off"}}
- id: cache-exhausted
  severity: error
  lines: ['Context size has been exceeded']
  message: >-
    The cache that the slots share ran out, which fails every request in flight.
    Raise the context, or serve one request at a time.
  fix: &one-slot {label: Use one slot, changes: {parallel: 1}}
- id: cache-exhausted
  severity: warning
  lines: ['failed to find free space in the KV cache']
  message: >-
    The cache that the slots share is running out, and the server retries with smaller batches.
    Raise the context, or serve one request at a time.
  fix: *one-slot
- id: request-too-long
  severity: warning
  lines: ['exceeds the available context size', 'is larger than the max context size']
  message: A request was refused for being longer than a slot. Raise the context, or lower the client’s limit.
- id: reply-cut
  severity: warning
  lines: ['context shift is disabled', 'stopped due to running out of context capacity']
  message: A reply was cut off, because it and its prompt filled the slot. Raise the context (-c).
- id: context-shifted
  severity: warning
  routine: true
  lines: ['slot context shift{}n_discard{: ?= ?}{tokens:\d+}']
  message: >-
    The context filled, and context shift discarded its oldest {tokens:,} tokens, so the model forgets the question and
    may repeat itself. Raise the context (-c). --keep protects the start of the prompt.
  fix: {label: Stop when it is full, changes: {context-shift: false}}
- id: context-shifted
  severity: warning
  routine: true
  lines: ['input truncated{:[,"]| +\|}']
  message: A prompt was longer than its slot, so part of it was discarded and the model never saw that. Raise the context (-c).
- id: context-shift-off
  severity: info
  routine: true
  lines: ['ctx_shift is not supported by ', 'KV cache shifting is not supported for this']
  message: >-
    --context-shift is turned off, because this model’s cache cannot be shifted or a projector is loaded. A reply is cut
    off when the context is full, so make the context long enough.
- id: cache-reuse-off
  severity: warning
  routine: true
  lines: ['cache_reuse is not supported by multimodal']
  message: >-
    --cache-reuse is turned off, because a projector is loaded. Text after a change in the prompt is read again. Remove
    the flag, or run without vision (--no-mmproj).
  fix: &no-reuse {label: Remove --cache-reuse, changes: {cache-reuse: null}}
- id: cache-reuse-off
  severity: warning
  routine: true
  lines: ['cache_reuse is not supported by ', 'cache reuse is not supported']
  message: >-
    --cache-reuse is turned off, because this model’s cache cannot be shifted. Text after a change in the prompt is read
    again, from the last checkpoint before it. Remove the flag; a model with sliding windows can use it with --swa-full.
  fix: *no-reuse
- id: prompt-cache-full
  severity: warning
  lines: ['failed to allocate memory for prompt cache']
  message: >-
    The RAM had no room to save a chat, so the server shrank its prompt cache, and chats that return may be read again.
    Free some RAM, or lower --cache-ram.
- id: prompt-cache-full
  severity: info
  routine: true
  lines: ['purging slot {:\d+} with {tokens:\d\d\d\d+} tokens']
  message: >-
    An idle chat of {tokens:,} tokens was dropped from the cache that the slots share, and may be read again when it
    returns. Raise the context to hold all chats at once.
- id: template-limited
  severity: warning
  routine: true
  lines: ['not yet supported, falling back to chatml']
  message: >-
    This build does not know the model’s chat template and uses ChatML instead, which can spoil replies. Add --jinja, or
    update llama.cpp.
  fix: {label: Turn Jinja on, changes: {jinja: true}}
- id: template-limited
  severity: warning
  routine: true
  lines: ['does not natively describe tools']
  message: >-
    The chat template has no way to show tools to the model, so a generic one is used and tool calls may fail. Give a
    template that is made for tools with --chat-template-file.
- id: template-limited
  severity: warning
  routine: true
  lines: ['Removing system prompt due to template']
  message: A system prompt was dropped, because the chat template has no such role. Put its text in the first user message.
- id: client-timeout
  severity: info
  routine: true
  lines: ['stopping wait for next result due to should_stop']
  unless: ['| processing task']  # an abandoned poll of /slots prints it too, so a whole log is judged by its requests
  message: >-
    A client left before its reply was complete. Unless someone stopped it, that is its timeout or a proxy’s. Raise it
    there: in spite of what the log suggests, llama-server’s --timeout seldom helps.
- id: proxy-failed
  severity: warning
  lines: ['http client error: Failed to read connection', 'proxy error: Failed to read connection']
  message: >-
    The router lost its connection to a model during a request. Either the model took longer than the router’s timeout,
    or it crashed or was unloaded to stay within --models-max. Raise the router’s --timeout, which must not be 0, and
    update llama.cpp, since older routers ignore it.
- id: model-failed
  severity: error
  lines: ['model name={name:.+?} failed to load']
  message: >-
    The router could not load {name}. The reason is in the lines that start with that model’s port. Often another model
    still fills the card: give --models-max 1 on the command line, since in the preset file that key is ignored.
- id: models-swapping
  severity: warning
  lines: ['model limit reached, try again later']
  message: A request was refused, because the router holds as many models as --models-max allows, and all are in use.
- id: slow-cache-pair
  severity: warning
  lines: ['no FlashAttention vector kernel compiled']
  message: This build has no fast kernel for this pair of K and V cache types, so attention takes a slower path.
  fix: *both-q8
- id: vram-full
  severity: warning
  lines: ['greater than the recommended max working set size']
  message: >-
    The buffers exceed what macOS lets the GPU use, so a request may run out of memory. Shorten the context or use a
    smaller quant.
- id: backend-broken
  severity: error
  lines: ['backend is in error state from a previous command buffer failure']
  unless: ['kIOGPUCommandBufferCallbackError', 'command buffer {:\d+} failed with status']
  message: >-
    Every request fails since an earlier fault on the Mac’s GPU, which most often ran out of memory. Restart the server,
    with a shorter context or a smaller quant.
- id: no-pipeline
  severity: info
  lines: ['retrying without pipeline parallelism']
  message: There was no room for pipeline parallelism, so prompts are read more slowly than these cards could.
- id: weights-mapped
  severity: info
  lines: ['tensor overrides to CPU are used with mmap enabled - consider using --load-mode none']
  unless: &no-gain ['no usable GPU found', 'not compiled with GPU offload support', 'error loading model', 'out of memory']
  message: &pin >-
    The weights in RAM are mapped from the file. In pinned memory they cross to the card faster, and people report
    reading prompts 1.3 to 2.3 times as fast. Pin them only if the RAM holds them with some gigabytes to spare, since
    the load fails otherwise.
  fix: {label: Use --load-mode none, changes: {load-mode: none}}
- id: weights-mapped
  severity: info
  lines: ['tensor overrides to CPU are used with mmap enabled - consider using --no-mmap']
  unless: *no-gain
  message: *pin
  fix: {label: Use --no-mmap, changes: {mmap: false}}
- id: mlock-failed
  severity: info
  lines: ['failed to mlock', 'failed to VirtualLock']
  message: The weights could not be locked in RAM, so they may be swapped out. Raise the limit with “ulimit -l”.
