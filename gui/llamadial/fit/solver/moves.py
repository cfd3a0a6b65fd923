"""Auto-tune's candidates: the configurations one step from a given one that are worth a real launch."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest

from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.fit.drafting import drafting_of
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.pinning import pinning_flags, pins_weights, room_to_pin
from llamadial.fit.memory.shape import asked_context
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver import offers
from llamadial.fit.solver.cards import tensor_groups
from llamadial.fit.solver.placement import (
    OFFLOAD_FLAGS,
    Strategy,
    best_placement,
    cards_of,
    device_list,
    layer_counts_of,
    split_flag,
    uses_ram,
)
from llamadial.fit.solver.request import CACHE_FLAGS, CARD_FLAGS, DRAFT_FLAGS, LOADING_FLAGS, MIXED_TURN, PlanRequest
from llamadial.fit.solver.search import Search
from llamadial.fit.speed.turn import Turn

KNOBS = {  # what may be varied, and the flags that hold it
    "experts": tuple(sorted(OFFLOAD_FLAGS)),
    "ubatch": ("ubatch-size", "batch-size"),
    "threads": ("threads",),
    "split": ("tensor-split", *CARD_FLAGS),
    "draft": DRAFT_FLAGS,
    "ram": (*LOADING_FLAGS, "moe-cache-mib"),
}
_EXPERT_CACHES_MIB = 1024, 2048, 4096
_EDGE_MIB = 1024  # with less spare, a card may be spilling, and moving weights off it may be faster


@dataclass(frozen=True)
class Move:
    knob: str
    config: Config


def placed(scenario: Scenario, config: Config, knobs: Collection[str]) -> Config:
    """Return the flags with the solver's placement. Flags that belong to none of `knobs` stay as they are."""
    if config.get("split-mode") == "tensor":  # -sm tensor needs the whole model on the cards
        return config
    return best_placement(scenario, config, _locked_flags(knobs), Strategy(ffn="n-cpu-ffn" in config.flags)).config


def planned(scenario: Scenario, config: Config, knobs: Collection[str], turn: Turn) -> Config:
    """Return the flags with the plan's choice for each of `knobs`.

    The cache and the slots stay, since trials measure only speed. So do any cards, load mode and drafting method that
    the flags state, though later steps may vary them.
    """
    stated = config.flags.keys() & {*CARD_FLAGS, *LOADING_FLAGS, "spec-type"}
    locked = _locked_flags(knobs) | {*CACHE_FLAGS, "parallel", *stated, *(DRAFT_FLAGS if "spec-type" in stated else ())}
    request = PlanRequest(turn, asked_context(scenario.model, config, scenario.engine), locked)
    search = Search(scenario, config.without(request.open_flags), request)
    return search.finished(search.fastest({})).config


def _locked_flags(knobs: Collection[str]) -> frozenset[str]:
    return frozenset(flag for knob, flags in KNOBS.items() if knob not in knobs for flag in flags)


def moves(scenario: Scenario, config: Config, knobs: Collection[str], prompt: int, threads: int) -> list[Move]:
    """Return the configurations one step from this one, the most promising first.

    `prompt` is the length of the trials' prompt, and `threads` the most that the CPU runs at once.
    """
    now = estimate(scenario, config)
    steps = {
        "experts": _offloads(scenario, config, now),
        "draft": (placed(scenario, one, knobs) for one in _drafts(scenario, config, now)),
        "ubatch": (placed(scenario, one, knobs) for one in _ubatches(config, now, prompt)),
        "threads": _thread_counts(config, now, scenario.machine.cores or threads, threads),
        "split": _in_turn(_line_ups(scenario, config, now, knobs), _splits(scenario, config, now)),
        "ram": chain(
            _pinning_moves(scenario, config, now),
            (placed(scenario, one, knobs) for one in _expert_caches(scenario, config, now)),
        ),
    }
    found = [(rank, Move(knob, one)) for knob in steps if knob in knobs for rank, one in enumerate(steps[knob])]
    # the knobs take turns, so a short run tries them all
    ranked = [move for _, move in sorted(found, key=lambda pair: pair[0])]
    return [move for move in ranked if not _pins_too_much(scenario, config, move.config)]


def _pins_too_much(scenario: Scenario, before: Config, after: Config) -> bool:
    """Return whether a step would pin more weights than the RAM has room for."""
    if not pins_weights(after):
        return False
    was, now = estimate(scenario, before), estimate(scenario, after)
    return now.host.weights_mib > was.host.weights_mib and room_to_pin(scenario, was) and not room_to_pin(scenario, now)


def effect(scenario: Scenario, config: Config, priced: Estimate) -> tuple[object, ...]:
    """Return a key that is equal for two trials that must run alike, since different flags can mean the same."""
    threads = max(config.integer("threads", 0), 0) or scenario.machine.cores
    others = config.only({"split-mode", "moe-cache-mib", *DRAFT_FLAGS[1:]})
    drafting = drafting_of(scenario, config)
    return priced.layers, priced.shape, threads, cards_of(scenario, config), pins_weights(config), drafting, others


def _in_turn(*steps: Iterator[Config]) -> Iterator[Config]:
    return (config for row in zip_longest(*steps) for config in row if config)


