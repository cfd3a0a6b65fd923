"""How well each preset suits a machine, whether or not its model has been downloaded."""

import contextlib
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from llamadial.app.host.builds.discovery import known_builds, open_build
from llamadial.app.host.models.abilities import current_abilities
from llamadial.app.host.workers.known import known_workers
from llamadial.app.host.workers.machine import with_workers
from llamadial.app.launch import prepare
from llamadial.app.launch.scenario import scenario_for
from llamadial.app.presets.locate import Finder, catalogue_entry
from llamadial.base import host
from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, size_text
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.ability.abilities import Abilities, Ability
from llamadial.fit.ability.efforts import effort_in
from llamadial.fit.engine import Engine
from llamadial.fit.quality import Quality, quality_of
from llamadial.fit.result import Estimate, Verdict
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.decode import Speed, decode_speed
from llamadial.fit.speed.turn import USES, Use, turn_speeds
from llamadial.hardware.cards import find_card
from llamadial.hardware.machine import Gpu, Machine
from llamadial.models.layout import Layout, load_layout
from llamadial.models.names import bits_of
from llamadial.models.quants import family_of, nearest_quant, quant_of
from llamadial.zoo.format import wording
from llamadial.zoo.format.identity import Role
from llamadial.zoo.format.listing import MINE, Entry
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store.private import screened

Purpose = Literal["chat", "coding", "vision", "embedding"]
_AGENT_CONTEXT = 32768  # the smallest context that holds a coding agent's prompt and a few files
_BILLIONS = re.compile(r"(?i)(?<![a-z0-9.])([0-9]{1,4}(?:\.[0-9])?)b(?![a-z0-9])")
_SCALE_BITS = 0.6  # the bits that a quant's scales add to each weight
_ORDER: dict[Verdict | None, int] = {"fits": 0, "tight": 0, None: 1, "over": 2, "invalid": 3}


@dataclass(frozen=True, slots=True)
class Rating:
    entry: Entry
    files: Mapping[Role, Path | None]  # None for each that is not on this PC
    verdict: Verdict | None  # None when there is nothing at all to go by
    estimate: Estimate | None  # None for a model that is neither here nor in the catalogue
    speed: Speed | None
    caveat: str  # why the verdict is approximate, if it is
    missing_fork: str | None
    model: str  # the model's name, the same for all its quants and spellings
    cards: tuple[str, ...]  # the names of the author's cards, normalised in the same way
    words: str  # the text that a search looks in
    rank: tuple[float, ...]  # a sort key; smaller suits the machine better
    gpus: tuple[Gpu, ...] = ()  # the cards of `estimate`, including those of the preset's own workers
    purposes: tuple[Purpose, ...] = ()
    seconds: Mapping[Use, float] = field(default_factory=dict)  # the time of a turn here, if it fits and generates text
    quality: Quality | None = None
    # By use, at its quant, cache types and effort, if it is rated.
    abilities: Mapping[Use, Ability] = field(default_factory=dict)
    substitute: Path | None = None  # another file of its missing model, which re-fitting would use

    @property
    def preset(self) -> Preset:
        return self.entry.preset

    @property
    def fits(self) -> bool:
        return self.verdict in ("fits", "tight")

    @property
    def missing(self) -> list[Role]:
        return [role for role, path in self.files.items() if path is None]

    @property
    def next_step(self) -> Literal["launch", "refit", "find"]:
        """Return what gets it running here: launching it as it is, re-fitting it, or finding a missing file."""
        if self.substitute or (self.estimate and (self.missing_fork or not self.fits)):
            return "refit"
        return "find" if self.missing else "launch"


