"""Advice on what is put on the cards."""

from dataclasses import replace

from llamadial.base.units import MIB, size_text
from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.fit import features
from llamadial.fit.drafting import asked_methods
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.explain import device_text, listed, spare_text
from llamadial.fit.solver.offers import wasteful_flags, without_waste
from llamadial.fit.solver.placement import OFFLOAD_FLAGS, Strategy, best_placement, tried, uses_ram

_SPILL_BELOW_MIB, _SPILL_MARGIN_MIB = 256, 1024
_IDLE_MIB = 1024  # the least unused VRAM that is worth a finding
_BUSY_MIB = 3072  # more than a desktop holds


def _changes_to_fit(scenario: Scenario, config: Config, n_ctx: int | None = None) -> dict[str, Value]:
    """Return the changes that make the flags fit, with `n_ctx` stated.

    Another split comes first, then dropping a flag that wastes memory, and only then moving weights to RAM.
    """
    stated = config.with_flags({"ctx-size": n_ctx} if n_ctx else {})
    candidate = best_placement(scenario, stated, OFFLOAD_FLAGS)
    if candidate.estimate.verdict != "fits" and (frugal := without_waste(scenario, stated)) != stated:
        if (as_placed := tried(scenario, frugal)).estimate.verdict == "fits" and not as_placed.estimate.forecast:
            return config.changes_to(frugal)
        stated, candidate = frugal, best_placement(scenario, frugal, OFFLOAD_FLAGS)
    if candidate.estimate.verdict != "fits":
        candidate = best_placement(scenario, stated, ())
    return config.changes_to(candidate.config)


