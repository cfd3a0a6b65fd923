"""The search behind a plan: for one file and one cache, the settings that make a turn shortest."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.embedding import least_ubatch
from llamadial.fit.memory.attention import CACHE_TYPES, attention_of
from llamadial.fit.memory.shape import padded
from llamadial.fit.memory.yarn import stretching, usable_context
from llamadial.fit.quality import Quality, quality_of
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import Candidate, best_placement, other_leads
from llamadial.fit.speed.turn import Turn, TurnSpeeds, turn_speeds
from llamadial.models.layout import Layout

CACHE_FLAGS = ("cache-type-k", "cache-type-v")
BATCH_FLAGS = ("ubatch-size", "batch-size")
DRAFT_FLAGS = ("spec-type", "spec-draft-n-max")
CHOSEN = frozenset({*groups.PLACEMENT, *CACHE_FLAGS, *BATCH_FLAGS, *DRAFT_FLAGS, "parallel"})  # unless they are locked
_LEAST_TOKENS = 256
_RUINED = 2.0  # a loss beyond that of any usual quant

_CACHES = ("f16", "f16"), ("q8_0", "q8_0"), ("q8_0", "q4_0"), ("q4_0", "q4_0")  # from the best
_UBATCH, _BATCH = 512, 2048  # llama.cpp's defaults
_LARGER_UBATCHES, _SMALLER_UBATCH = (1024, 2048, 4096), 256
_DRAFT_LENGTH = 3
_WORTH_A_FLAG = 1.03  # a setting leaves its default only for this gain
FELT = 1.1  # a smaller gain in a turn's time is not noticed
_MOST_STRETCH = 4  # of the trained context; makers publish no more
_USUAL_BANDWIDTH = 400.0  # GB/s, taken for a card whose speed is unknown, only to rank its options


@dataclass(frozen=True)
class Brief:
    """What a plan must deliver. `locked` names the flags that stay as they are, set or not."""

    turn: Turn
    tokens: int  # of context, for one conversation
    locked: Collection[str] = frozenset()


@dataclass(frozen=True)
class Point:
    """A configuration of one file, with what it costs in time and in quality."""

    scenario: Scenario
    config: Config
    estimate: Estimate
    seconds: float  # of a turn; infinite for invalid flags
    speeds: TurnSpeeds | None  # None when a card's speed is unknown, so that `seconds` only ranks

    @property
    def fits(self) -> bool:
        return self.estimate.verdict == "fits"

    @property
    def quality(self) -> Quality:
        return quality_of(self.scenario.model, self.estimate.cache_types)

    @property
    def uses_ram(self) -> bool:
        return any(HOST in (layer.device, layer.experts) or layer.divided for layer in self.estimate.layers)

    def beats(self, other: "Point", gain: float = 1) -> bool:
        if self.fits and other.fits:
            return self.seconds * gain < other.seconds
        return self.fits or (not other.fits and _spare(self) > _spare(other))


def point_of(scenario: Scenario, candidate: Candidate, turn: Turn) -> Point:
    known = turn_speeds(scenario, *candidate, turn)
    gpus = tuple(gpu if gpu.bandwidth else replace(gpu, bandwidth=_USUAL_BANDWIDTH) for gpu in scenario.machine.gpus)
    speeds = known or turn_speeds(replace(scenario, machine=replace(scenario.machine, gpus=gpus)), *candidate, turn)
    return Point(scenario, *candidate, speeds.seconds if speeds else float("inf"), known)


def most_tokens(model: Layout, config: Config) -> int:
    return max(usable_context(model, config), _MOST_STRETCH * model.n_ctx_train)


def briefed(scenario: Scenario, config: Config, brief: Brief) -> Config:
    """The flags with the context that the brief asks for, and without those that are to be chosen."""
    model, tokens = scenario.model, brief.tokens
    config = config.effective().without(CHOSEN - {*brief.locked})
    one_slot: dict[str, Value] = {} if "parallel" in brief.locked else {"parallel": 1}
    if "ubatch-size" not in brief.locked and (ubatch := least_ubatch(model, config, tokens)) > _UBATCH:
        config = config.with_flags({flag: ubatch for flag in BATCH_FLAGS if flag not in brief.locked})
    if "ctx-size" in brief.locked:
        return config.with_flags(one_slot)
    most = most_tokens(model, config)
    if not min(_LEAST_TOKENS, most) <= tokens <= most:
        raise UserError(
            f"A conversation of {tokens:,} tokens makes no sense: ask for {min(_LEAST_TOKENS, most)} to {most:,}. "
            f"{model.name} is trained for {model.n_ctx_train:,}."
        )
    slots = config.integer("parallel", -1) if "parallel" in brief.locked else 1
    if slots > 1 and config.enabled("kv-unified"):
        total = max(tokens, config.integer("ctx-size", 0))
    else:
        total = padded(tokens) * slots if slots > 1 else tokens
    stretch = stretching(model, config, scenario.engine, tokens)
    return config.with_flags(
        {"ctx-size": total} | one_slot | (stretch if stretch.keys().isdisjoint(brief.locked) else {})
    )


class Search:
    """Of one file. `config` is from `briefed`. `pause` is called between placements, and may raise to stop."""

    def __init__(
        self, scenario: Scenario, config: Config, brief: Brief, pause: Callable[[], object] = lambda: None
    ) -> None:
        self._scenario, self._config, self._brief, self._pause = scenario, config, brief, pause
        self._placed: dict[tuple[Config, bool], Point] = {}

    def caches(self) -> list[dict[str, Value]]:
        """The changes for each cache that the build runs at full speed, from the best."""
        found: dict[tuple[str, ...], dict[str, Value]] = {}
        for pair in _CACHES:
            changes: dict[str, Value] = {
                flag: name for flag, name in zip(CACHE_FLAGS, pair, strict=True) if self._free(flag) and name != "f16"
            }
            config = self._config.with_flags(changes)
            attention = attention_of(self._scenario, config, bool(self._scenario.machine.gpus))
            k, v = attention.names
            native = self._scenario.machine.backend == "vulkan" or (k == v and attention.k.cuda == "paired")
            harmless = quality_of(self._scenario.model, attention.names).loss < _RUINED
            if native and not attention.problem and (not changes or (attention.flash and harmless)):
                found.setdefault(attention.names, changes)
        # Beside one given type, the same type for the other half has a kernel in every build.
        given = next((name for flag in CACHE_FLAGS if (name := self._config.get(flag)) in CACHE_TYPES), None)
        twin: dict[str, Value] = {flag: given for flag in CACHE_FLAGS if self._free(flag)}
        usable = not attention_of(self._scenario, self._config.with_flags(twin), True).problem
        return list(found.values()) or [twin if usable else {}]

    def fastest(self, cache: Mapping[str, Value]) -> Point:
        """Climbs one setting at a time, since each takes memory from the weights. When nothing fits, the lightest."""
        settings = dict(cache)
        best = self.placed(settings)
        if self._can_draft() and (drafting := self.placed(settings | self._drafting())).beats(best, _WORTH_A_FLAG):
            best, settings = drafting, settings | self._drafting()
        worse = False
        for size in self._ubatches():
            settled = "ubatch-size" in best.config.flags or (best.fits and not best.uses_ram)
            if settled if size < _UBATCH else worse:
                continue
            batch = size if size > _BATCH and self._free("batch-size") else self._config.flags.get("batch-size")
            other = self.placed(settings | {"ubatch-size": size, "batch-size": batch}, best if size > _UBATCH else None)
            worse = best.beats(other, _WORTH_A_FLAG)
            best = other if other.beats(best, _WORTH_A_FLAG) else best
        return best

    def placed(self, settings: Mapping[str, Value], like: Point | None = None) -> Point:
        """With a split that is quick to find, and the faster way to make room, or the one that `like` has chosen."""
        config = self._config.with_flags(settings)
        if like and like.fits and like.uses_ram:
            return self._at(config, ffn="n-cpu-ffn" in like.config.flags)
        layers = self._at(config, ffn=False)
        if self._can_move_ffn() and (layers.uses_ram or not layers.fits):
            return ffn if (ffn := self._at(config, ffn=True)).beats(layers, _WORTH_A_FLAG) else layers
        return layers

    def exact(self, point: Point) -> Point:
        """The same settings, with the cards in their best order and the split searched in full."""
        if len(self._scenario.machine.gpus) < 2:
            return point
        given, ffn = point, "n-cpu-ffn" in point.config.flags
        if point.uses_ram and self._free("device", "tensor-split", "main-gpu"):
            for order in other_leads(self._scenario, given.config):
                other = self._at(given.config.with_flags({"device": order}), ffn)
                point = other if other.beats(given, FELT) and other.beats(point) else point
        self._pause()
        found = best_placement(self._scenario, point.config, self._brief.locked, ffn)
        exact = point_of(self._scenario, found, self._brief.turn)
        return point if point.beats(exact, _WORTH_A_FLAG) else exact

    def had_room(self, cache_types: tuple[str, str]) -> bool:
        """Whether all that has been tried with this cache, such as drafting, was whole on the cards."""
        tried = (point for point in self._placed.values() if point.estimate.cache_types == cache_types)
        return all(point.fits and not point.uses_ram for point in tried)

    def _at(self, config: Config, ffn: bool) -> Point:
        if (config, ffn) not in self._placed:
            self._pause()
            found = best_placement(self._scenario, config, self._brief.locked, ffn, quick=True)
            self._placed[config, ffn] = point_of(self._scenario, found, self._brief.turn)
        return self._placed[config, ffn]

    def _free(self, *flags: str) -> bool:
        return not any(flag in self._brief.locked for flag in flags)

    def _ubatches(self) -> Iterator[int]:
        """One larger than the turn's prompt would not be filled. An image or an embedding must fit into one."""
        if not self._free("ubatch-size") or self._config.embeds:
            return
        read = self._brief.turn.within(self._brief.tokens).read
        most = self._brief.tokens if self._free("batch-size") else self._config.integer("batch-size", _BATCH)
        yield from (size for size in _LARGER_UBATCHES if size / 2 < read and size <= most)
        if not self._scenario.projector:
            yield _SMALLER_UBATCH

    def _can_draft(self) -> bool:
        scenario, engine = self._scenario, self._scenario.engine
        offered = "draft-mtp" in engine.spec_types if engine.spec_types else engine.has(features.MTP)
        wanted = self._free("spec-type") and not (scenario.draft or self._config.embeds)
        return scenario.model.has_mtp and offered and wanted

    def _drafting(self) -> dict[str, Value]:
        return {"spec-type": "draft-mtp", **({"spec-draft-n-max": _DRAFT_LENGTH} if self._free(*DRAFT_FLAGS) else {})}

    def _can_move_ffn(self) -> bool:
        scenario, engine = self._scenario, self._scenario.engine
        offered = engine.accepts("n-cpu-ffn") if engine.flags else engine.has(features.N_CPU_FFN)
        return offered and bool(scenario.machine.gpus) and not scenario.model.is_moe and self._free("n-cpu-ffn")


def _spare(point: Point) -> float:
    return -float("inf") if point.estimate.verdict == "invalid" else point.estimate.spare_mib or 0
