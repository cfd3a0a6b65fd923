"""Scores the speed model on published speeds: `python -m tests.fit.speed_accuracy [--fit [--write]] [--points]`.

With --fit it fits the constants anew, and scores each machine with constants fitted to the others. --write keeps them.
"""

import math
import statistics
import sys
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations, product
from pathlib import Path
from unittest.mock import patch

import msgspec
import numpy as np
import yaml

from llamadial import paths
from llamadial.config.argv import from_args
from llamadial.config.config import Config
from llamadial.fit.estimate import estimate
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed import costs, decode_speed, prefill_speed
from llamadial.fit.speed.calibration import factors_from
from llamadial.fit.speed.measured import taught_by
from llamadial.hardware.cards import find_card
from llamadial.hardware.machine import Machine
from llamadial.models.catalogue import KnownModel, match

NAMES = costs.Costs.__struct_fields__
BY_GENERATION = "gpu_efficiency", "unpack_flops", "tensor_us", "matmul", "attention", "unquantised"
BY_BACKEND = (
    *("gpu_efficiency", "tensor_us", "routing_us", "cache_efficiency", "quantised_cache", "attention_flops"),
    *("matmul", "attention", "expert_padding", "recurrent_flops", "activation_bytes", "unquantised"),
)
# Standard deviations, of logarithms: of a constant about its default, and of a group's about the usual one; of how far
# one machine's speeds, RAM and PCIe link are from the prediction; and of a point about its machine's level.
USUAL, SCALED = 0.8, 0.3
MACHINE = {"decode": 0.07, "prefill": 0.1, "ram": 0.2, "link": 0.3}
POINT = {"decode": 0.05, "prefill": 0.09}
SHARES = {
    "gpu_efficiency",
    "ram_efficiency",
    "link_efficiency",
    "cache_efficiency",
    "acceptance",
}  # which must stay below 1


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

    def lesson(self):
        return taught_by(self.scenario, self.config, self.estimate, self.phase, self.tps, self.depth, self.tokens)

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


@cache
def points():
    data = yaml.load((Path(__file__).parents[1] / "data/speeds.yaml").read_bytes(), yaml.CSafeLoader)
    models = {
        name: msgspec.convert({"name": name, "default_quant": "", "summary": "", **model}, KnownModel)
        for name, model in data["models"].items()
    }
    found = []
    for name, series in data["machines"].items():
        stated = series["machine"]
        gpus = [find_card(card).gpu for card in stated["cards"]]
        gpus = tuple(replace(gpu, pcie=stated.get("pcie", gpu.pcie)) for gpu in gpus)
        machine = Machine(gpus, stated.get("backend", "cuda"), None, 0, stated.get("ram"), stated.get("cores"), False)
        for model, quant, flags, depth, *reported in series["points"]:
            decode, prefill, tokens = (*reported, None, None)[:3]
            scenario = Scenario((models.get(model) or match(model)).layout(quant), machine)
            config = from_args(["-c", str(depth + (tokens or 2048) + 1024), "-np", "1", *flags.split()])
            # They all ran, whatever an estimate from a stand-in file and the default flags makes of them.
            priced = replace(estimate(scenario, config), verdict="fits")
            found += [
                Point(name.partition("/")[0], "old" in stated, phase, scenario, config, priced, depth, tokens, tps)
                for phase, tps in (("decode", decode), ("prefill", prefill))
                if tps
            ]
    return found


def calibrated(found):
    """Each point, predicted after calibrating on each other point of the same model and phase on its machine."""
    series = {}
    for point in found:
        series.setdefault((point.machine, point.phase, point.scenario.model, point.scenario.machine), []).append(point)
    return [
        (other, other.predicted(factors_from([lesson])))
        for group in series.values()
        for one, other in permutations(group[:4], 2)
        if (lesson := one.lesson())
    ]


def score(predictions):
    """The median error, its 90th percentile, and the share of points within their range."""
    errors = [abs(speed.mid / point.tps - 1) for point, speed in predictions]
    within = statistics.mean(speed.low <= point.tps <= speed.high for point, speed in predictions)
    return statistics.median(errors), float(np.quantile(errors, 0.9)), within


