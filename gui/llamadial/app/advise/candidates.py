"""Lists the ways in which each model could run on a surveyed PC, one for each file and effort. It does no I/O."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from llamadial.app.advise.survey import LocalFile, Survey
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.ability.abilities import Ability
from llamadial.fit.ability.efforts import Basis, Effort
from llamadial.fit.embedding import pooling_of
from llamadial.fit.engine import Engine
from llamadial.fit.quality import WORDS, quality_of
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver import offers
from llamadial.fit.solver.choice import estimate_like, recommended
from llamadial.fit.solver.point import NOTICEABLE_GAIN, USUAL_BANDWIDTH, Point
from llamadial.fit.solver.request import CACHE_FLAGS, PlanRequest
from llamadial.fit.speed.turn import Turn, TurnSpeeds, Use
from llamadial.hardware.machine import Machine, with_ram
from llamadial.models.architectures import ARCHITECTURES, LEAST_BUILDS
from llamadial.models.catalogue import KnownModel
from llamadial.models.layout import Layout
from llamadial.models.names import model_key

_USUAL_RAM_MIB = 32768
_LEAST_LOADED = 0.5  # the least share that is loaded of a file whose per-layer embeddings can stay on disk
_QUICKEST_LARGER = 0.8  # the least share of a quant's time that a larger one, simpler to unpack, may take
_NOT_WORTH_PLANNING = 0.25  # in points: a file that could add no more than this to the best score is not planned
_BEYOND_HELP_MIB = 4096  # a shortage larger than lighter settings could free
_CROWDED = 1.5  # a file crowds cards that have less than this many times its size free
_UNRATED_LOSS = 100  # points taken off for each unit of a quant's loss, to order the files of an unrated model


@dataclass(frozen=True, eq=False)
class ModelFile:
    """One quant of a model, either on this PC or in a catalogue row's repository."""

    source: LocalFile | KnownModel
    quant: str
    size: int  # bytes
    missing: int = 0  # the bytes that are still to be downloaded

    @cached_property
    def layout(self) -> Layout:
        return self.source.layout() if isinstance(self.source, LocalFile) else self.source.layout(self.quant)

    @property
    def least_build(self) -> int | None:
        source = self.source
        return LEAST_BUILDS.get(self.layout.architecture) if isinstance(source, LocalFile) else source.least_build

    @property
    def least_mib(self) -> float:
        """Return a lower bound on the memory that it takes, without deriving its layout."""
        rules = None if isinstance(self.source, LocalFile) else ARCHITECTURES.get(self.source.architecture)
        return self.size / 2**20 * (1 if rules and not rules.lazy else _LEAST_LOADED)

    @property
    def flags(self) -> Config:
        """Return the flags that load it, without the vision projector that -hf would also fetch."""
        if isinstance(self.source, LocalFile):
            return Config({"model": self.source.path})
        return Config().with_flags({"hf-repo": f"{self.source.repo}:{self.quant}", "mmproj-auto": False})


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    summary: str
    ceiling: Ability | None  # its ability unquantised and at its highest effort, judged by its name


class Terms(NamedTuple):
    """The inputs of a score: a candidate's ability and costs, or the best case for a file that is not planned yet."""

    model: Model
    file: ModelFile
    mid: float  # points of ability
    low: float
    seconds: float
    ram_mib: float


Score = Callable[[Terms], float]  # it must never fall as ability rises, or rise with a cost


@dataclass(frozen=True, eq=False)
class Candidate:
    model: Model
    file: ModelFile
    point: Point
    speeds: TurnSpeeds
    effort: Effort
    turn: Turn
    basis: Basis  # where the number of tokens that the turn writes comes from
    ability: Ability | None

    @property
    def seconds(self) -> float:
        return self.turn.seconds(self.speeds.prefill.mid, self.speeds.decode.mid)

    @property
    def ram_mib(self) -> float:
        """Return the system RAM that it takes, including an integrated GPU's share."""
        machine, spare = self.point.scenario.machine, self.point.estimate.host_spare_mib
        return (machine.ram_mib or 0) - machine.ram_busy_mib - (spare or 0)

    @cached_property
    def terms(self) -> Terms:
        """Return the inputs of its score.

        An unrated model has no ability, so low loss and its default effort count instead.
        """
        unrated = -_UNRATED_LOSS * (self.point.quality.loss + (not self.effort.default))
        mid, low = (self.ability.mid, self.ability.low) if self.ability else (unrated, unrated)
        return Terms(self.model, self.file, mid, low, self.seconds, self.ram_mib)