def wasted_memory(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report flags that take much memory for no speed, but only when memory is short."""
    if (estimate.verdict == "fits" and not uses_ram(estimate)) or not (flags := wasteful_flags(scenario, config)):
        return None
    message = " ".join(f"{one.typed} takes {size_text(one.mib)}, since it {one.reason}." for one in flags)
    frugal = without_waste(scenario, config)
    refill = estimate.verdict == "fits" and not estimate.forecast
    changes = config.changes_to(best_placement(scenario, frugal, ()).config if refill else frugal)
    return Finding(
        "flag-wastes-memory", "warning", message, Fix(f"Drop {listed([one.typed for one in flags])}", changes)
    )


def windows_spill(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report a card so full that Windows' driver may move memory to RAM, which it does without an error."""
    card, spare = estimate.limit, estimate.spare_mib or 0
    if not scenario.machine.windows or card == HOST or scenario.machine.gpus[card].integrated:
        return None
    if spare >= max(_SPILL_BELOW_MIB, min(scenario.margin_mib, _SPILL_MARGIN_MIB)):
        return None
    message = (
        f"Windows {'will' if spare < 0 else 'may'} spill from {device_text(scenario.machine, card)} into RAM: the "
        "server starts, and then runs at a fraction of its speed. Keep about 1 GiB free."
    )
    roomy = replace(scenario, margin_mib=max(scenario.margin_mib, _SPILL_MARGIN_MIB))
    return Finding("vram-spill", "warning", message, Fix("Make room", _changes_to_fit(roomy, config)))


def unbalanced_cards(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report a card that is full while another has room.

    The usual causes are -ncmoe, which empties the first layers after -ts has divided them, and an unexpected card
    order.
    """
    machine, full, spare = scenario.machine, estimate.limit, estimate.gpu_spare_mib
    others = [card for card, use in enumerate(estimate.gpus) if use.need_mib and card != full]
    if estimate.verdict in ("fits", "invalid") or full == HOST or not others or estimate.forecast:
        return None
    roomy = max(others, key=spare.__getitem__)
    if spare[roomy] - scenario.margin_mib < _IDLE_MIB or config.get("split-mode", "layer") != "layer":
        return None
    name, other = device_text(machine, full), device_text(machine, roomy)
    fix = Fix("Balance the cards", _changes_to_fit(scenario, config))
    homes = [layer.device for layer in estimate.layers]
    smaller = machine.gpus[full].total_mib < 0.9 * machine.gpus[roomy].total_mib
    if "tensor-split" in config.flags and smaller and homes.count(full) > homes.count(roomy) + 1:
        message = (
            f"-ts {config.get('tensor-split')} gives {homes.count(full)} layers to {name} and {homes.count(roomy)} to "
            f"{other}, which is larger. Did you mean the reverse? llama.cpp's order can differ from nvidia-smi's."
        )
        return Finding("split-reversed", "warning", message, fix)
    return uneven_split(name, other, spare[roomy], fix)


def does_not_fit(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    if estimate.verdict not in ("over", "tight") or any(
        rule(scenario, config, estimate) for rule in (windows_spill, unbalanced_cards)
    ):
        return None
    changes, spare = _changes_to_fit(scenario, config), spare_text(scenario, estimate)
    helps = changes and tried(scenario, config.with_flags(changes)).estimate.verdict == "fits"
    fix = Fix("Make room", changes) if helps else None
    if estimate.verdict == "tight":
        return Finding("does-not-fit", "info", f"It should load, but {spare}.", fix)
    return Finding("does-not-fit", "warning", f"It is unlikely to load: {spare}.", fix)


def idle_vram(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    cards = [card for card, use in enumerate(estimate.gpus) if use.weights_mib]
    room = sum(estimate.gpu_spare_mib[card] - scenario.margin_mib for card in cards)
    if estimate.verdict != "fits" or estimate.forecast or room < _IDLE_MIB or not uses_ram(estimate):
        return None
    fuller = best_placement(scenario, config, (), Strategy(ffn="n-cpu-ffn" in config.flags))
    moved = estimate.host.weights_mib - fuller.estimate.host.weights_mib
    if fuller.estimate.verdict != "fits" or moved < _IDLE_MIB:
        return None
    message = f"{size_text(room)} of VRAM is idle, while {size_text(moved)} of weights that would fit there are in RAM."
    return Finding("vram-idle", "info", message, Fix("Use it", config.changes_to(fuller.config)))


def uneven_split(full: str, idle: str, free_mib: float, fix: Fix | None = None) -> Finding:
    message = f"The split is uneven: {full} is full while {idle} has {size_text(free_mib)} free for more layers."
    return Finding("cards-unbalanced", "warning", message, fix)


def projector_memory(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    card = next((card for card, use in enumerate(estimate.gpus) if use.projector_mib), None)
    if card is None:
        return None
    mib, spare = estimate.gpus[card].projector_mib, estimate.gpu_spare_mib[card]
    takes = f"takes {size_text(mib)} of {device_text(scenario.machine, card)}"
    to_ram = Fix("Keep it in RAM", {"mmproj-offload": False})
    counted = scenario.engine.has(features.FIT_COUNTS_PROJECTOR)
    if config.enabled("fit") and not counted:
        message = f"Vision {takes}, which this build's --fit does not count, so the first image can crash it."
        return Finding("projector-memory", "warning", message, to_ram)
    if spare < scenario.margin_mib <= spare + mib:
        return Finding("projector-memory", "warning", f"Vision {takes}; without it, the rest would fit.", to_ram)
    if "mmproj" not in config.flags and "hf-repo" in config.flags:
        message = f"-hf also loads the repository's vision projector, which {takes}."
        return Finding("projector-memory", "info", message, Fix("Leave it out", {"mmproj-auto": False}))
    if uses_ram(estimate):
        message = f"Vision {takes}, while weights are in RAM. If you send no images, that room is better used for them."
        return Finding("projector-memory", "info", message, Fix("Leave it out", {"mmproj": None, "mmproj-auto": False}))
    return None


def fit_misjudges_draft(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    if not estimate.forecast or not (scenario.draft or "mtp" in asked_methods(config)):
        return None
    message = "--fit misjudges drafting, which adds memory mostly on the last card. State the context and placement."
    fix = Fix("State them", _changes_to_fit(scenario, config, estimate.shape.n_ctx))
    return Finding("fit-misjudges-draft", "warning", message, fix)


def held_by_others(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    for card, (gpu, use) in enumerate(zip(scenario.machine.gpus, estimate.gpus, strict=True)):
        held = scenario.held_by_programs(card)
        if use.need_mib and not gpu.integrated and held > max(_BUSY_MIB, gpu.total_mib / 5):
            message = (
                f"Other programs hold {size_text(held)} of {device_text(scenario.machine, card)}. "
                "A server from an earlier run may still be running."
            )
            return Finding("vram-held", "info" if estimate.verdict == "fits" else "warning", message)
    return None


def no_card(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    wants_cards = any(value not in ("0", "false") for value in config.only(groups.PLACEMENT).flags.values())
    return no_gpu() if wants_cards and not scenario.machine.gpus else None


def no_gpu(card: str = "") -> Finding:
    """Return the finding for a build that sees no GPU. `card` names one that the PC does have, if known."""
    message = (
        f"This llama-server {f'cannot see your {card}' if card else 'sees no GPU'}, so everything runs on the CPU. "
        "A card needs a build for its kind, and a CUDA build needs its cudart archive unpacked beside it."
    )
    return Finding("no-gpu", "warning", message)


def one_layer_short(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report an -ngl equal to the number of blocks, which leaves one on the CPU because the output layer counts too."""
    blocks = scenario.model.n_blocks
    if config.get("n-gpu-layers") != str(blocks) or estimate.verdict != "fits" or estimate.limit == HOST:
        return None
    if (estimate.spare_mib or 0) - scenario.margin_mib < scenario.model.blocks[0].size / MIB:
        return None
    message = f"-ngl {blocks} leaves one layer on the CPU, which costs speed: the output layer counts too."
    return Finding("one-layer-on-cpu", "info", message, Fix("Offload it", {"n-gpu-layers": blocks + 1}))


RULES = (
    wasted_memory,
    windows_spill,
    unbalanced_cards,
    does_not_fit,
    idle_vram,
    projector_memory,
    fit_misjudges_draft,
    held_by_others,
    no_card,
    one_layer_short,
)
