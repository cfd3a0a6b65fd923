"""The configurations one step from a given one that are worth a real launch, the most promising first."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from llamadial.config.config import Config
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.shape import asked_context
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.brief import CACHE_FLAGS, CHOSEN, DRAFT_FLAGS, Brief
from llamadial.fit.solver.placement import OFFLOAD_FLAGS, Strategy, best_placement
from llamadial.fit.solver.search import Search
from llamadial.fit.speed.turn import Turn

KNOBS = {  # what may be varied, and the flags that hold it
    "experts": tuple(sorted(OFFLOAD_FLAGS)),
    "ubatch": ("ubatch-size", "batch-size"),
    "threads": ("threads",),
    "split": ("tensor-split",),
    "draft": ("spec-draft-n-max",),
}
_EDGE_MIB = 1024  # with less spare, a card may be spilling, and moving weights off it may be faster


@dataclass(frozen=True)
class Move:
    knob: str
    config: Config


def placed(scenario: Scenario, config: Config, knobs: Collection[str]) -> Config:
    """The solver's answer, with what is not among `knobs` left as it is."""
    return best_placement(scenario, config, _kept(knobs), Strategy(ffn="n-cpu-ffn" in config.flags)).config


def planned(scenario: Scenario, config: Config, knobs: Collection[str], turn: Turn) -> Config:
    """The plan's answer for `knobs`. The cache, slots and drafting stay, since trials measure only speed."""
    locked = _kept(knobs) | {*CACHE_FLAGS, *DRAFT_FLAGS, "parallel", "device", "split-mode", "load-mode", "mmap"}
    brief = Brief(turn, asked_context(scenario.model, config, scenario.engine), locked)
    search = Search(scenario, config.without(CHOSEN - locked), brief)
    return search.finished(search.fastest({})).config


def _kept(knobs: Collection[str]) -> frozenset[str]:
    return frozenset(flag for knob, flags in KNOBS.items() if knob not in knobs for flag in flags)


def moves(scenario: Scenario, config: Config, knobs: Collection[str], prompt: int, threads: int) -> list[Move]:
    """`prompt` is the length of the trials' prompt, and `threads` the most that the CPU runs at once."""
    now = estimate(scenario, config)
    steps = {
        "experts": _offloads(scenario, config, now),
        "draft": (placed(scenario, one, knobs) for one in _draft_lengths(scenario, config)),
        "ubatch": (placed(scenario, one, knobs) for one in _ubatches(config, now, prompt)),
        "threads": _thread_counts(config, now, scenario.machine.cores or threads, threads),
        "split": _splits(config, now),
    }
    found = [(rank, Move(knob, one)) for knob in steps if knob in knobs for rank, one in enumerate(steps[knob])]
    return [move for _, move in sorted(found, key=lambda pair: pair[0])]  # a short budget still reaches every knob


def _offloads(scenario: Scenario, config: Config, now: Estimate) -> Iterator[Config]:
    """Into the margin by one block and by two, and one block away from the edge."""
    on_cards = sum(layer.device != HOST for layer in now.layers)
    if not scenario.machine.gpus:
        return
    near_edge = min(now.gpu_spare_mib) < _EDGE_MIB
    part = "n-cpu-moe" if scenario.model.is_moe else "n-cpu-ffn"
    if (scenario.model.is_moe or part in config.flags) and on_cards == len(now.layers):
        blocks = scenario.model.n_blocks
        count = blocks if config.enabled("cpu-moe") else min(config.integer(part, 0), blocks)
        for other in count - 1, *[count + 1] * near_edge, count - 2:
            if 0 <= other <= blocks:
                yield config.with_flags({"cpu-moe": None, part: other or None})
    else:
        for other in on_cards + 1, *[on_cards - 1] * near_edge, on_cards + 2:
            if 0 <= other <= len(now.layers):
                yield config.with_flags({"n-gpu-layers": other})


def _ubatches(config: Config, now: Estimate, prompt: int) -> Iterator[Config]:
    size, batch = now.shape.n_ubatch or 512, config.integer("batch-size", 2048)
    for other in size * 2, size // 2, size * 4:
        if 64 <= other <= prompt:  # a larger one would not be filled
            yield config.with_flags({"ubatch-size": other, **({"batch-size": other} if other > batch else {})})


def _thread_counts(config: Config, now: Estimate, cores: int, threads: int) -> Iterator[Config]:
    if any(HOST in (layer.device, layer.experts) or layer.divided for layer in now.layers):
        asked = config.integer("threads", -1)
        for other in dict.fromkeys((cores, cores * 3 // 4, cores // 2, cores - 1, threads)):
            if other > 0 and other != (asked if asked > 0 else cores):
                yield config.with_flags({"threads": other})


def _splits(config: Config, now: Estimate) -> Iterator[Config]:
    """Hand a few layers from each card to its neighbour, both ways."""
    counts = [sum(layer.device == card for layer in now.layers) for card in range(len(now.gpus))]
    if config.get("split-mode", "layer") != "layer" or "device" in config.flags:
        return
    cards = [card for card, count in enumerate(counts) if count]
    for step in dict.fromkeys((max(1, sum(counts) // 16), 1)):
        for pair in pairwise(cards):
            for giver, taker in pair, pair[::-1]:
                if counts[giver] >= step:
                    shares = [n - step * (card == giver) + step * (card == taker) for card, n in enumerate(counts)]
                    yield config.with_flags({"tensor-split": ",".join(map(str, shares))})


def _draft_lengths(scenario: Scenario, config: Config) -> Iterator[Config]:
    if scenario.draft or config.get("spec-type", "none") != "none":
        asked = config.integer("spec-draft-n-max", 3)
        lengths = sorted((1, 2, 3, 4, 6, 8, 12, 16), key=lambda length: abs(length - asked))
        for other in lengths["spec-draft-n-max" in config.flags :][:4]:
            yield config.with_flags({"spec-draft-n-max": other})
