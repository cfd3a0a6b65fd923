"""The values of each setting that a build and a model can run. The plan, its advice and auto-tune all ask here."""

from typing import NamedTuple

from llamadial.config.config import Config, Value
from llamadial.fit import features
from llamadial.fit.drafting import drafting_of
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.attention import CACHE_TYPES, attention_of
from llamadial.fit.quality import quality_of
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.request import BATCH, CACHE_FLAGS, DRAFT_CACHE_FLAGS, UBATCH, PlanRequest

Changes = dict[str, Value]
UBATCHES = (256, 512, 1024, 2048, 4096, 8192)
DRAFT_LENGTHS = (2, 3, 4)
_CACHES = ("f16", "f16"), ("q8_0", "q8_0"), ("q8_0", "q4_0"), ("q4_0", "q4_0")  # K and V, the most precise first
_RUINED = 2.0  # a loss beyond that of any usual quant
_WASTED_MIB = 256
_WASTEFUL = (  # a flag, its value, how people type it, and why it takes memory
    ("swa-full", "true", "--swa-full", "caches the whole context for layers that attend only to a window"),
    ("flash-attn", "off", "-fa off", "holds every attention score of a micro-batch at once"),
    ("cache-type-k", "f32", "-ctk f32", "caches more precision than attention uses"),
    ("cache-type-v", "f32", "-ctv f32", "caches more precision than attention uses"),
)


class Waste(NamedTuple):
    flag: str
    typed: str
    reason: str
    mib: float


def caches(scenario: Scenario, config: Config, request: PlanRequest) -> list[Changes]:
    """Return the changes of flags for each cache that the build runs at full speed, the most precise first."""
    found: dict[tuple[str, ...], Changes] = {}
    for pair in _CACHES:
        changes: Changes = {
            flag: name for flag, name in zip(CACHE_FLAGS, pair, strict=True) if request.is_free(flag) and name != "f16"
        }
        attention = attention_of(scenario, config.with_flags(changes), bool(scenario.machine.gpus))
        k, v = attention.names
        native = scenario.machine.backend == "vulkan" or (k == v and attention.k.cuda == "paired")
        harmless = quality_of(scenario.model, attention.names).loss < _RUINED
        if native and not attention.problem and (not changes or (attention.flash and harmless)):
            found.setdefault(attention.names, changes)
    # If the user fixed the type of K or V, fall back on that type for both, for which every build has a kernel.
    given = next((name for flag in CACHE_FLAGS if (name := config.get(flag)) in CACHE_TYPES), None)
    twin: Changes = {flag: given for flag in CACHE_FLAGS if request.is_free(flag)}
    usable = not attention_of(scenario, config.with_flags(twin), True).problem
    return list(found.values()) or [twin if usable else {}]


def ubatches(scenario: Scenario, config: Config, request: PlanRequest) -> dict[int, Changes]:
    """Return the changes of flags for each micro-batch worth trying.

    A size above the default must be one that the turn's prompt can use. With a projector none is below the default,
    which an image needs. An embedding server gets none, since its inputs set the size.
    """
    if not request.is_free("ubatch-size") or config.embeds:
        return {}
    read, batches = request.turn.within(request.tokens).read, request.is_free("batch-size")
    most = request.tokens if batches else config.integer("batch-size", BATCH)
    least = UBATCH if scenario.projector else 0
    sizes = [size for size in UBATCHES if size >= least and (size <= UBATCH or (size / 2 < read and size <= most))]
    return {size: ubatch_flags(size, batches) for size in sizes}


def ubatch_flags(size: int, with_batch: bool = True) -> Changes:
    """Return the changes for a micro-batch, and for a batch that holds it. A default is left unstated."""
    batch: Changes = {"batch-size": size if size > BATCH else None} if with_batch else {}
    return {"ubatch-size": None if size == UBATCH else size, **batch}


def drafting(scenario: Scenario, config: Config, request: PlanRequest) -> Changes:
    """Return the changes that turn on drafting by the model's MTP blocks or by the offered head; {} if neither can."""
    if scenario.draft or config.embeds or not request.is_free("spec-type"):
        return {}
    head = None if scenario.model.has_mtp else request.head
    method = head.layout.draft_method if head else "mtp" if scenario.model.has_mtp else None
    engine = scenario.engine
    # builds that infer drafts take every kind of head
    known = engine.has(features.INFERRED_DRAFTS if head else features.MTP)
    if not method or not (f"draft-{method}" in engine.spec_types if engine.spec_types else known):
        return {}
    length: Changes = {"spec-draft-n-max": 3} if request.is_free("spec-draft-n-max") else {}
    return {"spec-type": f"draft-{method}", **length, **(head.flags if head else {})}


def draft_lengths(scenario: Scenario, config: Config) -> list[Changes]:
    """Return the draft lengths to try for MTP and EAGLE-3, which draft token by token. Other methods keep their own."""
    by_token = drafting_of(scenario, config).method in ("mtp", "eagle3")
    return [{"spec-draft-n-max": length} for length in DRAFT_LENGTHS if by_token]


def draft_caches(scenario: Scenario, config: Config) -> list[Changes]:
    """Return the types to try for a draft's cache, the most precise first.

    They cost no quality, since the model checks every draft.
    """
    method, engine = drafting_of(scenario, config).method, scenario.engine
    own_types = scenario.draft.rules.kv_blocks != 0 if scenario.draft else engine.has(features.DRAFT_CACHE_TYPES)
    if not method or not own_types or not all(map(engine.accepts, DRAFT_CACHE_FLAGS)):
        return []
    return [dict.fromkeys(DRAFT_CACHE_FLAGS, name) for name in (None, "q8_0", "q4_0")]


def can_move_ffn(scenario: Scenario) -> bool:
    """Return whether -ncffn can leave a dense model's attention on the cards."""
    engine = scenario.engine
    offered = engine.accepts("n-cpu-ffn") if engine.flags else engine.has(features.N_CPU_FFN)
    return offered and bool(scenario.machine.gpus) and not scenario.model.is_moe


def wasteful_flags(scenario: Scenario, config: Config) -> list[Waste]:
    """Return the given flags that take much memory and bring no speed."""
    found = []
    for flag, value, typed, reason in _WASTEFUL:
        if config.get(flag) == value:
            before, after = (estimate(scenario, one.without({"fit"})) for one in (config, config.without({flag})))
            if not after.problem and (mib := _need_mib(before) - _need_mib(after)) >= _WASTED_MIB:
                found.append(Waste(flag, typed, reason, mib))
    return found


def without_waste(scenario: Scenario, config: Config) -> Config:
    return config.without([waste.flag for waste in wasteful_flags(scenario, config)])


def _need_mib(priced: Estimate) -> float:
    return sum(use.need_mib for use in priced.gpus) + priced.host.need_mib
