"""Adds up one configuration's memory, exactly as its flags place it."""

from dataclasses import replace

from llamadial.base.units import MIB
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.drafting import drafting_of
from llamadial.fit.memory.attention import attention_of
from llamadial.fit.memory.compute.buffers import compute_sizes
from llamadial.fit.memory.context import Context
from llamadial.fit.memory.devices import uncounted_workers
from llamadial.fit.memory.draft import awaits_sidecar, draft_context, replays, state_copies, tapped_sizes
from llamadial.fit.memory.host_growth import host_growth_size
from llamadial.fit.memory.placement import place
from llamadial.fit.memory.projector import projector_compute, projector_device
from llamadial.fit.memory.refusals import refusal
from llamadial.fit.memory.scratch import scratch_growth, scratch_size
from llamadial.fit.memory.shape import outputs_of, sizes_of, with_overridden_keys
from llamadial.fit.memory.unknowns import unknown_settings
from llamadial.fit.memory.verdict import judge
from llamadial.fit.result import HOST, Estimate, GpuUse, HostUse, Shape
from llamadial.fit.scenario import Scenario

# The MiB that a driver holds for a process beyond llama.cpp's buffers, as (Linux, Windows), until a launch has measured
# it. CUDA's on Linux is fitted to public reports, which give 160 to 430 MiB; the others are allowances.
DEFAULT_OVERHEAD_MIB = {"cuda": (350, 500), "rocm": (350, 500), "vulkan": (100, 200)}
# An RPC worker reports its free memory after its driver has started, so this covers only libraries that load later.
WORKER_OVERHEAD_MIB = 64
_UNCOUNTED = {
    "lora": "LoRA adapters are not counted.",
    "lora-scaled": "LoRA adapters are not counted.",
}


def main_context(scenario: Scenario, config: Config) -> Context:
    """Return the context of the main model. Raises `UserError` for flags that cannot be estimated."""
    if scenario.model.is_projector:
        raise UserError(f"{scenario.model.name} is a projector. Give it to --mmproj, beside its model.")
    if scenario.model.is_sidecar:
        raise UserError(f"{scenario.model.name} can only draft for another model. Give it to -md, beside that model.")
    if overrides := config.get("override-kv"):
        scenario = replace(scenario, model=with_overridden_keys(scenario.model, overrides))
    sizes = sizes_of(scenario.model, config, scenario.engine)
    placement = place(scenario, config)
    attention = attention_of(scenario, config, any(placement.counts))
    drafting = drafting_of(scenario, config)
    copies, n_outputs = state_copies(scenario, drafting), outputs_of(config, sizes, scenario.engine, drafting.longest)
    return Context(scenario, config, sizes, attention, placement, False, copies, n_outputs)


def price(scenario: Scenario, config: Config) -> Estimate:
    """Estimate the memory of these flags by the rules alone, without --fit or any correction by dry runs.

    Raises `UserError` for flags that cannot be estimated.
    """
    main = main_context(scenario, config)
    placement = main.placement
    weights, caches, computes = placement.weights, main.cache_sizes(), compute_sizes(main, main.scenario.model.n_vocab)
    if "moe-cache-mib" in config.flags and placement.cards and placement.experts[HOST]:
        caches[placement.cards[0]] += max(config.integer("moe-cache-mib", 0), 0) * MIB
    draft = draft_context(main, [sum(sizes) / MIB for sizes in zip(weights, caches, computes, strict=True)])
    drafts, projectors = _draft_sizes(main, draft), _projector_sizes(scenario, config)
    pool, draft_pool = scratch_size(main), scratch_size(draft) if draft else 0
    tapped = tapped_sizes(main, draft) if draft else [0] * len(weights)
    gpus = []
    for card in range(len(scenario.machine.gpus)):
        sizes = weights[card], caches[card], computes[card], sum(projectors[card]), sum(drafts[card])
        scratch = overhead = 0.0
        if computes[card]:
            scratch, overhead = pool + tapped[card], scratch_growth(main, card)
        if draft and drafts[card][2]:
            scratch, overhead = scratch + draft_pool, overhead + scratch_growth(draft, card)
        overhead += scratch + _driver_size(scenario, card) if any(sizes) else 0
        gpus.append(GpuUse(*[size / MIB for size in (*sizes, overhead, scratch)]))
    on_host = zip((weights[HOST], caches[HOST], computes[HOST]), drafts[HOST], projectors[HOST], strict=True)
    host = HostUse(*[size / MIB for size in (*map(sum, on_host), host_growth_size(main))])
    verdict, gpu_spare, host_spare, limit = judge(scenario, tuple(gpus), host)
    problem = refusal(main, draft)
    return Estimate(
        verdict="invalid" if problem else verdict,
        shape=Shape(*main.sizes),
        gpus=tuple(gpus),
        host=host,
        layers=placement.layers,
        gpu_spare_mib=gpu_spare,
        host_spare_mib=host_spare,
        limit=limit,
        flash_attn=main.attention.flash,
        cache_types=main.attention.names,
        problem=problem,
        approximate=_approximation_notes(main, draft),
    )


