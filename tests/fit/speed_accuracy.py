"""Scores the speed model: `python -m tests.fit.speed_accuracy [--fit [--write]] [--points] [--pairs]`.

With --fit it fits the constants anew, and scores each machine with constants fitted to the others. --write keeps them.
"""

import math
import statistics
import sys
from contextlib import contextmanager
from itertools import permutations, product
from unittest.mock import patch

import msgspec
import numpy as np
import yaml

from llamadial import paths
from llamadial.fit.speed import costs
from llamadial.fit.speed.calibration import factors_from
from tests.fit.speed_reports import Pair, Point, pairs, points

NAMES = costs.Costs.__struct_fields__
BY_GENERATION = "gpu_efficiency", "unpack_flops", "tensor_us", "matmul", "attention", "unquantised", "further_token"
BY_BACKEND = (
    *("gpu_efficiency", "tensor_us", "routing_us", "cache_efficiency", "quantised_cache", "attention_flops"),
    *("matmul", "attention", "expert_padding", "recurrent_flops", "activation_bytes", "unquantised"),
    *("quantised_attention", "nibble_attention", "wide_attention", "crossing_us", "staging_passes", "further_token"),
)
# Standard deviations, of logarithms: of a constant about its default, and of a group's about the usual one; of how far
# one machine's speeds, RAM, CPU and PCIe link are from the prediction; and of a point about its machine's level.
USUAL, SCALED = 0.8, 0.3
MACHINE = {"decode": 0.07, "prefill": 0.1, "ram": 0.2, "cpu": 0.3, "link": 0.3}
POINT = {"decode": 0.05, "prefill": 0.09}
# The constants that must stay below 1, and so are held closer to their defaults.
SHARES = {"gpu_efficiency", "ram_efficiency", "link_efficiency", "cache_efficiency", "acceptance", "overlap"}
SHARES |= {"thread_scaling"}
OF_ONE_KERNEL = {"nibble_attention"}  # near the default on most backends, and far off on one
# The constants through which a machine's own RAM, CPU and link show.
PARTS = {"ram": "ram_efficiency", "cpu": "thread_gflops", "link": "link_efficiency"}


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


def score_pairs(errors):
    """The share of pairs whose direction is right, and the median error of the ratio, given each one's log error."""
    right = statistics.mean(pair.is_right(error) for pair, error in errors)
    return right, statistics.median(abs(math.exp(error) - 1) for _, error in errors)


def _spread(group, name):
    if name in OF_ONE_KERNEL:
        return 1 if group else 0.15
    return (SCALED if group else USUAL) / (6 if name in SHARES else 1)


class Fit:
    """A robust mixed model of points and pairs, by Gauss-Newton from the shipped constants.

    Its unknowns are logarithms, and all zero at the defaults of `Costs`.
    """

    def __init__(self, found):
        self.points = found
        scaled = {
            (group, name)
            for point in found
            for group, names in zip(point.groups, (BY_GENERATION, BY_BACKEND), strict=False)
            for name in names
        }
        self.constants = [(None, name) for name in NAMES] + sorted(scaled)
        self.levels = sorted({(point.machine, point.phase) for point in found if isinstance(point, Point)})
        ends = [end for one in found for end in ((one.before, one.after) if isinstance(one, Pair) else (one,))]
        self.levels += sorted(set(product({end.machine for end in ends if end.placed == "in RAM"}, PARTS)))
        spreads = [_spread(group, name) for group, name in self.constants]
        self.priors = np.array(spreads + [MACHINE[part] for _, part in self.levels]) ** -2.0
        self.noise = np.array([POINT[getattr(point, "after", point).phase] for point in found])
        self.applies = np.array([[group in (None, *p.groups) for group, _ in self.constants] for p in found])
        self.logs = np.zeros(len(self.priors))
        for index, (group, name) in enumerate(self.constants):
            usual = getattr(costs.FITTED.usual, name) / getattr(costs.Costs(), name)
            self.logs[index] = math.log(costs.FITTED.scaled.get(group, {}).get(name, 1) if group else usual)
        self.affected = dict.fromkeys(NAMES, np.ones(len(found), bool))  # learnt from the first slopes, to save time
        for _ in range(3):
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
        """Each point with its speed, and each pair with its log error, as predicted without their machine."""
        speeds, errors = [], []
        for machine in dict.fromkeys(point.machine for point in self.points):
            with self.using(self.solved(np.array([point.machine != machine for point in self.points]))):
                own = [point for point in self.points if point.machine == machine]
                speeds += [(point, point.predicted()) for point in own if isinstance(point, Point)]
                errors += [(pair, pair.log_error()) for pair in own if isinstance(pair, Pair)]
        return speeds, errors

    def _errors(self, logs, wanted):
        with self.using(logs):
            return np.array([one.log_error() if asked else 0 for one, asked in zip(self.points, wanted, strict=True)])

    def _linearised(self):
        errors, slopes = self._errors(self.logs, np.ones(len(self.points))), {}
        for name, step in zip(NAMES, np.eye(len(self.logs)) * 0.01, strict=False):
            slopes[name] = (self._errors(self.logs + step, self.affected[name]) - errors) / 0.01 * self.affected[name]
            self.affected[name] = slopes[name] != 0
        constants = np.array([slopes[name] for _, name in self.constants]).T * self.applies
        parts = {phase: np.array([getattr(one, "phase", "") == phase for one in self.points]) for phase in POINT}
        parts |= {part: slopes[name] for part, name in PARTS.items()}
        parts["ram"] = parts["ram"] - slopes["staging_passes"]
        parts["link"] = parts["link"] - slopes["staging_passes"]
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


def show_pairs(title, errors):
    for setting in *sorted({pair.setting for pair, _ in errors}), "":
        some = [(pair, error) for pair, error in errors if setting in ("", pair.setting)]
        right, median = score_pairs(some)
        print(f"{title}, {setting or 'all'}: {len(some)} pairs, {right:.0%} right, median {median:.1%}")


def main():
    current = [point for point in points() if not point.old]
    predictions = [(point, point.predicted()) for point in current]
    errors = [(pair, pair.log_error()) for pair in pairs()]
    if "--fit" in sys.argv:
        fit = Fit(current + pairs())
        if "--write" in sys.argv:
            write(fit.fitted(fit.logs))
        predictions, errors = fit.held_out()
        show("Machine left out", predictions)
        show_pairs("Machine left out", errors)
    else:
        show("As shipped", predictions)
        show_pairs("As shipped", errors)
        show("Calibrated on another point", calibrated(current))
        show("Builds of May 2024", [(point, point.predicted()) for point in points() if point.old])
    for point, speed in predictions if "--points" in sys.argv else ():
        print(f"{speed.mid / point.tps - 1:+5.0%} {point}")
    for pair, error in errors if "--pairs" in sys.argv else ():
        print(f"{math.exp(error) - 1:+5.0%} {' ' if pair.is_right(error) else 'X'} {pair}")


if __name__ == "__main__":
    main()
