"""How a model would run on a machine, with the plan for a chat: one line for a table of models."""

import contextlib
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from llamadial.app.host.models.abilities import current_abilities
from llamadial.app.launch.scenario import scenario_for
from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.base.units import rate_text, tokens_text
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.ability.abilities import Ability
from llamadial.fit.engine import Engine
from llamadial.fit.result import HOST, Estimate, Verdict
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.recommendation import completed
from llamadial.fit.speed.decode import Speed, decode_speed
from llamadial.fit.speed.turn import USES, Use
from llamadial.hardware.machine import Machine
from llamadial.models import hub, library
from llamadial.models.layout import Layout, load_layout

Place = Literal["gpu", "experts", "partly", "cpu"]
_CONTEXTS = (32768, 8192)  # tried in this order until one fits
_PLACES: dict[Place, str] = {
    "gpu": "Fits on the GPU",
    "experts": "Fits, experts in RAM",
    "partly": "Partly on the CPU",
    "cpu": "Runs on the CPU",
}


@dataclass(frozen=True)
class Preview:
    """How a model would run on a machine. It keeps no layout, so that hundreds cost little memory."""

    config: Config
    verdict: Verdict
    place: Place
    context: int | None  # the context size of one conversation
    speed: Speed | None
    explanation: str
    abilities: dict[Use, Ability] = field(default_factory=dict, hash=False)  # empty for a model that is not rated

    @property
    def runs(self) -> bool:
        return self.verdict in ("fits", "tight")

    @property
    def text(self) -> str:
        words = {"fits": _PLACES[self.place], "tight": "Barely fits", "over": "Too large", "invalid": "Will not start"}
        return words[self.verdict]

    @property
    def context_text(self) -> str:
        return tokens_text(self.context) if self.runs and self.context else ""

    @property
    def speed_text(self) -> str:
        if not self.runs:
            return ""
        return f"≈ {rate_text(self.speed.mid)} tok/s" if self.speed else "unknown"


def preview_of(
    model: Layout,
    machine: Machine,
    engine: Engine,
    projector: Layout | None,
    own: Config | None = None,
    job: Job | None = None,
) -> Preview:
    """Return how a model would run with a context that suits most uses, or a short one if only that fits.

    This blocks.
    """
    scenario = replace(scenario_for(Config(), machine, engine, model), projector=projector)
    pause = partial((job or Job()).report, "Planning")
    for context in _CONTEXTS:
        config = Config({"ctx-size": str(min(context, model.n_ctx_train or context))})
        solution = completed(scenario, (own or Config()).with_flags(config.flags), USES["chat"], pause=pause)
        if solution.estimate.verdict == "fits":
            break
    known, caches = current_abilities(), solution.estimate.cache_types
    abilities = {use: ability for use in USES if (ability := known.of(model, use, None, caches))}
    return replace(
        preview_from(scenario, solution.config, solution.estimate, solution.explanation), abilities=abilities
    )


def preview_from(scenario: Scenario, config: Config, estimate: Estimate, explanation: str) -> Preview:
    speed = decode_speed(scenario, config, estimate)
    return Preview(config, estimate.verdict, _place(estimate), estimate.shape.n_ctx_slot, speed, explanation)


@on_host
def local_preview(
    model: library.LocalModel, machine: Machine, engine: Engine, job: Job | None = None, own: Config | None = None
) -> Preview:
    """Return a local model's preview, whose `config` is ready to launch.

    Raises `UserError` for a broken model. A broken projector is left out.
    """
    layout, projector = library.inspect(model, job), None
    with contextlib.suppress(UserError):
        projector = load_layout(model.projector) if model.projector else None
    found = preview_of(layout, machine, engine, projector, own, job)
    files = {"model": str(model.path), **({"mmproj": str(model.projector)} if projector else {})}
    return replace(found, config=Config(files).with_flags(found.config.flags))


@on_host
def remote_preview(remote: hub.RemoteQuant, machine: Machine, engine: Engine, projector: bool = True) -> Preview:
    return preview_of(hub.layout(remote), machine, engine, hub.projector_layout(remote) if projector else None)


def _place(estimate: Estimate) -> Place:
    devices = {layer.device for layer in estimate.layers}
    if HOST in devices or any(layer.divided and layer.experts is None for layer in estimate.layers):
        return "cpu" if devices == {HOST} else "partly"
    return "experts" if any(layer.experts == HOST for layer in estimate.layers) else "gpu"