def _offloads(scenario: Scenario, config: Config, now: Estimate) -> Iterator[Config]:
    """Yield the flags with one and two more blocks on the cards, and with one fewer if a card is nearly full."""
    on_cards = sum(layer.device != HOST for layer in now.layers)
    if not scenario.machine.gpus or config.get("split-mode") == "tensor":
        return
    near_edge = min(now.gpu_spare_mib) < _EDGE_MIB
    part = "n-cpu-moe" if scenario.model.is_moe else "n-cpu-ffn"
    if (scenario.model.is_moe or part in config.flags) and on_cards == len(now.layers):
        blocks = scenario.model.n_blocks
        count = blocks if config.enabled("cpu-moe") else min(config.integer(part, 0), blocks)
        for other in (count - 1, count + 1, count - 2) if near_edge else (count - 1, count - 2):
            if 0 <= other <= blocks:
                yield config.with_flags({"cpu-moe": None, part: other or None})
    else:
        for other in (on_cards + 1, on_cards - 1, on_cards + 2) if near_edge else (on_cards + 1, on_cards + 2):
            if 0 <= other <= len(now.layers):
                yield config.with_flags({"n-gpu-layers": other})


def _ubatches(config: Config, now: Estimate, prompt: int) -> Iterator[Config]:
    size, batch = now.shape.n_ubatch or 512, config.integer("batch-size", 2048)
    for other in size * 2, size // 2, size * 4:
        if 64 <= other <= prompt:  # a larger one would not be filled
            yield config.with_flags({"ubatch-size": other, **({"batch-size": other} if other > batch else {})})


def _thread_counts(config: Config, now: Estimate, cores: int, threads: int) -> Iterator[Config]:
    if uses_ram(now):
        asked = config.integer("threads", -1)
        for other in dict.fromkeys((cores, cores * 3 // 4, cores // 2, cores - 1, threads)):
            if other > 0 and other != (asked if asked > 0 else cores):
                yield config.with_flags({"threads": other})


def _splits(scenario: Scenario, config: Config, now: Estimate) -> Iterator[Config]:
    """Yield splits in which each card gives a few layers to the next card or the one before."""
    counts = layer_counts_of(now, cards_of(scenario, config))
    if config.get("split-mode", "layer") != "layer":
        return
    for step in dict.fromkeys((max(1, sum(counts) // 16), 1)):
        for pair in pairwise(position for position, count in enumerate(counts) if count):
            for giver, taker in pair, pair[::-1]:
                if counts[giver] >= step:
                    shares = [n - step * (at == giver) + step * (at == taker) for at, n in enumerate(counts)]
                    yield config.with_flags(split_flag(shares))


def _line_ups(scenario: Scenario, config: Config, now: Estimate, knobs: Collection[str]) -> Iterator[Config]:
    """Yield the other split mode, and the first card put last. No card is added that the flags leave out."""
    cards, mode = cards_of(scenario, config), config.get("split-mode", "layer")
    unsplit = config.without({"tensor-split"})
    if mode == "tensor":
        yield placed(scenario, unsplit.without({"split-mode"}), knobs)
    elif mode == "layer" and len(cards) > 1:
        if not uses_ram(now) and any(
            len(one) == len(cards) for one in tensor_groups(scenario, dict.fromkeys(cards, 1))
        ):
            yield unsplit.with_flags({"split-mode": "tensor"})
        if uses_ram(now) or drafting_of(scenario, config).method:
            order = device_list(scenario, config, (*cards[1:], cards[0]))
            yield placed(scenario, unsplit.with_flags({"device": order}), knobs)


def _drafts(scenario: Scenario, config: Config, now: Estimate) -> Iterator[Config]:
    """Yield MTP turned on or, if drafting is on already, nearby draft lengths, MTP off, and smaller draft caches."""
    if not scenario.draft and config.get("spec-type", "none") == "none":
        if "spec-type" not in config.flags and (
            changes := offers.drafting(scenario, config, PlanRequest(MIXED_TURN, 0))
        ):
            yield config.with_flags(changes)
        return
    asked = config.integer("spec-draft-n-max", 3)
    lengths = sorted((1, 2, 3, 4, 6, 8, 12, 16), key=lambda length: abs(length - asked))
    for other in lengths["spec-draft-n-max" in config.flags :][:4]:
        yield config.with_flags({"spec-draft-n-max": other})
    if config.get("spec-type") == "draft-mtp" and not scenario.draft:
        yield config.without(DRAFT_FLAGS)
    for changes in offers.draft_caches(scenario, config) if uses_ram(now) else ():
        if sum(estimate(scenario, config.with_flags(changes)).gpu_spare_mib) > sum(now.gpu_spare_mib):
            yield config.with_flags(changes)


def _pinning_moves(scenario: Scenario, config: Config, now: Estimate) -> Iterator[Config]:
    """Yield the flags with the weights in RAM pinned, or mapped if they are pinned. Other load modes stay."""
    pinned = config.with_flags(pinning_flags(scenario.engine))
    if pinned == config and uses_ram(now):
        yield config.without(LOADING_FLAGS)
    elif config.flags.keys().isdisjoint({"load-mode", *groups.LOAD_SWITCHES}) and room_to_pin(scenario, now):
        yield pinned


def _expert_caches(scenario: Scenario, config: Config, now: Estimate) -> Iterator[Config]:
    """Yield the next sizes of --moe-cache-mib, if the build's help has it. No plan sets it: its gain is unknown."""
    engine, in_ram = scenario.engine, any(layer.experts == HOST != layer.device for layer in now.layers)
    if in_ram and engine.flags and engine.accepts("moe-cache-mib"):
        asked = config.integer("moe-cache-mib", 0)
        larger = [mib for mib in _EXPERT_CACHES_MIB if mib > asked][:1]
        smaller = [mib for mib in (0, *_EXPERT_CACHES_MIB) if mib < asked][-1:]
        yield from (config.with_flags({"moe-cache-mib": mib or None}) for mib in larger + smaller)
