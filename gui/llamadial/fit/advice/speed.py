"""Advice on the settings that experts gain most from, each offered only where the predicted turn is clearly faster."""

from collections.abc import Iterable, Iterator

from llamadial.base.units import size_text
from llamadial.config.config import Config
from llamadial.fit.drafting import drafting_of
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.memory.pinning import pinning_flags, pins_weights, room_to_pin
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver import offers
from llamadial.fit.solver.cards import tensor_groups
from llamadial.fit.solver.explain import device_text, listed
from llamadial.fit.solver.goals import fastest_arrangement
from llamadial.fit.solver.offers import Changes
from llamadial.fit.solver.placement import OFFLOAD_FLAGS, Candidate, best_placement, cards_of, tried, uses_ram
from llamadial.fit.solver.point import NOTICEABLE_GAIN, Point, point_of, reading_gain
from llamadial.fit.solver.request import DRAFT_CACHE_FLAGS, DRAFT_FLAGS, LOADING_FLAGS, PlanRequest
from llamadial.fit.speed.turn import Turn

IDS = frozenset({"pin-weights", "larger-ubatch", "faster-cards", "tensor-split-faster", "draft-faster"})


def faster_settings(scenario: Scenario, config: Config, estimate: Estimate, turn: Turn) -> Iterator[Finding]:
    """Yield a finding for each setting that would shorten the turn of a configuration that fits."""
    now = point_of(scenario, Candidate(config, estimate), turn)
    if not now.fits or not now.speeds or estimate.forecast or config.embeds:
        return
    request = PlanRequest(turn, estimate.shape.n_ctx_slot or 0)
    for rule in _pinning, _ubatch, _cards, _tensor, _drafting, _threads:
        if finding := rule(now, request):
            yield finding


