"""How llama.cpp's builds and forks differ. This is the only place that holds a build number or a fork's name.

Ask with `Engine.has`. A number such as #23861 is an upstream pull request. A source names where the behaviour is in
build 11434; the build in which it began is from upstream's history, unless it is called a guess.
"""

import re
from typing import NamedTuple

IK, TURBOQUANT, FLASHHEAD = "ik_llama.cpp", "turboquant", "flashhead"


class Fork(NamedTuple):
    title: str
    in_help: str  # a pattern that only its --help matches


FORKS = {  # the first that matches wins
    IK: Fork(IK, r"--run-time-repack|--attention-max-batch"),
    TURBOQUANT: Fork("TurboQuant", r"\bturbo[2-6]\b"),
    FLASHHEAD: Fork("FlashHead", r"(?i)flash-?head"),
}


class Feature(NamedTuple):
    since: int | None  # the first upstream build that has it; None if upstream never had
    source: str
    forks_with: tuple[str, ...] = ()  # the forks that have it, whatever their build number
    forks_without: tuple[str, ...] = ()


_GUESS = "a guess: recorded as absent from build 9222 and present in 11434"
_IK_SOURCE = "ik_llama.cpp's source"

# Context and slots
TRAINED_CONTEXT = Feature(7407, "common/common.h: -c defaults to the trained length, not 4,096")
AUTOMATIC_SLOTS = Feature(0, "tools/server/server.cpp: -np defaults to 4 slots that share a cache", forks_without=(IK,))
SLOT_CAP = Feature(0, "server-context.cpp: `n_ctx_slot` stops at the trained length", forks_without=(IK, TURBOQUANT))
YARN_LIFTS_CAP = Feature(10754, "#28030: `llama_init_from_model` raises the trained length")
SLIDING_CACHE = Feature(0, "src/llama-kv-cache-iswa.cpp: sliding blocks keep only their window", forks_without=(IK,))
MANY_CHECKPOINTS = Feature(8218, "common/common.h: 32 checkpoints a slot, not 8")

# Placement
OUTPUT_FIRST = Feature(7467, "src/llama-model.cpp: -ngl offloads the output layer first", forks_without=(IK,))
NO_ROW_SPLIT = Feature(9890, "ggml-cuda.cu lost its split buffers")
QUANTIZED_TENSOR_SPLIT = Feature(9460, _GUESS)
PROJECTOR_FOLLOWS_DEVICE = Feature(10900, _GUESS)
FIT_COUNTS_PROJECTOR = Feature(9460, _GUESS, forks_without=tuple(FORKS))
N_CPU_FFN = Feature(11434, "in the help of build 11434, and not of 9222", forks_without=tuple(FORKS))
# --fit aims at the trained length for each slot.
FIT_SCALES_CONTEXT = Feature(10900, _GUESS, forks_without=tuple(FORKS))
LAZY_TENSORS = Feature(10900, _GUESS, forks_without=(IK,))  # --lazy-mode
OWN_MEMORY_RULES = Feature(None, _IK_SOURCE, forks_with=(IK,))

# Compute buffers
HALF_MASK = Feature(9410, _GUESS)  # the attention mask is made at f16, not cast from f32 on the first card
FEW_LOGITS = Feature(9460, f"#23861; its build is {_GUESS}")  # reserved for each slot, not each token of a ubatch
RESERVED_SCRATCH = Feature(9489, _GUESS)  # CUDA's f16 copy of a quantised cache is part of the compute buffer
FUSED_EXPERT_SUM = Feature(10900, _GUESS)  # CUDA keeps the experts' results until their weighted sum is made
QUANTIZED_V_FORCES_FLASH = Feature(10212, _GUESS, forks_without=(IK,))  # instead of failing where -fa auto is off
VULKAN_PIPELINE = Feature(9460, _GUESS)
ANY_CACHE_PAIR = Feature(10900, f"#28079; its build is {_GUESS}")  # CUDA converts a pair that has no kernel
ONE_LATENT_CACHE_TYPE = Feature(10212, _GUESS)  # latent attention refuses different types for K and V
POOLING_NEEDS_EVEN_SLOTS = Feature(10900, _GUESS, forks_without=(IK,))  # a fault, seen as a crash during the load
TURBO_CACHE = Feature(None, "the TurboQuant fork's help", forks_with=(TURBOQUANT,))

