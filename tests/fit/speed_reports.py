"""Published speeds (points), and published effects of one setting (pairs), with what is needed to predict them."""

import math
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import msgspec
import yaml

from llamadial.config.argv import from_args
from llamadial.config.config import Config
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed import costs, decode_speed, prefill_speed
from llamadial.fit.speed.measured import lesson_from_speed
from llamadial.hardware.cards import find_card
from llamadial.hardware.machine import Machine
from llamadial.models.catalogue import KnownModel, match

FLAT = 1.03  # a smaller change counts as none


@dataclass(frozen=True, eq=False)
class Point:
    machine: str
    old: bool
    phase: str
    scenario: Scenario
    config: Config
    estimate: Estimate
    depth: int
    tokens: int | None
    tps: float

    def predicted(self, factors=None):
        scenario = replace(self.scenario, speed_factors=factors) if factors else self.scenario
        if self.phase == "decode":
            return decode_speed(scenario, self.config, self.estimate, self.depth)
        return prefill_speed(scenario, self.config, self.estimate, self.depth, self.tokens)

    def log_error(self):
        return math.log(self.predicted().mid / self.tps)

    def lesson(self):
        return lesson_from_speed(
            self.scenario, self.config, self.estimate, self.phase, self.tps, self.depth, self.tokens
        )

    @property
    def groups(self):
        machine = self.scenario.machine
        return costs.groups_of(machine.gpus[0], machine.backend) if machine.gpus else ()

    @property
    def placed(self):
        in_ram = any(HOST in (layer.device, layer.experts) for layer in self.estimate.layers)
        return "in RAM" if in_ram else "on cards"

    def __str__(self):
        flags = " ".join(f"{name}={value}" for name, value in list(self.config.flags.items())[2:])
        return f"{self.phase} {self.machine} {self.scenario.model.name} {flags} at {self.depth}: {self.tps}"


@dataclass(frozen=True, eq=False)
class Pair:
    setting: str
    before: Point
    after: Point

    @property
    def machine(self):
        return self.after.machine

    @property
    def groups(self):
        return self.after.groups

    @property
    def ratio(self):
        return self.after.tps / self.before.tps

    def log_error(self):
        return self.after.log_error() - self.before.log_error()

    def is_right(self, log_error):
        """Whether a prediction with this error has the reported direction, or is as good as exact."""
        return _sign(self.ratio) == _sign(self.ratio * math.exp(log_error)) or not _sign(math.exp(log_error))

    def __str__(self):
        return f"{self.setting} ×{self.ratio:.2f} {self.after}"


@cache
def points():
    found = []
    for name, series in _read("speeds.yaml")["machines"].items():
        for model, quant, flags, depth, *reported in series["points"]:
            decode, prefill, tokens = (*reported, None, None)[:3]
            run = series["machine"] | {"model": model, "quant": quant, "flags": flags, "depth": depth, "tokens": tokens}
            speeds = ("decode", decode), ("prefill", prefill)
            found += [_point(name.partition("/")[0], phase, run, tps) for phase, tps in speeds if tps]
    return found


@cache
def pairs():
    found = []
    for name, series in _read("speed-pairs.yaml").items():
        for setting, phase, shared, steps in series["sweeps"]:
            first, *others = (_point(name, phase, _step(shared, own), tps) for own, tps in steps)
            found += [Pair(setting, first, other) for other in others]
    return found


def _sign(ratio):
    return (ratio > FLAT) - (ratio < 1 / FLAT)


def _step(shared, own):
    own = {"flags": own} if isinstance(own, str) else own
    return shared | own | {"flags": f"{shared.get('flags', '')} {own.get('flags', '')}"}


def _point(name, phase, run, tps):
    gpus = [find_card(card).gpu for card in run["cards"]]
    gpus = tuple(replace(gpu, pcie=run.get("pcie", gpu.pcie)) for gpu in gpus)
    machine = Machine(gpus, run.get("backend", "cuda"), None, 0, run.get("ram"), run.get("cores"), False)
    draft = _layout(*run["draft"].split(":")) if "draft" in run else None
    scenario = Scenario(_layout(run["model"], run["quant"]), machine, Engine(run.get("build")), draft=draft)
    depth, tokens = run.get("depth", 0), run.get("tokens")
    config = from_args(["-c", str(depth + (tokens or 8192) + 1024), "-np", "1", *run["flags"].split()])
    # They all ran, whatever an estimate from a stand-in file and the default flags makes of them.
    priced = replace(estimate(scenario, config), verdict="fits")
    return Point(name, "old" in run, phase, scenario, config, priced, depth, tokens, tps)


@cache
def _layout(name, quant):
    if not (stated := _read("speeds.yaml")["models"].get(name)):
        return match(name).layout(quant)
    return msgspec.convert({"name": name, "default_quant": "", "summary": "", **stated}, KnownModel).layout(quant)


@cache
def _read(name):
    return yaml.load((Path(__file__).parents[1] / "data" / name).read_bytes(), yaml.CSafeLoader)
