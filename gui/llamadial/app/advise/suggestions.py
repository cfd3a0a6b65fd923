"""What to suggest to a newcomer, and how to turn a suggestion into a launch. Everything blocks."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from llamadial.app.advise.preview import CONTEXTS, Outlook, outlook_at, outlook_of
from llamadial.app.advise.refit import refit
from llamadial.app.launch.scenario import scenario_for
from llamadial.app.presets.library import preset_from
from llamadial.app.presets.rating import Judge
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Machine
from llamadial.models import caches, catalogue, hub, library
from llamadial.models.layout import Layout
from llamadial.server import preflight
from llamadial.server.builds.probe import Build
from llamadial.zoo.format.listing import bundled
from llamadial.zoo.store import user_presets

_BRISK, _BEARABLE = 25, 8  # tokens a second
_LARGER_QUANTS = ("Q6_K", "Q8_0")
_SMALLER_QUANT = "Q3_K_M"  # below three bits, a smaller model is the better choice
_LONGER_CONTEXTS = (65536, 131072)


@dataclass(frozen=True)
class Suggestion:
    name: str
    summary: str
    repo: str
    quant: str
    size: int  # bytes, approximately
    parameters: int
    outlook: Outlook
    from_zoo: bool = False
    badge: str = ""  # why it stands out

    @property
    def spec(self) -> str:
        return f"{self.repo}:{self.quant}"


def recommend(machine: Machine, engine: Engine) -> list[Suggestion]:
    """What fits, best first."""
    entries = [entry for entry in catalogue.entries() if entry.repo and entry.chats and not entry.name.endswith("-MTP")]
    base = scenario_for(Config(), machine, engine, entries[0].layout())
    found = [*(_from_catalogue(entry, base) for entry in entries), *_from_zoo(machine, engine)]
    fitting = sorted((one for one in found if one.outlook.verdict == "fits"), key=lambda one: one.name, reverse=True)
    return _badged(sorted(fitting, key=_rank))


def arrived(suggestions: Iterable[Suggestion]) -> dict[str, int | None]:
    """By name, the bytes so far of those whose download has begun, and None for those that are whole."""
    cached = [model for model in library.scan() if caches.repo_folder_of(model.path)]
    sizes = {(model.repo, model.quant): model.size if model.problem else None for model in cached}
    return {one.name: sizes[one.repo, one.quant] for one in suggestions if (one.repo, one.quant) in sizes}


def locate(suggestion: Suggestion) -> hub.RemoteQuant:
    """Its file on the hub or, if the publisher has no such quant, the nearest."""
    return hub.most_alike(hub.quants(suggestion.repo), suggestion.quant)


def fitted(suggestion: Suggestion, path: Path, machine: Machine, engine: Engine, own: Config) -> Outlook:
    """Solved again, for the real file and the real build. `own` has the user's address and threads."""
    plain = Config({"model": str(path)}).with_flags(own.flags)
    config = plain.with_flags({**suggestion.outlook.config.flags, **plain.flags})
    scenario = scenario_for(config, machine, engine)
    if (found := outlook_of(scenario, config)).verdict == "invalid":  # a preset's flags, which this file cannot take
        scenario, config = scenario_for(plain, machine, engine), plain
        found = outlook_at(scenario, CONTEXTS[0], config)
    return found if found.verdict == "fits" else outlook_at(scenario, CONTEXTS[-1], config)


def on_a_free_port(config: Config) -> Config:
    obstacle = preflight.obstacle(config)
    return config.with_flags(obstacle.fix.changes) if obstacle and obstacle.fix else config


def keep(name: str, config: Config, machine: Machine, build: Build) -> str:
    """Save it as a preset, and give the name that it got."""
    scenario = scenario_for(config, machine, build.engine)
    return user_presets.add([preset_from(name, config, scenario, build)])[0].preset.name


def _from_catalogue(entry: catalogue.KnownModel, base: Scenario) -> Suggestion:
    """Spare VRAM goes first to a longer context and then to a larger quant. A slow model tries a smaller quant."""

    def tried(quant: str, context: int) -> tuple[Layout, Outlook]:
        return (layout := entry.layout(quant)), outlook_at(replace(base, model=layout), context)

    requantized = entry.default_quant != "MXFP4"  # trained in that type, and published in no other
    quants = [entry.default_quant, *[_SMALLER_QUANT] * requantized]
    layout, found = max(
        (tried(quant, context) for context in CONTEXTS for quant in quants), key=lambda one: _pace(one[1])
    )
    steps = [(layout.quant, context) for context in _LONGER_CONTEXTS]
    steps += [(quant, _LONGER_CONTEXTS[-1]) for quant in _LARGER_QUANTS if requantized]
    for step in steps if found.place == "gpu" else ():
        if (better := tried(*step))[1].place != "gpu" or _pace(better[1]) < _pace(found):
            break
        layout, found = better
    size = layout.size_bytes
    return Suggestion(entry.name, entry.summary, entry.repo or "", layout.quant, size, layout.n_params, found)


def _from_zoo(machine: Machine, engine: Engine) -> Iterator[Suggestion]:
    """The bundled presets that need no fork and no second file, re-fitted."""
    judge = Judge(machine, {"": engine})
    for preset in (entry.preset for entry in bundled().entries):
        if preset.model.repo and not preset.build.fork and len(preset.files) == 1:
            with contextlib.suppress(UserError):
                config = refit(preset, judge).solution.config
                model = (scenario := judge.scenario(preset, {"model": None}, engine)).model
                by = f" by {preset.source.author}" if preset.source.author else ""
                summary = f"A preset from the zoo{by}, with the placement worked out again for this PC."
                about = preset.model.repo, model.quant, model.size_bytes, model.n_params
                yield Suggestion(preset.name, summary, *about, outlook_of(scenario, config), from_zoo=True)


def _badged(ranked: list[Suggestion]) -> list[Suggestion]:
    """The best, the fastest and the smallest lead the list."""
    plain = [one for one in ranked if not one.from_zoo]
    timed = [(one.outlook.speed.mid, one.name) for one in plain if one.outlook.speed]
    badges = {
        min(plain, key=lambda one: one.size).name if plain else "": "Smallest",
        max(timed, default=(0, ""))[1]: "Fastest",
        ranked[0].name if ranked else "": "Our pick",
    }
    return sorted((replace(one, badge=badges.get(one.name, "")) for one in ranked), key=lambda one: not one.badge)


def _rank(one: Suggestion) -> tuple[float, ...]:
    """The quick before the slow. Among the slow, speed decides; among the rest, the larger model in a usual quant."""
    pace, speed = _pace(one.outlook), one.outlook.speed
    if pace == 0:
        return 0, one.from_zoo, -speed.mid if speed else one.size
    return -pace, one.from_zoo, one.quant == _SMALLER_QUANT, -round(one.parameters / 2e9)


def _pace(found: Outlook) -> int:
    """From 2, quick, down to 0, slow; -1 if it does not fit. For an unknown card, the placement tells."""
    if found.verdict != "fits":
        return -1
    if found.speed is None:
        return {"gpu": 2, "experts": 1}.get(found.place, 0)
    return (found.speed.mid >= _BRISK) + (found.speed.mid >= _BEARABLE)
