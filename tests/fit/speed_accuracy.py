"""Scores the speed model on published speeds: `python -m tests.fit.speed_accuracy [--fit] [--points]`.

With --fit it also fits the constants anew, to all series and then to all but one, and to all but one machine.
"""

import math
import statistics
import sys
from dataclasses import dataclass, replace
from itertools import groupby, permutations
from pathlib import Path
from unittest.mock import patch

import yaml

from llamadial.config.argv import from_args
from llamadial.config.config import Config
from llamadial.fit.estimate import estimate
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed import decode
from llamadial.hardware.cards import find_card, gpu_named
from llamadial.hardware.machine import Machine
from llamadial.models.catalogue import match


@dataclass(frozen=True)
class Point:
    series: str
    scenario: Scenario
    config: Config
    estimate: Estimate
    depth: int
    tps: float

    def predicted(self, factors=None):
        scenario = replace(self.scenario, speed_factors=factors) if factors else self.scenario
        return decode.decode_speed(scenario, self.config, self.estimate, self.depth)

    def error(self, factors=None):
        return abs(self.predicted(factors).mid / self.tps - 1)


def points(group):
    found = []
    for name, series in yaml.safe_load((Path(__file__).parents[1] / "data/speeds.yaml").read_bytes())[group].items():
        stated = series["machine"]
        gpus = tuple(gpu_named(card, find_card(card).memory_mib) for card in stated["cards"])
        machine = Machine(gpus, stated["backend"], ram_bandwidth=stated.get("ram"), windows=False)
        for quant, flags, depth, tps in series["points"]:
            scenario = Scenario(match(series["model"]).layout(quant), machine)
            config = from_args(["-c", str(depth + 1024), "-np", "1", *flags.split()])
            # They all ran, whatever an estimate from a stand-in file and the default flags makes of them.
            priced = replace(estimate(scenario, config), verdict="fits")
            found.append(Point(name, scenario, config, priced, depth, tps))
    return found


def calibrated_errors(found):
    """Of each point, after calibrating on each other point of its series in turn."""
    return [
        other.error(decode.recalibrated(one.scenario, one.config, one.estimate, one.depth, one.tps))
        for one, other in permutations(found, 2)
        if one.series == other.series
    ]


def in_range(found):
    return sum(point.predicted().low <= point.tps <= point.predicted().high for point in found) / len(found)


def fitted(found):
    """The constants that give each series the right level, and the right shape about that level, in log error."""
    series = [list(group) for _, group in groupby(found, lambda point: point.series)]

    def series_loss(group):
        errors = [math.log(point.predicted().mid / point.tps) for point in group]
        level = statistics.median(errors)
        return abs(level) + sum(abs(error - level) for error in errors)

    def loss(costs):
        with patch.object(decode, "COSTS", costs):
            return sum(map(series_loss, series))

    best = decode.Costs(0.7, 0.7, 0.7, 5, 5, 0.001, 50)  # not the shipped values, which have seen every series
    least = loss(best)
    for step in 1.3, 1.1, 1.03, 1.01:
        while True:
            moves = [{name: getattr(best, name) * by} for name in best._fields for by in (step, 1 / step)]
            moves += [one | other for one, other in permutations(moves, 2) if min(one) < min(other)] * (step < 1.05)
            better = ((loss(costs := best._replace(**move)), costs) for move in moves)
            if not (found_better := next((pair for pair in better if pair[0] < least), None)):
                break
            least, best = found_better
    return best


def held_out_errors(found, group_of):
    errors = []
    for group in dict.fromkeys(map(group_of, found)):
        with patch.object(decode, "COSTS", fitted([point for point in found if group_of(point) != group])):
            errors += [point.error() for point in found if group_of(point) == group]
    return errors


def show(title, errors):
    median, ninth = statistics.median(errors), statistics.quantiles(errors, n=10)[-1]
    print(f"{title}: {len(errors)} errors, median {median:.1%}, 90th percentile {ninth:.1%}", flush=True)


def main():
    for group in "fitted", "other":
        found = points(group)
        for point in found if "--points" in sys.argv else ():
            print(f"{point.series:45} {point.depth:7} {point.tps:7.1f} {point.predicted().mid / point.tps - 1:+7.1%}")
        show(f"{group}, {in_range(found):.0%} within their range", [point.error() for point in found])
        show("  calibrated on another point of the series", calibrated_errors(found))
    if "--fit" in sys.argv:
        found = points("fitted")
        print(fitted(found), flush=True)
        show("leaving out one machine", held_out_errors(found, lambda point: point.scenario.machine.gpus))
        show("leaving out one series", held_out_errors(found, lambda point: point.series))


if __name__ == "__main__":
    main()
