"""The search behind a plan: for one file and one cache, the cards and settings that make a turn shortest.

Every setting takes memory from the weights, so each trial is placed anew. For each set of cards the search makes a
first guess (a seed) with and without drafting, and hill-climbs, one setting at a time, from the seeds that are near the
best. It keeps every gain, however small, and only at the end drops the flags that gain little, so that those small
losses do not add up.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import permutations

from llamadial.base.units import MIB
from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.fit.memory.pinning import pinning_flags, room_to_pin
from llamadial.fit.result import HOST
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver import offers
from llamadial.fit.solver.cards import Cards, line_ups, seconds_alone, tensor_groups, usable_cards
from llamadial.fit.solver.offers import Changes
from llamadial.fit.solver.placement import (
    OFFLOAD_FLAGS,
    Candidate,
    Strategy,
    best_placement,
    cards_of,
    device_list,
    layer_counts_of,
    room_of,
    split_flag,
    tried,
)
from llamadial.fit.solver.point import Point, point_of, reading_gain
from llamadial.fit.solver.request import CACHE_FLAGS, DRAFT_CACHE_FLAGS, LOADING_FLAGS, UBATCH, PlanRequest

WORTH_A_FLAG = 1.02  # the least speed-up for which a setting leaves llama.cpp's default
WORTH_PINNING = 1.05  # the least gain in prefill speed; pinning is free where RAM has room, and first prompts are long
_WORTH_REORDERING = 1.005  # llama.cpp's own order of the cards is kept when another gains less
_PROMISING = 1.25  # a seed that takes this many times as long as the best so far is not climbed from
_PLATEAU = 1.03  # a walk continues through a slowdown below this, since placements move by whole blocks
_SEED_UBATCH = 4096  # the first guess when weights are in RAM, since they cross to the card once per micro-batch
_FIXED_MIB = 1024  # roughly what a card holds beside its layers
_MOST_PERMUTED = 3  # the most cards of which every order is tried
_WEAK_CARD = 200  # GB/s, below which the CPU alone may be faster


def _no_pause() -> None:
    pass


class Search:
    """The search for one file. `config` is from `requested_config`.

    `pause` is called between placements, and may raise. Unless `ffn` is set, a dense model moves to RAM only by whole
    layers, never by -ncffn.
    """

    def __init__(
        self,
        scenario: Scenario,
        config: Config,
        request: PlanRequest,
        pause: Callable[[], object] = _no_pause,
        ffn: bool = True,
    ) -> None:
        self._scenario, self._request, self._pause = scenario, request, pause
        self._config = config.without(groups.PLACEMENT & request.open_flags).with_flags({"fit": "off"})
        self._open = request.open_flags
        self._ffn = ffn and offers.can_move_ffn(scenario) and request.is_free("n-cpu-ffn")
        self._ubatches = offers.ubatches(scenario, config, request)
        self._drafting = offers.drafting(scenario, config, request)
        self._pins = request.is_free(*LOADING_FLAGS, *groups.LOAD_SWITCHES)
        self._draft_cache_saves: bool | None = None
        self._points: dict[tuple[Config, Strategy], Point] = {}
        self._latest: dict[str, Config] = {}  # for each value of -dev, the placement from which the next one starts

    def caches(self) -> list[Changes]:
        return offers.caches(self._scenario, self._config, self._request)

    def fastest(self, cache: Mapping[str, Value]) -> Point:
        """Return the fastest point with this cache or, when nothing fits, the smallest. Pass it to `finished` next."""
        config = self._config.with_flags(cache)
        if not self._chooses_cards:
            return self._best_from_seeds(config)
        best: Point | None = None
        for line_up in line_ups(self._scenario, self._seconds) if self._seconds else [[self._cards]]:
            best = self._walk_cards(config, line_up, best)
        assert best
        for cards in tensor_groups(self._scenario, self._seconds) if "split-mode" in self._open else ():
            if self._may_hold(cards):
                best = _better(best, self._best_from_seeds(self._on_cards(config, cards, "tensor"), best))
        if all((self._scenario.machine.gpus[card].bandwidth or _WEAK_CARD) < _WEAK_CARD for card in self._cards):
            best = _better(best, self._best_from_seeds(self._on_cards(config, ()), best))
        return best

    def alike(self, point: Point, cache: Mapping[str, Value]) -> Point:
        """Return this file at another point's settings, or at the defaults if those keep it on the cards and are
        faster."""
        settings = self._settings(point.config).without(self._open.intersection(CACHE_FLAGS)).with_flags(cache)
        found = self._place(settings, replace(point.strategy, ffn=self._ffn), point.config)
        if found.is_whole or not (found.is_nearly_whole or "split-mode" in settings.flags):
            return found
        return _better(found, self._place(self._config.with_flags(cache), found.strategy))

    def holds_whole(self, cache: Mapping[str, Value]) -> bool:
        """Return whether the cards hold every layer with this cache, at the settings that take the least memory."""
        if not self._cards or not self._may_hold(self._cards):
            return False
        config = self._config.with_flags({**cache, **next(iter(self._ubatches.values()), {})})
        found = best_placement(self._scenario, config, {*self._request.locked, *OFFLOAD_FLAGS}, quick=True)
        return found.estimate.verdict == "fits"

    def finished(self, point: Point) -> Point:
        """Return the point with its placement searched exactly, and without the flags that gain next to nothing."""
        best = point = self._in_best_order(point)
        for changes in self._simplifications(point) if point.fits else ():
            simpler = self._vary(point, changes)
            point = point if best.beats(simpler, WORTH_A_FLAG) or simpler.uses_ram > point.uses_ram else simpler
        point = _better(self._place(self._settings(point.config), point.strategy, point.config, quick=False), point)
        if self._pins and not point.config.flags.keys().isdisjoint(LOADING_FLAGS):
            mapped = self._point_with(point, point.config.without(LOADING_FLAGS))
            if reading_gain(point, mapped) < WORTH_PINNING and not best.beats(mapped, WORTH_A_FLAG):
                return mapped
        return point

    def had_room(self, cache_types: tuple[str, str]) -> bool:
        """Return whether every trial with this cache was wholly on the cards, so that a smaller cache gains nothing."""
        return all(point.is_whole for point in self._points.values() if point.estimate.cache_types == cache_types)

    def lightest(self, like: Point) -> Point:
        """Return the settings of a point that did not fit, placed at this search's context."""
        chosen = like.config.only(self._open - groups.PLACEMENT - {*LOADING_FLAGS}).flags
        return self._place(self._config.with_flags(chosen), like.strategy)

    @cached_property
    def _cards(self) -> Cards:
        named = cards_of(self._scenario, self._config) if "device" in self._config.flags else ()
        return named or usable_cards(self._scenario, self._config.without({"device"}))

    @cached_property
    def _seconds(self) -> dict[int, float]:
        several = len(self._cards) > 1
        return seconds_alone(self._scenario, self._config, self._cards, self._request.turn) if several else {}

    @property
    def _chooses_cards(self) -> bool:
        config = self._config
        rules = config.get("override-tensor") if not self._request.is_free("override-tensor") else ""
        names_cards = "device" in config.flags or any(not rule.endswith("=CPU") for rule in rules.split(",") if rule)
        by_layers = config.get("split-mode", "layer") == "layer"
        return bool(self._cards) and "device" in self._open and by_layers and not names_cards

    def _room(self, cards: Iterable[int]) -> float:
        return sum(room_of(self._scenario, card) for card in cards)

    def _may_hold(self, cards: Cards) -> bool:
        """Return whether the cards have room for the blocks' weights, which is the least that a whole model needs."""
        model = self._scenario.model
        return self._room(cards) * MIB > sum(block.size for block in model.blocks[: model.n_blocks - model.n_mtp])

    def _may_become_whole(self, point: Point) -> bool:
        return self._may_hold(cards_of(self._scenario, point.config)) and point.is_nearly_whole

    def _on_cards(self, config: Config, cards: Cards, mode: str = "") -> Config:
        """Return the flags on these cards, with no -dev if llama.cpp would take just those in that order."""
        config = config.with_flags({"split-mode": mode} if mode else {})
        usual = cards == cards_of(self._scenario, config)
        return config.with_flags({"device": None if usual else device_list(self._scenario, config, cards)})

    def _walk_cards(self, config: Config, line_up: list[Cards], best: Point | None) -> Point:
        """Return the best point so far, after trying the fewest cards that may hold the model, then more and fewer."""
        first = len(line_up) - 1
        if first:
            alone = tried(self._scenario, self._on_cards(config.without(groups.PLACEMENT), line_up[0])).estimate
            need = sum(use.weights_mib + use.cache_mib for use in alone.gpus)
            first = next((n for n, cards in enumerate(line_up) if self._room(cards) - _FIXED_MIB * n > need), first)
        start = self._best_from_seeds(self._on_cards(config, line_up[first]), best)
        best = _better(best or start, start)
        for further in line_up[first + 1 :], line_up[:first][::-1]:
            previous = start
            for cards in further:
                point = self._best_from_seeds(self._on_cards(config, cards), best)
                best = _better(best, point)
                if previous.beats(point, _PLATEAU):
                    break
                previous = point
        return best

    def _best_from_seeds(self, config: Config, rival: Point | None = None) -> Point:
        """Return the fastest point on the cards of `config`, or only a rough one if it is far behind `rival`."""
        seeds = [self._seed(config)]
        if self._drafting and seeds[0].fits:
            seeds.append(self._seed(config.with_flags(self._drafting)))
        best = _best(seeds)
        for seed in sorted(seeds, key=lambda seed: seed.seconds):
            behind = _better(rival or best, best).beats(seed, _PROMISING)
            if not behind or (not seed.is_whole and self._may_become_whole(seed)):
                best = _better(best, self._climb(seed))
        return best

    def _seed(self, config: Config) -> Point:
        """Return a first guess: llama.cpp's micro-batch, or a large one if weights are in RAM."""
        times = [self._seconds[card] for card in cards_of(self._scenario, config) if card in self._seconds]
        alike = len(times) > 1 and max(times) < _PROMISING * min(times)
        strategy = Strategy(self._ffn, alike, self._seconds)
        large = max((size for size in self._ubatches if size <= _SEED_UBATCH), default=UBATCH)
        if large > UBATCH and self._scenario.model.is_moe and not self._may_hold(cards_of(self._scenario, config)):
            point = self._place(config.with_flags(self._ubatches[large]), strategy)
            if point.fits and all(layer.device != HOST for layer in point.estimate.layers):
                return point
        point = self._place(config, strategy)
        if point.fits and point.uses_ram and large > UBATCH:
            return _better(point, self._vary(point, self._ubatches[large]))
        return point

    def _climb(self, point: Point) -> Point:
        """Improve one setting after another, and go round again if that changed the best micro-batch."""
        point = self._walk_ubatches(point)
        for _ in range(2):
            start = point
            for moves in self._draft_lengths, self._draft_caches, self._orders:
                point = _best([point, *(self._vary(point, changes) for changes in moves(point))])
            for strategy in self._strategies(point):
                point = _better(point, self._place(self._settings(point.config), strategy, point.config))
            if point is start:
                break
            settled, point = point, self._walk_ubatches(point)
            if point is settled:
                break
        return point

    def _walk_ubatches(self, start: Point) -> Point:
        """Try larger micro-batches while they pay, or else smaller ones, which may bring weights back from RAM."""
        best, now = start, start.config.integer("ubatch-size", UBATCH)
        larger, smaller = [n for n in self._ubatches if n > now], [n for n in self._ubatches if n < now][::-1]
        for sizes in larger if start.fits else [], smaller:
            point = start
            for size in sizes:
                if size < now and best is not start and best.config.integer("ubatch-size", UBATCH) > now:
                    break
                if size < UBATCH and point.is_whole:
                    break
                point = self._vary(point, self._ubatches[size])
                best = _better(best, point)
                may_return = size < now and not point.is_whole and self._may_become_whole(point)
                if best.beats(point, 1 if point.is_whole else _PLATEAU) and not may_return:
                    break
        return best

    def _draft_lengths(self, point: Point) -> list[Changes]:
        return offers.draft_lengths(point.scenario, point.config) if "spec-draft-n-max" in self._open else []

    def _draft_caches(self, point: Point) -> list[Changes]:
        """Return the draft caches to try, if memory is short and a smaller cache saves any.

        For one MTP block on CUDA it does not, since attention unpacks the whole cache to f16 beside it.
        """
        if not self._request.is_free(*DRAFT_CACHE_FLAGS) or self.had_room(point.estimate.cache_types):
            return []
        caches = offers.draft_caches(point.scenario, point.config)
        if caches and self._draft_cache_saves is None:
            plain, small = (tried(point.scenario, point.config.with_flags(caches[end])).estimate for end in (0, -1))
            self._draft_cache_saves = sum(small.gpu_spare_mib) > sum(plain.gpu_spare_mib)
        return caches if self._draft_cache_saves else []

    def _orders(self, point: Point) -> Iterator[Changes]:
        """Yield the order with the first card last, where it drafts and has the output layer."""
        cards = cards_of(self._scenario, point.config)
        by_layers = "split-mode" not in point.config.only(self._open).flags
        if (
            self._chooses_cards
            and len(cards) > 1
            and by_layers
            and (not point.uses_ram or self._may_become_whole(point))
        ):
            yield {
                "device": self._on_cards(point.config.without({"device"}), (*cards[1:], cards[0])).flags.get("device")
            }

    def _strategies(self, point: Point) -> Iterator[Strategy]:
        strategy = point.strategy
        if self._ffn and not point.is_whole:
            yield replace(strategy, ffn=not strategy.ffn)
        if point.is_whole and "tensor-split" in point.config.flags and self._request.is_free("tensor-split"):
            yield replace(strategy, balanced=not strategy.balanced)

    def _simplifications(self, point: Point) -> Iterator[Changes]:
        """Yield the changes that take each setting back towards llama.cpp's default."""
        flags = point.config.flags
        if "spec-type" in flags and self._drafting:
            yield dict.fromkeys({*self._drafting, *self._open.intersection(DRAFT_CACHE_FLAGS)})
        if self._request.is_free(*DRAFT_CACHE_FLAGS) and DRAFT_CACHE_FLAGS[0] in flags:
            yield from offers.draft_caches(point.scenario, point.config)[1::-1]
        now = point.config.integer("ubatch-size", UBATCH)
        between = [size for size in self._ubatches if UBATCH <= size < now or now < size <= UBATCH]
        yield from (self._ubatches[size] for size in reversed(between))

    def _in_best_order(self, point: Point) -> Point:
        """Try every order of up to three cards, and keep llama.cpp's own unless another is faster."""
        cards, usual = cards_of(self._scenario, point.config), cards_of(self._scenario, self._config)
        if not self._chooses_cards or len(cards) < 2 or not point.fits:
            return point
        by_tensor, config = point.config.get("split-mode") == "tensor", point.config.without({"device"})
        if not by_tensor:  # a card without layers is left out, so that its driver takes no memory
            counts = layer_counts_of(point.estimate, cards)
            cards = tuple(card for card, count in zip(cards, counts, strict=True) if count) or cards

        def ordered(order: Cards) -> Point:
            return self._vary(point, {"device": self._on_cards(config, order).flags.get("device")})

        orders = permutations(cards) if len(cards) <= _MOST_PERMUTED and not by_tensor else [cards]
        best = _best([*map(ordered, orders), point])
        tidy = ordered(tuple(sorted(cards, key=[*usual, *cards].index)))
        return best if best.beats(tidy, _WORTH_REORDERING) else tidy

    def _vary(self, point: Point, changes: Mapping[str, Value]) -> Point:
        return self._place(self._settings(point.config).with_flags(changes), point.strategy, point.config)

    def _settings(self, config: Config) -> Config:
        """Return a point's flags without the placement and load mode, which `_place` chooses."""
        added = self._open.intersection({*groups.PLACEMENT, *(LOADING_FLAGS if self._pins else ())})
        return config.without(added)

    def _place(self, config: Config, strategy: Strategy, like: Config | None = None, quick: bool = True) -> Point:
        """Return these settings at their best placement, with the weights in RAM pinned where there is room."""
        if quick and (known := self._points.get((config, strategy))):
            return known
        self._pause()
        scenario, head = self._scenario, self._request.head
        if head and head.flags.keys() <= config.flags.keys():
            scenario = replace(scenario, draft=head.layout)
        if "split-mode" in self._open and config.get("split-mode") == "tensor":
            found = _by_tensor(scenario, config, self._request)
        else:
            like = like or self._latest.get(config.get("device"))
            found = best_placement(scenario, config, self._request.locked, strategy, like, quick)
            self._latest[config.get("device")] = found.config
        if self._pins and room_to_pin(scenario, found.estimate):
            found = found._replace(config=found.config.with_flags(pinning_flags(scenario.engine)))
        point = self._points[config, strategy] = point_of(scenario, found, self._request.turn, strategy)
        return point

    def _point_with(self, point: Point, config: Config) -> Point:
        return point_of(point.scenario, tried(point.scenario, config), self._request.turn, point.strategy)


def _by_tensor(scenario: Scenario, config: Config, request: PlanRequest) -> Candidate:
    """Return the whole model cut across the cards: evenly, or else by the room that each has."""
    whole: Changes = {"n-gpu-layers": scenario.model.n_blocks + 1} if request.is_free("n-gpu-layers") else {}
    even = tried(scenario, config.with_flags(whole))
    cards = cards_of(scenario, config)
    spares = [even.estimate.gpu_spare_mib[card] - scenario.margin_mib for card in cards]
    if even.estimate.verdict in ("fits", "invalid") or sum(spares) < 0:
        return even
    layers = sum(use.weights_mib + use.cache_mib for use in even.estimate.gpus)
    shares = [max(round(100 * (1 / len(cards) + (spare - sum(spares) / len(cards)) / layers)), 1) for spare in spares]
    uneven = tried(scenario, even.config.with_flags(split_flag(shares)))
    return uneven if uneven.least_spare_mib > even.least_spare_mib else even


def _better(point: Point, other: Point) -> Point:
    """Return the first unless the other beats it."""
    return other if other.beats(point) else point


def _best(points: list[Point]) -> Point:
    best, *others = points
    for other in others:
        best = _better(best, other)
    return best