class Judge:
    """Rates presets for one machine and its builds. Make a new one when those, or the files on disk, change."""

    def __init__(self, machine: Machine, engines: Mapping[str, Engine]) -> None:
        """Prepare to rate for a machine. `engines` are those of the user's builds by name, the default first."""
        self.machine, self.finder, self._engines = with_workers(machine, Config(), {}), Finder(), engines
        self._base: Scenario | None = None
        self._layouts: dict[Path, Layout | UserError] = {}
        self._abilities: dict[object, dict[Use, Ability]] = {}
        self._substitutes: dict[object, Path | None] = {}
        self._rated: dict[int, Rating] = {}
        self._cards = {_card_name(gpu.name, gpu.total_mib) for gpu in machine.gpus}

    def ranked(self, entries: Iterable[Entry], job: Job | None = None) -> list[Rating]:
        """Return the entries' ratings, best first. An entry that the last call rated is not rated again."""
        job, rated, entries = job or Job(), {}, list(entries)
        self.finder.ask_ahead([entry.preset for entry in entries])
        for entry in entries:
            job.report("Rating presets")
            rated[id(entry)] = self._rated.get(id(entry)) or self.rate(entry)
        self._rated = rated
        return sorted(rated.values(), key=lambda rating: rating.rank)

    def rate(self, entry: Entry) -> Rating:
        preset, fork = entry.preset, entry.preset.build.fork
        files, engine = self.finder.files(preset), self.engine_for(preset)
        missing_fork = fork if fork and not engine.is_of(fork) else None
        estimate = speed = quality = None
        gpus, seconds, abilities = self.machine.gpus, dict[Use, float](), dict[Use, Ability]()
        try:
            scenario = self.scenario(preset, files, Engine(fork=fork) if missing_fork else engine)
            launch = prepare(scenario, _without_missing_draft(screened(preset)[0], preset, scenario), None)
            verdict: Verdict | None = launch.estimate.verdict
            estimate, gpus = launch.estimate, scenario.machine.gpus
            if verdict != "invalid" and not launch.config.embeds:
                speed = decode_speed(scenario, launch.config, estimate)
                is_known = files["model"] or _known_quant(preset)
                quality = quality_of(scenario.model, estimate.cache_types) if is_known else None
                seconds = {} if verdict == "over" else _seconds(scenario, launch.config, estimate)
                abilities = self._abilities_of(scenario.model, launch.config, estimate)
            caveat = _caveat(preset, files, scenario, launch.estimate)
        except UserError as error:
            verdict, caveat = self._by_reported_vram(preset, str(error))
        cards = tuple(_card_name(card.name, card.vram_mib) for card in preset.hardware.gpus)
        # Presets that fit come first; then those that need no fork or file, are the user's, were tuned on this card,
        # and leave the least VRAM unused.
        unused = sum(map(abs, estimate.gpu_spare_mib)) if estimate else math.inf
        # --fit fills any card, however little of the model it holds, so rank by time
        if fills := preset.config.enabled("fit"):
            unused = seconds.get("chat", math.inf)
        hurdles = bool(missing_fork), None in files.values(), entry.origin != MINE, self._cards.isdisjoint(cards)
        facts = _model_name(preset), cards, _words(entry), (_ORDER[verdict], *hurdles, fills, unused)
        substitute = None if files["model"] else self._substitute_for(preset)
        merits = _purposes(preset, estimate), seconds, quality, abilities
        return Rating(entry, files, verdict, estimate, speed, caveat, missing_fork, *facts, gpus, *merits, substitute)

    def _substitute_for(self, preset: Preset) -> Path | None:
        """Return the file that re-fitting would use in place of the preset's missing model."""
        key = preset.model, preset.draft, preset.flags.get("spec-type")  # all that its relatives depend on
        if key not in self._substitutes:
            self._substitutes[key] = next(iter(self.finder.relatives(preset)), None)
        return self._substitutes[key]

    def _abilities_of(self, model: Layout, config: Config, estimate: Estimate) -> dict[Use, Ability]:
        effort = effort_in(config, self._known.efforts(model))
        key = model.name, model.size_bytes, effort, estimate.cache_types  # thousands of presets share each key
        if key not in self._abilities:
            found = {use: self._known.of(model, use, effort, estimate.cache_types) for use in USES}
            self._abilities[key] = {use: ability for use, ability in found.items() if ability}
        return self._abilities[key]

    @cached_property
    def _known(self) -> Abilities:
        return current_abilities()

    def engine_for(self, preset: Preset) -> Engine:
        """Return the engine of the build that `build_of` would choose."""
        chosen, fork = preset.local and preset.local.build, preset.build.fork
        forked = (engine for engine in self._engines.values() if fork and engine.is_of(fork))
        return self._engines.get(chosen or "") or next(forked, None) or next(iter(self._engines.values()), Engine())

    def scenario(self, preset: Preset, files: Mapping[Role, Path | None], engine: Engine) -> Scenario:
        """Return a scenario from the local files, using the catalogue for those that are missing.

        Raises `UserError` if the model is in neither, or a file cannot be read.
        """
        layouts = {role: self._layout(path) for role, path in files.items() if path}
        entry = None if len(layouts) == len(files) else catalogue_entry(preset)
        if "model" not in layouts:
            if entry is None:
                raise UserError(f"Its model is neither on {host.name()} nor in the catalogue.")
            layouts["model"] = entry.layout(_known_quant(preset))
        projector = layouts.get("projector") or (entry.projector() if entry and "projector" in files else None)
        self._base = self._base or scenario_for(Config(), self.machine, engine, layouts["model"])
        model, draft, machine = layouts["model"], layouts.get("draft"), self._machine_for(preset)
        return replace(self._base, model=model, machine=machine, engine=engine, projector=projector, draft=draft)

    def _machine_for(self, preset: Preset) -> Machine:
        """Return the machine with the preset's RPC workers as they were last seen, if the user has allowed them."""
        if "rpc" not in preset.flags and not preset.env:
            return self.machine
        config = screened(preset)[0].effective()
        return with_workers(self.machine, config, known_workers() if "rpc" in config.flags else {})

    def _layout(self, path: Path) -> Layout:
        if path not in self._layouts:
            try:
                self._layouts[path] = load_layout(path)
            except UserError as error:
                self._layouts[path] = error
        if isinstance(found := self._layouts[path], UserError):
            raise UserError(str(found))
        return found

    def _by_reported_vram(self, preset: Preset, why: str) -> tuple[Verdict | None, str]:
        """Return a verdict for an unknown model, from the VRAM that the author reports having used or had."""
        needed = max((sum(one.vram_mib) for one in preset.measurements), default=0) or preset.hardware.vram_mib
        here = sum(gpu.total_mib for gpu in self.machine.gpus)
        if not needed:
            return _by_name(preset, here, why)
        verdict: Verdict = "fits" if here >= needed * 0.97 else "over"
        return verdict, f"{why} This goes only by its author's {needed / 1024:.0f} GB of VRAM."