# Access
CORS_ORIGINS = Feature(10010, f"#25655; its build is {_GUESS}", forks_without=tuple(FORKS))

# Drafting
MTP = Feature(9222, "in the help of build 9222; earlier ones may have it", forks_without=tuple(FORKS))
SHORT_DRAFTS = Feature(9300, _GUESS, forks_without=(IK,))  # --spec-draft-n-max defaults to 3, not 16
EXPLICIT_DRAFTS = Feature(9460, _GUESS, forks_without=(IK,))  # a draft model alone no longer turns on draft-simple
INFERRED_DRAFTS = Feature(10500, _GUESS)  # without --spec-type, a sidecar's header gives the method
DRAFT_CACHE_TYPES = Feature(9318, _GUESS)  # MTP follows -ctkd and -ctvd, not -ctk and -ctv
LAZY_MTP = Feature(10212, f"#26296; its build is {_GUESS}")  # MTP blocks load only for draft-mtp
BARE_MTP = Feature(None, "the forks' help: --spec-type mtp, not draft-mtp", forks_with=(IK, FLASHHEAD))
DRAFT_STAGES = Feature(None, f"{_IK_SOURCE}: options go inside --spec-type", forks_with=(IK,))
DFLASH_HEADS = Feature(12377, "#32016, as reported: draft-dflash2 and draft-lilicorr get their own names")
STATE_REPLAY = Feature(12723, "#31669, reported to be in this build", forks_without=tuple(FORKS))

# Flags and logs
INCOMPLETE_HELP = Feature(None, f"{_IK_SOURCE}: its help is written by hand", forks_with=(IK,))
DEVICES_ONLY_IN_LOG = Feature(None, f"{_IK_SOURCE}: it has no --list-devices", forks_with=(IK,))
KEY_VARIABLE = Feature(0, "common/arg.cpp: --api-key is also read from LLAMA_API_KEY", forks_without=(IK,))
JINJA_BY_DEFAULT = Feature(7170, "#17524; its build is a guess", forks_without=(IK,))
LOAD_MODE_ONLY = Feature(10884, "#28334 removed --mmap, --mlock and --direct-io", forks_without=(IK,))
VALUELESS_FIT = Feature(None, _IK_SOURCE, forks_with=(IK,))
OWN_BUILD_NUMBERS = Feature(None, _IK_SOURCE, forks_with=(IK,))
QUIET_LOG = Feature(9181, "#23021: the shape and the buffers are logged only at -lv 4", forks_without=(IK,))
READS_CONFIG_INI = Feature(10398, _GUESS)

CONDA_BUILD = 9222  # conda-forge's, which has a BLAS backend

# Dates a build that states no believable number. Each row is a build number, a flag that its help has, and one that its
# help lacks; the highest matching row wins. Each number is a guess at a build that has the flag.
AGES = (
    (3000, "--ctx-size", ""),
    (4300, "--list-devices", ""),
    (6100, "--n-cpu-moe", ""),
    (7218, "--models-max", ""),
    (7407, "--fit-target", ""),
    (8218, "--checkpoint-every-n-tokens", ""),
    (9000, "--spec-draft-n-max", ""),
    (9222, "--ui-mcp-proxy", ""),
    (9500, "--checkpoint-min-step", ""),
    (10200, "--load-mode", ""),
    (10884, "--load-mode", "--mlock"),
    (11434, "--kv-unified-per-slot", "--mlock"),
    (12359, "--allow-unauthenticated-tools", ""),
)


def fork_named(typed: str | None) -> str | None:
    """Return a fork's canonical name, whatever capitals and punctuation were typed, or None for upstream."""
    name = (typed or "").strip().casefold()
    return next((fork for fork in FORKS if _letters(fork) == _letters(name)), name or None)


def fork_title(name: str) -> str:
    fork = FORKS.get(fork_named(name) or "")
    return fork.title if fork else name


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).removesuffix("cpp")