class Fit:
    """A robust mixed model, by Gauss-Newton. Its unknowns are logarithms, and all zero at the defaults of `Costs`."""

    def __init__(self, found):
        self.points = found
        scaled = {
            (group, name)
            for point in found
            for group, names in zip(point.groups, (BY_GENERATION, BY_BACKEND), strict=False)
            for name in names
        }
        self.constants = [(None, name) for name in NAMES] + sorted(scaled)
        self.levels = sorted({(point.machine, point.phase) for point in found})
        self.levels += sorted(set(product({p.machine for p in found if p.placed == "in RAM"}, ("ram", "link"))))
        spreads = [SCALED if group else USUAL for group, _ in self.constants]
        spreads = [
            spread / (6 if name in SHARES else 1) for spread, (_, name) in zip(spreads, self.constants, strict=True)
        ]
        self.priors = np.array(spreads + [MACHINE[part] for _, part in self.levels]) ** -2.0
        self.noise = np.array([POINT[point.phase] for point in found])
        self.applies = np.array([[group in (None, *p.groups) for group, _ in self.constants] for p in found])
        self.logs = np.zeros(len(self.priors))
        for _ in range(6):
            self.slopes, self.errors = self._linearised()
            self.logs += 0.8 * (self.solved(np.ones(len(found))) - self.logs)
        self.slopes, self.errors = self._linearised()

    def fitted(self, logs):
        usual, scaled = {}, {}
        for (group, name), value in zip(self.constants, np.exp(logs).tolist(), strict=False):
            if group:
                scaled.setdefault(group, {})[name] = value
            else:
                usual[name] = value * getattr(costs.Costs(), name)
        return costs.Fitted(costs.Costs(**usual), scaled)

    @contextmanager
    def using(self, logs):
        with patch.object(costs, "FITTED", self.fitted(logs)):
            costs.card_rates.cache_clear()
            yield
        costs.card_rates.cache_clear()

    def solved(self, included):
        """The best unknowns for the `included` points, with the model taken as linear about the present ones."""
        logs, target = np.zeros(len(self.priors)), self.slopes @ self.logs - self.errors
        weights, priors, own = included / self.noise**2, self.priors.copy(), slice(len(self.constants), None)
        for _ in range(5):
            weighted = self.slopes.T * weights
            logs = np.linalg.solve(weighted @ self.slopes + np.diag(priors), weighted @ target)
            weights = included * 1.25 / (self.noise**2 + (self.slopes @ logs - target) ** 2 / 4)  # Student's t
            priors[own] = 1.25 / (1 / self.priors[own] + logs[own] ** 2 / 4)
        return logs

    def held_out(self):
        predictions = []
        for machine in dict.fromkeys(point.machine for point in self.points):
            with self.using(self.solved(np.array([point.machine != machine for point in self.points]))):
                predictions += [(point, point.predicted()) for point in self.points if point.machine == machine]
        return predictions

    def _errors(self, logs):
        with self.using(logs):
            return np.array([math.log(point.predicted().mid / point.tps) for point in self.points])

    def _linearised(self):
        errors, steps = self._errors(self.logs), np.eye(len(self.logs)) * 0.01
        slopes = {
            name: (self._errors(self.logs + step) - errors) / 0.01 for name, step in zip(NAMES, steps, strict=False)
        }
        constants = np.array([slopes[name] for _, name in self.constants]).T * self.applies
        parts = {phase: np.array([point.phase == phase for point in self.points]) for phase in POINT}
        parts |= {"ram": slopes["ram_efficiency"], "link": slopes["link_efficiency"] + slopes["staging_bandwidth"]}
        machines = np.array([point.machine for point in self.points])
        levels = np.array([parts[part] * (machines == machine) for machine, part in self.levels], float).T
        return np.hstack([constants, levels]), errors + levels @ self.logs[len(self.constants) :]


def write(fitted):
    def rounded(values):
        return {name: float(f"{value:.3g}") for name, value in values.items()}

    scaled = {
        group: rounded({n: by for n, by in own.items() if abs(by - 1) > 0.005}) for group, own in fitted.scaled.items()
    }
    text = "# The `Costs` of fit/speed/costs.py, written by `python -m tests.fit.speed_accuracy --fit --write`.\n\n"
    text += yaml.safe_dump({"usual": rounded(msgspec.structs.asdict(fitted.usual))}, sort_keys=False)
    text += yaml.safe_dump({"scaled": scaled}, default_flow_style=None, sort_keys=False, width=100)
    (paths.RESOURCES / "speed-costs.yaml").write_text(text, "utf-8")


def show(title, predictions):
    for phase, placed in product(("decode", "prefill"), ("", "on cards", "in RAM")):
        some = [pair for pair in predictions if pair[0].phase == phase and placed in ("", pair[0].placed)]
        if some:
            median, ninth, within = score(some)
            machines = {point.machine for point, _ in some}
            each = statistics.median(score([pair for pair in some if pair[0].machine == one])[0] for one in machines)
            print(f"{title}, {phase} {placed}: {len(some)} points from {len(machines)} machines,", end=" ")
            print(f"median {median:.1%} (by machine {each:.1%}), 90th percentile {ninth:.0%}, {within:.0%} in range")


def main():
    current = [point for point in points() if not point.old]
    predictions = [(point, point.predicted()) for point in current]
    if "--fit" in sys.argv:
        fit = Fit(current)
        if "--write" in sys.argv:
            write(fit.fitted(fit.logs))
        predictions = fit.held_out()
        show("Machine left out", predictions)
    else:
        show("As shipped", predictions)
        show("Calibrated on another point", calibrated(current))
        show("Builds of May 2024", [(point, point.predicted()) for point in points() if point.old])
    for point, speed in predictions if "--points" in sys.argv else ():
        print(f"{speed.mid / point.tps - 1:+5.0%} {point}")


if __name__ == "__main__":
    main()