@on_host
async def other_engines(default: str | None) -> dict[str, Engine]:
    """Return the engines of the user's working builds, except the default, which the caller has opened already."""
    engines = {}
    for named in known_builds():
        with contextlib.suppress(UserError):
            if named.name != default and (build := await open_build(named.name)):
                engines[named.name] = build.engine
    return engines


def _known_quant(preset: Preset) -> str | None:
    quant = preset.model.quant or quant_of(preset.model.file or "")
    return quant if quant and nearest_quant(quant) else None


def _by_name(preset: Preset, vram_mib: float, why: str) -> tuple[Verdict | None, str]:
    """Return a verdict from the size and quant in the model's name. That omits the cache, so only clear cases count."""
    billions, quant = _BILLIONS.search(preset.model.label), _known_quant(preset)
    if not billions or not quant:
        return None, why
    weights_mib = float(billions[1]) * 1e9 * (bits_of(quant) + _SCALE_BITS) / 8 / MIB
    layers = preset.config.get("n-gpu-layers")
    is_whole = (layers == "all" or (layers.isdigit() and int(layers) >= 99)) and groups.TO_RAM.isdisjoint(preset.flags)
    verdict: Verdict | None = (
        "fits" if 2 * weights_mib < vram_mib else "over" if is_whole and weights_mib > vram_mib else None
    )
    return verdict, f"{why} By its name, its weights take some {size_text(weights_mib)}."


def _without_missing_draft(config: Config, preset: Preset, scenario: Scenario) -> Config:
    """Turn drafting off while the draft model is missing, since the estimate would otherwise refuse the flags."""
    return config.with_flags({"spec-type": None}) if preset.draft and not scenario.draft else config


def _seconds(scenario: Scenario, config: Config, estimate: Estimate) -> dict[Use, float]:
    timed = {use: turn_speeds(scenario, config, estimate, turn) for use, turn in USES.items() if use != "documents"}
    return {use: speeds.seconds for use, speeds in timed.items() if speeds}


def _purposes(preset: Preset, estimate: Estimate | None) -> tuple[Purpose, ...]:
    """Return what a preset is good for, going by its settings, since imported files do not say."""
    if preset.config.embeds:
        return ("embedding",)
    context = (estimate and estimate.shape.n_ctx_slot) or preset.config.integer("ctx-size", 0)
    codes = context >= _AGENT_CONTEXT or "code" in preset.model.label.lower()
    serves: dict[Purpose, bool] = {"chat": True, "coding": codes, "vision": preset.projector is not None}
    return tuple(purpose for purpose, served in serves.items() if served)


def _model_name(preset: Preset) -> str:
    if entry := catalogue_entry(preset):
        return entry.name.removesuffix("-MTP")
    return preset.model.name or family_of(preset.model.label)


def _card_name(name: str, total_mib: float | None) -> str:
    card = find_card(name, total_mib)
    return card.name if card else name


def _caveat(preset: Preset, files: Mapping[Role, Path | None], scenario: Scenario, estimate: Estimate) -> str:
    uncounted = [role for role in files if getattr(scenario, role) is None]
    reasons = [*estimate.approximate[:1], *(f"Its {role} is not here, and is not counted." for role in uncounted)]
    if not files["model"] and not _known_quant(preset):
        reasons[:1] = [f"Its quant is not known, so it is priced as the catalogue's {scenario.model.quant}."]
    if not reasons and None in files.values():
        reasons = [f"Its {'projector' if files['model'] else 'model'} is taken from the catalogue."]
    return " ".join(reasons)


def _words(entry: Entry) -> str:
    preset = entry.preset
    facts = preset.name, preset.model.label, preset.model.repo, entry.origin, preset.notes
    credit = preset.source.author, preset.source.title, preset.source.file
    flags = (f"--{name} {value}" for name, value in preset.flags.items())
    parts = *facts, *credit, wording.hardware(preset.hardware), wording.build(preset.build), *flags
    return " ".join(filter(None, parts)).casefold()