def _draft_sizes(main: Context, draft: Context | None) -> list[tuple[float, float, float]]:
    """Return the draft's weights, cache and compute buffer, in bytes, on each device."""
    if draft is None:
        return [(0, 0, 0)] * len(main.blocks)
    weights = draft.placement.weights if main.scenario.draft else (0,) * len(main.blocks)
    # Sampling on the card pads a copy of the logits: `build_sampling` in src/llama-graph.cpp.
    samples = main.scenario.engine.has(features.FEW_LOGITS) and main.config.enabled("spec-draft-backend-sampling", True)
    computes = compute_sizes(draft, main.scenario.model.n_vocab * (2 if samples else 1))
    return list(zip(weights, draft.cache_sizes(), computes, strict=True))


def _projector_sizes(scenario: Scenario, config: Config) -> list[tuple[float, float, float]]:
    """Return the projector's weights, cache and compute buffer, in bytes, on each device."""
    sizes: list[tuple[float, float, float]] = [(0, 0, 0)] * (len(scenario.machine.gpus) + 1)
    if (projector := scenario.projector) and config.enabled("mmproj-auto", True):
        if not projector.is_projector:
            raise UserError(f"--mmproj takes a projector, and {projector.name} is a model.")
        compute = projector_compute(
            projector, config.enabled("flash-attn", True), config.integer("image-max-tokens", 0)
        )
        sizes[projector_device(scenario, config)] = projector.size_bytes, 0, compute
    return sizes


def _driver_size(scenario: Scenario, card: int) -> float:
    machine = scenario.machine
    default = DEFAULT_OVERHEAD_MIB[machine.backend][machine.windows]
    if endpoint := machine.gpus[card].endpoint:
        imagined = any(link.hypothetical for link in machine.links if link.endpoint == endpoint)
        default = default if imagined else WORKER_OVERHEAD_MIB
    return scenario.overheads.get(machine.gpus[card].name, default) * MIB


def _approximation_notes(main: Context, draft: Context | None) -> tuple[str, ...]:
    scenario, config = main.scenario, main.config
    doubts = [*scenario.model.approximate, *main.attention.doubts, *unknown_settings(config)]
    if main.state_copies > 1 and replays(scenario):
        doubts.append("The recurrent state that this build keeps for drafting is priced from reported figures.")
    if draft:
        doubts += *draft.scenario.model.approximate, *draft.attention.doubts
    elif awaits_sidecar(scenario, config):
        doubts.append("The repository’s draft head is not counted until it has been downloaded.")
    if main.attention.on_host:
        doubts.append("Attention runs on the CPU, for which the compute buffers can be far larger than estimated.")
    if scenario.projector:
        doubts += scenario.projector.approximate
    doubts += [doubt for name, doubt in _UNCOUNTED.items() if name in config.flags]
    doubts += [
        f"The cards of the --rpc worker {endpoint[:80]} are not known, so they are not counted."
        for endpoint in uncounted_workers(scenario.machine, config)
    ]
    if scenario.engine.has(features.OWN_MEMORY_RULES):
        doubts.append(f"{scenario.engine.fork} places and sizes things in its own way; upstream's rules are used.")
    if config.get("split-mode", "layer") not in ("layer", "none", "tensor") and len(main.placement.cards) > 1:
        doubts.append("When layers are cut across cards, each card's part is taken to be its share of the whole.")
    return tuple(dict.fromkeys(doubts))
