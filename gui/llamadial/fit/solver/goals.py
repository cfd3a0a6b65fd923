"""Fit it for me: the fastest placement, the longest context, or the best quant that keeps the margin.

`locked` holds the names of flags that must stay as they are, set or not; `model` stands for the quant.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from llamadial.base.units import rate_text, size_text, tokens_text
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.fit.memory.placement import gpu_layers
from llamadial.fit.memory.yarn import served_context, usable_context
from llamadial.fit.quality import quality_of
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.explain import listed, placement_text, remarks, spare_text
from llamadial.fit.solver.offers import wasteful_flags
from llamadial.fit.solver.placement import EXPERT_FLAGS, OFFLOAD_FLAGS, Candidate, best_placement, last_true, tried
from llamadial.fit.solver.request import CHOSEN, MIXED_TURN, PlanRequest
from llamadial.fit.solver.search import Search
from llamadial.fit.speed.decode import decode_speed
from llamadial.fit.speed.turn import Turn
from llamadial.models.layout import Layout
from llamadial.models.quants import USUAL_QUANTS
from llamadial.models.requantize import requantize

_CONTEXT_STEP = 1024


@dataclass(frozen=True)
class Solution:
    """A solver's answer. If it does not fit, it is the nearest found, and the explanation says what would fit."""

    config: Config
    estimate: Estimate
    fits: bool
    explanation: str
    model: Layout
    draft: Layout | None = None  # a draft head that the plan has added


def fastest_placement(
    scenario: Scenario, config: Config, locked: Collection[str] = frozenset(), turn: Turn = MIXED_TURN
) -> Solution:
    """Return the cards, their order and the placement that make a turn shortest, at this context."""
    config = config.effective()
    candidate = fastest_arrangement(scenario, config, locked, turn)
    if not _fits(candidate):
        return _failure(scenario, candidate, "No placement fits", _remedies(scenario, config, locked))
    text = f"Puts {placement_text(scenario, *candidate)}; {spare_text(scenario, candidate.estimate)}"
    if _made_room(scenario, candidate.config, locked):
        text += f", and one more layer on a card would break the margin of {size_text(scenario.margin_mib)}"
    return Solution(*candidate, True, f"{text}.{remarks(scenario, *candidate)}", scenario.model)


def fastest_arrangement(
    scenario: Scenario, config: Config, locked: Collection[str], turn: Turn = MIXED_TURN
) -> Candidate:
    """Return the plan's choice of the cards and the placement, with every other flag as it is."""
    request = PlanRequest(turn, 0, {*locked, *CHOSEN - groups.PLACEMENT - {"device"}})
    search = Search(scenario, config, request, ffn=False)
    point = search.finished(search.fastest({}))
    return Candidate(point.config, point.estimate)


def longest_context(
    scenario: Scenario,
    config: Config,
    locked: Collection[str] = frozenset(),
    min_tps: float | None = None,
    turn: Turn = MIXED_TURN,
) -> Solution:
    """Return the longest context that fits, up to what the model is trained for or the flags stretch it to.

    The placement stays as it is. With `min_tps`, any placement may be used that keeps that speed with the context full.
    """
    config = config.effective()
    locked = {*locked, *(() if min_tps else OFFLOAD_FLAGS)}
    shortest = best_placement(scenario, config.with_flags({"ctx-size": _CONTEXT_STEP}), locked)
    if not _is_good(scenario, shortest, min_tps):
        return _shortfall(scenario, shortest, locked, f"Not even {tokens_text(_CONTEXT_STEP)} of context", min_tps)
    model, shape = scenario.model, shortest.estimate.shape
    per_slot = min(usable_context(model, config), served_context(model, config, scenario.engine) or 2**31)
    most = per_slot * (1 if shape.kv_unified else shape.n_parallel or 1)
    candidate = (
        _longest_candidate(scenario, config, locked, most, lambda candidate: _is_good(scenario, candidate, min_tps))
        or shortest
    )
    tokens = candidate.config.integer("ctx-size", 0)
    candidate = (
        _with_fastest_cards(scenario, config.with_flags({"ctx-size": tokens}), locked, turn, min_tps) or candidate
    )
    if tokens >= most:
        why = "all that the model can use"
    else:
        why = f"the most that keeps {min_tps:g} tok/s when full" if min_tps else "the most that this placement holds"
    text = f"{tokens_text(tokens)} of context is {why}: {placement_text(scenario, *candidate)}"
    return Solution(*candidate, True, f"{text}; {spare_text(scenario, candidate.estimate)}.", model)


def best_quant(
    scenario: Scenario,
    config: Config,
    layouts: Iterable[Layout],
    locked: Collection[str] = frozenset(),
    min_tps: float | None = None,
    turn: Turn = MIXED_TURN,
) -> Solution:
    """Return the file among `layouts` with the least loss that fits.

    The placement stays as it is. With `min_tps`, any placement may be used that keeps that speed with the context full.
    The flags still name the old file: the caller puts `Solution.model`'s in its place.
    """
    config = config.effective()
    locked = {*locked, *(() if min_tps else OFFLOAD_FLAGS)}
    for model in sorted(layouts, key=lambda one: (quality_of(one).loss, one.size_bytes)) or [scenario.model]:
        scenario = replace(scenario, model=model)
        candidate = best_placement(scenario, config, locked)
        if _is_good(scenario, candidate, min_tps):
            candidate = _with_fastest_cards(scenario, config, locked, turn, min_tps) or candidate
            why = f"keeps {min_tps:g} tok/s with the context full" if min_tps else "fits at this placement"
            best = f"{model.quant}, with {quality_of(model).word} loss, is the best quant"
            text = f"{best} that {why}: {placement_text(scenario, *candidate)}"
            return Solution(*candidate, True, f"{text}; {spare_text(scenario, candidate.estimate)}.", model)
    return _shortfall(scenario, candidate, {*locked, "model"}, f"Not even {scenario.model.quant}", min_tps)