@dataclass(eq=False)
class _Line:
    """Files of a model that differ only in their quant. They are planned from small to large."""

    model: Model
    waiting: list[ModelFile]
    found: list[Candidate] = field(default_factory=list)


def with_usual_ram(machine: Machine) -> Machine:
    """Return the machine with its RAM assumed, if unknown: 32 GiB, or the next power of two above its VRAM if that is
    more.
    """
    if machine.ram_mib is not None:
        return machine
    vram = int(sum(gpu.total_mib for gpu in machine.gpus if not gpu.endpoint))
    return with_ram(machine, max(_USUAL_RAM_MIB, 1 << vram.bit_length()))


class Candidates:
    """The candidates of every model, each file planned only when it might win.

    `pause` is called often, and may raise to stop.
    """

    def __init__(self, pc: Survey, use: Use, tokens: int, pause: Callable[[], object]) -> None:
        self._pc, self._use, self._tokens, self._pause = pc, use, tokens, pause
        self.abilities, self.machine = pc.abilities(), _for_planning(with_usual_ram(pc.machine))
        self._vram_mib = sum(gpu.total_mib - gpu.busy_mib for gpu in self.machine.gpus)
        self._lines = dict(self._all_lines())
        self._searches: dict[tuple[ModelFile, int], Point] = {}

    @property
    def models(self) -> list[Model]:
        return list(self._lines)

    def leader(self, models: Iterable[Model], score: Score, admits: Callable[[Candidate], bool]) -> Candidate | None:
        """Return the candidate of these models that `admits` accepts and that scores highest, or None if all score
        minus infinity.

        This is a best-first search: the next file to be planned is the one that could score the most.
        """
        lines = [line for model in models for line in self._lines[model]]
        hopes, leader, most = {line: self._upper_bound(line, score) for line in lines}, None, -math.inf
        fresh = [one for line in lines for one in line.found]
        while True:
            for one in filter(admits, fresh):
                if (points := score(one.terms)) > most:
                    leader, most = one, points
            line = max(hopes, key=hopes.__getitem__, default=None)
            if line is None or hopes[line] <= most + _NOT_WORTH_PLANNING:
                return leader
            fresh = self._advance(line)
            hopes[line] = self._upper_bound(line, score)

    def planned(self, model: Model) -> list[Candidate]:
        """Return the model's candidates that have been planned so far, which include every quant smaller than a
        leader's.
        """
        return [one for line in self._lines[model] for one in line.found]

    def searched(self, one: Candidate, tokens: int | None = None) -> Candidate | None:
        """Return the same file and effort after the planner's full search, or None if it does not hold the context."""
        others = self._by_effort(one.model, one.file, self._full_search(one.file, tokens or self._tokens))
        return next((other for other in others if other.effort == one.effort), None)

    def can_load(self, file: ModelFile) -> bool:
        return self._pc.engine.since(file.least_build or 0)

    def _all_lines(self) -> Iterator[tuple[Model, list[_Line]]]:
        """Yield each model with its lines of files.

        A catalogue row with draft blocks, and each local file, is a line of its own.
        """
        about: dict[str, tuple[str, str]] = {}
        lines: dict[str, list[list[ModelFile]]] = defaultdict(list)
        here = {(file.repo, file.quant) for file in self._pc.files}
        keys = {model_key(row.stem or row.name): model_key(row.name) for row in self._pc.rows}
        for row in (row for row in self._pc.rows if row.chats):
            about.setdefault(key := model_key(row.name), (row.name.removesuffix("-MTP"), row.summary))
            if row.repo:
                sizes = (row.quants or {row.default_quant: row.layout().size_bytes}).items()
                lines[key].append(
                    [self._file_to_download(row, *file) for file in sizes if (row.repo, file[0]) not in here]
                )
        for file in self._pc.files:
            key = model_key(file.family)
            about.setdefault(key := keys.get(key, key), (file.family, ""))
            lines[key].append([ModelFile(file, file.quant, file.size)])
        memory = self._vram_mib + (self.machine.ram_mib or 0) - self.machine.ram_busy_mib
        for key, (name, summary) in about.items():
            model = Model(name, summary, self.abilities.named(name, self._use))
            yield model, [_Line(model, [file for file in files if file.least_mib < memory]) for files in lines[key]]

    def _file_to_download(self, row: KnownModel, quant: str, size: int) -> ModelFile:
        return ModelFile(row, quant, size, max(size - self._pc.arrived.get(f"{row.repo}:{quant}", 0), 1))

    def _upper_bound(self, line: _Line, score: Score) -> float:
        """Return an upper bound on the score of the line's files that are not planned yet."""
        if not line.waiting or not (ceiling := line.model.ceiling):
            return math.inf if line.waiting else -math.inf
        limits = [(ceiling.mid, 0.0)]  # the most ability and the least time, at each effort
        if line.found:
            last = line.found[-1]
            share = 1 if self.machine.gpus and last.point.uses_ram else _QUICKEST_LARGER
            latest = [one for one in line.found if one.file is last.file]
            limits = [(one.terms.mid + (one.ability.toll if one.ability else 0), one.seconds * share) for one in latest]
        doubt, least_ram = ceiling.mid - ceiling.low, line.found[-1].ram_mib if line.found else 0
        return max(
            score(Terms(line.model, file, mid, mid - doubt, seconds, max(file.least_mib - self._vram_mib, least_ram)))
            for file in line.waiting
            for mid, seconds in limits
        )

    def _advance(self, line: _Line) -> list[Candidate]:
        """Plan the line's next file and return its candidates.

        The line ends at a file that does not fit, or has almost no loss.
        """
        self._pause()
        file, fresh = line.waiting.pop(0), []
        with contextlib.suppress(UserError):  # a damaged header, or a context far beyond the model's
            if _chats(file.layout):
                point = self._point(file, line.found[-1].point if line.found else None)
                fresh = list(self._by_effort(line.model, file, point))
        if not fresh or quality_of(file.layout).loss < WORDS["negligible"] / 2:
            line.waiting.clear()
        line.found += fresh
        return fresh

    def _point(self, file: ModelFile, smaller: Point | None) -> Point:
        """Return a file's settings, reusing those of the next smaller quant unless a new search for lighter ones may
        help.
        """
        request = self._request(file, self._tokens)
        if smaller:
            point = estimate_like(smaller, file.layout, Config(), request)
            is_slower = point.seconds > smaller.seconds * NOTICEABLE_GAIN and (point.is_whole or point.is_nearly_whole)
            is_cramped = is_slower or (smaller.is_whole and not point.is_whole)
            is_hopeless = (point.estimate.spare_mib or 0) < -_BEYOND_HELP_MIB
            if is_hopeless or (point.fits and not is_cramped):
                return point
        if file.layout.is_moe or not _CROWDED * file.size / 2**20 > self._vram_mib > 0:
            return self._full_search(file, self._tokens)
        # A dense model that crowds the cards is the slowest to search, and nearly always gets the second best cache.
        scenario = self._scenario(file)
        cache = Config().with_flags(offers.caches(scenario, Config(), request)[:2][-1])
        return recommended(scenario, cache, replace(request, locked=CACHE_FLAGS), self._pause)

    def _full_search(self, file: ModelFile, tokens: int) -> Point:
        if (file, tokens) not in self._searches:
            request = self._request(file, tokens)
            self._searches[file, tokens] = recommended(self._scenario(file), Config(), request, self._pause)
        return self._searches[file, tokens]

    def _scenario(self, file: ModelFile) -> Scenario:
        """Return a file's scenario. A model that the user's build cannot load is planned for a current build."""
        pc, engine = self._pc, self._pc.engine if self.can_load(file) else Engine()
        scenario = Scenario(file.layout, self.machine, engine, margin_mib=pc.margin_mib)
        return replace(scenario, overheads=pc.overheads, speed_factors=pc.speed_factors)

    def _request(self, file: ModelFile, tokens: int) -> PlanRequest:
        usual = next(effort for effort in self.abilities.efforts(file.layout) if effort.default)
        return PlanRequest(self.abilities.turn(file.layout, self._use, usual).turn, tokens)

    def _by_effort(self, model: Model, file: ModelFile, point: Point) -> Iterator[Candidate]:
        if point.fits and point.speeds:
            for effort in self.abilities.efforts(file.layout):
                turn, basis = self.abilities.turn(file.layout, self._use, effort)
                ability = self.abilities.of(file.layout, self._use, effort, point.estimate.cache_types)
                turn = turn.within(point.estimate.shape.n_ctx_slot)
                yield Candidate(model, file, point, point.speeds, effort, turn, basis, ability)


def _for_planning(machine: Machine) -> Machine:
    """Return the machine with RAM reserved for the system and other programs, and a usual speed for
    any unknown card.
    """
    ram = machine.ram_mib or 0
    gpus = tuple(gpu if gpu.bandwidth else replace(gpu, bandwidth=USUAL_BANDWIDTH) for gpu in machine.gpus)
    return replace(machine, gpus=gpus, ram_busy_mib=max(machine.ram_busy_mib, min(ram * 3 / 8, 5120 + ram / 64)))


def _chats(model: Layout) -> bool:
    return model.has_logits and not model.is_sidecar and pooling_of(model, Config()) in (None, "none")