def pinned_without_room(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report pinned weights that leave too little RAM. The system cannot page them out, so the load may fail."""
    spare = estimate.host_spare_mib
    on_cards = any(
        use.need_mib and not gpu.integrated for gpu, use in zip(scenario.machine.gpus, estimate.gpus, strict=True)
    )
    if spare is None or not on_cards or not pins_weights(config) or room_to_pin(scenario, estimate):
        return None
    if not uses_ram(estimate):
        return None
    message = (
        f"Without mmap, the {size_text(estimate.host.weights_mib)} of weights in RAM are pinned, which is more than "
        "this machine can safely spare. The load may fail."
    )
    mapped: Changes = dict.fromkeys((*LOADING_FLAGS, "direct-io"))
    return Finding("pinned-no-room", "warning", message, Fix("Map the file", mapped))


def _pinning(now: Point, request: PlanRequest) -> Finding | None:
    """Suggest pinning the weights in RAM. If the size of the RAM is unknown, say how much that takes."""
    has_room = room_to_pin(now.scenario, now.estimate)
    if pins_weights(now.config) or not (has_room or (now.uses_ram and not now.scenario.machine.ram_mib)):
        return None
    pinned = _fastest(now, request, [pinning_flags(now.scenario.engine)])
    if (gain := reading_gain(pinned, now)) < NOTICEABLE_GAIN:
        return None
    room = "and RAM has room" if has_room else f"if RAM can spare {size_text(now.estimate.host.need_mib)} for good"
    message = f"Prompts would be read about {gain:.1f} times as fast with the weights in RAM pinned, {room}."
    return _finding("pin-weights", message, "Pin them", now, pinned)


def _ubatch(now: Point, request: PlanRequest) -> Finding | None:
    sizes = offers.ubatches(now.scenario, now.config, request)
    best = _fastest(now, request, (sizes[size] for size in sizes if size > (now.estimate.shape.n_ubatch or 0)))
    if not best.beats(now, NOTICEABLE_GAIN):
        return None
    size = best.estimate.shape.n_ubatch
    return _finding("larger-ubatch", _speedup_text(f"micro-batches of {size:,}", best, now), f"Use {size:,}", now, best)


def _cards(now: Point, request: PlanRequest) -> Finding | None:
    """Suggest a faster choice of cards, unless the user chose them with -dev or uses RPC workers."""
    scenario = now.scenario
    if len(cards_of(scenario, now.config)) < 2 or "device" in now.config.flags or scenario.machine.links:
        return None
    best = point_of(scenario, fastest_arrangement(scenario, now.config, OFFLOAD_FLAGS, request.turn), request.turn)
    cards = [device_text(scenario.machine, card) for card in cards_of(scenario, best.config)]
    if not cards or not best.beats(now, NOTICEABLE_GAIN):
        return None
    how = f"{cards[0]} alone" if len(cards) == 1 else f"the layers divided anew over {listed(cards, 'and then')}"
    return _finding(
        "faster-cards", _speedup_text(how, best, now), "Use it alone" if len(cards) == 1 else "Divide them", now, best
    )


def _tensor(now: Point, request: PlanRequest) -> Finding | None:
    cards = cards_of(now.scenario, now.config)
    groups = tensor_groups(now.scenario, dict.fromkeys(cards, 1))
    if now.uses_ram or now.config.get("split-mode", "layer") != "layer" or all(len(one) < len(cards) for one in groups):
        return None
    config = now.config.with_flags({"split-mode": "tensor", "tensor-split": None})
    best = point_of(now.scenario, tried(now.scenario, config), request.turn)
    if not best.beats(now, NOTICEABLE_GAIN):
        return None
    message = _speedup_text("the cards working on each layer together (-sm tensor)", best, now)
    return _finding("tensor-split-faster", message, "Use -sm tensor", now, best)


def _drafting(now: Point, request: PlanRequest) -> Finding | None:
    """Suggest turning MTP on or off, or another draft length or draft cache, if that is clearly faster."""
    scenario, config = now.scenario, now.config
    if drafting_of(scenario, config).method:
        own_blocks = config.get("spec-type") == "draft-mtp" and not scenario.draft
        changes = [*offers.draft_lengths(scenario, config), *offers.draft_caches(scenario, config)]
        changes += [dict.fromkeys(DRAFT_FLAGS)] if own_blocks else []
    else:
        changes = [] if "spec-type" in config.flags else [offers.drafting(scenario, config, request)]
    best = _fastest(now, request, filter(None, changes))
    if not best.beats(now, NOTICEABLE_GAIN):
        return None
    before, after = (drafting_of(scenario, one.config) for one in (now, best))
    if not after.method:
        how, label = "drafting off", "Turn it off"
    elif not before.method:
        how, label = "this file's MTP blocks drafting", "Draft with them"
    elif before.length != after.length:
        how, label = f"drafts of {after.length} tokens", f"Draft {after.length}"
    else:
        how, label = f"the draft's cache at {best.config.get(DRAFT_CACHE_FLAGS[0], 'f16')}", "Use it"
    return _finding("draft-faster", _speedup_text(how, best, now), label, now, best)


def _threads(now: Point, request: PlanRequest) -> Finding | None:
    """Suggest one thread for each core, which is llama.cpp's default, if the flags set fewer and that is slower."""
    cores = now.scenario.machine.cores or 0
    if not (few := [flag for flag in ("threads", "threads-batch") if 0 < now.config.integer(flag, 0) < cores]):
        return None
    best = _fastest(now, request, [dict.fromkeys(few, cores)])
    if not best.beats(now, NOTICEABLE_GAIN):
        return None
    message = _speedup_text(f"{cores} threads instead of {now.config.get(few[0])}, one for each core", best, now)
    return _finding("too-few-threads", message, f"Use {cores}", now, best)


def _fastest(now: Point, request: PlanRequest, changes: Iterable[Changes]) -> Point:
    """Return the fastest of the changes, or else `now`. A change that takes or frees memory is placed anew."""
    scenario, best = now.scenario, now
    for change in changes:
        found = tried(scenario, now.config.with_flags(change))
        freed = now.uses_ram and sum(found.estimate.gpu_spare_mib) > sum(now.estimate.gpu_spare_mib)
        if found.estimate.verdict in ("tight", "over") or freed:
            found = best_placement(scenario, found.config, (), now.strategy, now.config, quick=True)
        point = point_of(scenario, found, request.turn)
        best = point if point.fits and point.beats(best) else best
    return best


def _speedup_text(how: str, better: Point, now: Point) -> str:
    return f"With {how}, a reply would take about {better.seconds / now.seconds:.0%} as long."


def _finding(id: str, message: str, label: str, now: Point, better: Point) -> Finding:
    return Finding(id, "info", message, Fix(label, now.config.changes_to(better.config)))