def refusal_text(estimate: Estimate) -> str:
    return f"llama.cpp would refuse these flags. {estimate.problem}"


def _fits(candidate: Candidate) -> bool:
    return candidate.estimate.verdict == "fits"


def _is_good(scenario: Scenario, candidate: Candidate, min_tps: float | None) -> bool:
    return _fits(candidate) and (not min_tps or (_speed_when_full(scenario, candidate) or 0) >= min_tps)


def _with_fastest_cards(
    scenario: Scenario, config: Config, locked: Collection[str], turn: Turn, min_tps: float | None
) -> Candidate | None:
    """Return the fastest choice of cards for these flags, or None if it does not fit or is slower than `min_tps`."""
    candidate = fastest_arrangement(scenario, config, locked, turn)
    return candidate if _is_good(scenario, candidate, min_tps) else None


def _speed_when_full(scenario: Scenario, candidate: Candidate) -> float | None:
    speed = decode_speed(scenario, *candidate, candidate.estimate.shape.n_ctx_slot or 0)
    return speed.mid if speed else None


def _made_room(scenario: Scenario, config: Config, locked: Collection[str]) -> bool:
    """Return whether the search, and not the user's own flags, moved anything to RAM."""
    moved_layers = "n-gpu-layers" not in locked and gpu_layers(scenario.model, config) <= scenario.model.n_blocks
    return moved_layers or ("n-cpu-moe" in config.flags and EXPERT_FLAGS.isdisjoint(locked))


def _longest_candidate(
    scenario: Scenario, config: Config, locked: Collection[str], most: int, good: Callable[[Candidate], bool]
) -> Candidate | None:
    def at(steps: int) -> Candidate:
        return best_placement(scenario, config.with_flags({"ctx-size": min(steps * _CONTEXT_STEP, most)}), locked)

    steps = last_true(-(-most // _CONTEXT_STEP), lambda steps: good(at(steps)))
    return at(steps) if steps else None


def _shortfall(
    scenario: Scenario, candidate: Candidate, locked: Collection[str], subject: str, min_tps: float | None
) -> Solution:
    """Return a failed solution that says why even the smallest candidate is too large or too slow."""
    if not _fits(candidate):
        return _failure(scenario, candidate, f"{subject} fits", _remedies(scenario, candidate.config, locked))
    speed = _speed_when_full(scenario, candidate)
    if speed is None:
        return Solution(
            *candidate, False, "The speed of these cards is unknown, so none can be aimed at.", scenario.model
        )
    text = f"{subject} keeps {min_tps:g} tok/s; about {rate_text(speed)} is the most."
    return Solution(*candidate, False, text, scenario.model)


def _failure(scenario: Scenario, candidate: Candidate, opening: str, remedies: Iterable[str]) -> Solution:
    if candidate.estimate.verdict == "invalid":
        return Solution(*candidate, False, refusal_text(candidate.estimate), scenario.model)
    lacking = scenario.margin_mib - (candidate.estimate.spare_mib or 0)
    more = f"{size_text(lacking)} more {'RAM' if candidate.estimate.limit == HOST else 'VRAM'}"
    ways = listed([*remedies] or [more], "or")
    text = f"{opening}: {spare_text(scenario, candidate.estimate)}. It would fit with {ways}."
    return Solution(*candidate, False, text, scenario.model)


def _remedies(scenario: Scenario, config: Config, locked: Collection[str]) -> Iterator[str]:
    """Yield a phrase for each change that would alone make the flags fit."""
    if not groups.PLACEMENT.isdisjoint(locked) and _fits(free := best_placement(scenario, config, ())):
        changed = [name for name in sorted(groups.PLACEMENT) if free.config.get(name) != config.get(name)]
        yield " ".join(f"--{name} {free.config.get(name)}" for name in changed if name in free.config.flags) or (
            "the placement unlocked"
        )
    for waste in wasteful_flags(scenario, config):
        if _fits(best_placement(scenario, config.without({waste.flag}), locked)):
            yield f"{waste.typed} dropped"
    smaller = config.with_flags({"cache-type-k": "q8_0", "cache-type-v": "q8_0"})
    if _fits(best_placement(scenario, smaller, locked)):
        yield "a q8_0 cache"
    if shorter := _longest_candidate(
        scenario, config, locked, tried(scenario, config).estimate.shape.n_ctx or 0, _fits
    ):
        yield f"{tokens_text(shorter.config.integer('ctx-size', 0))} of context"

    def quant_fits(rank: int) -> bool:
        model = requantize(scenario.model, USUAL_QUANTS[rank - 1])
        return _fits(best_placement(replace(scenario, model=model), config, locked))

    if rank := last_true(len(USUAL_QUANTS), quant_fits):
        yield f"the quant {USUAL_QUANTS[rank - 1]}"
