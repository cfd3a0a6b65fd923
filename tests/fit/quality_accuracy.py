"""Scores the quality estimate on reported KL divergences: `python -m tests.fit.quality_accuracy [--fit]`.

With --fit it fits the constants anew, to all models, to all but one, and to all but those of one size (such as
Qwen3.5-27B and Qwen3.6-27B). A model that is left out takes its family's exception with it.
"""

import math
import statistics
import sys
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

import msgspec
import numpy as np
import yaml

from llamadial.fit import quality
from llamadial.models.catalogue import match
from llamadial.models.tensors import TYPES

# The catalogue's model of the same or a like shape, from which a mix's tensor types are worked out
_SHAPES = {"Llama-3-8B": "Llama-3.1-8B", "Llama-2-7B": "Llama-3.1-8B", "Qwen3-4B-Instruct-2507": "Llama-3.1-8B"}
_SHAPES |= {"Qwen3.8-27B": "Qwen3.5-27B", "Qwen3.5-122B-A10B": "Qwen3.5-35B-A3B"}
_PRIORS = {"attention": 1.2, "output": 1, "embedding": 0.02}  # few reports tell these apart


@dataclass(frozen=True)
class Point:
    model: str
    weights: quality.Weights
    cache_types: tuple[str, str] | None
    family: quality.Family
    kld: float

    @property
    def size(self):
        return round(self.weights.params / 1e9), self.weights.active_params < self.weights.params

    def error(self, constants=quality.CONSTANTS, known=True):
        """The logarithm of estimated over reported."""
        if self.cache_types:
            usual = quality.cache_divergence(self.weights, self.cache_types, constants)
        else:
            usual = quality.weights_divergence(self.weights, constants)
        return math.log((self.family.divergence(usual) if known else usual) / self.kld)


def points():
    for series in yaml.safe_load((Path(__file__).parents[1] / "data/quality.yaml").read_text()):
        entry = match(_SHAPES.get(series["model"], series["model"]))
        family = quality.family_in(entry.layout()) if entry else quality.Family()
        for name, reported in series["kld"].items():
            used, cache_types = {}, None
            if series["kind"] == "cache":
                cache_types = tuple(name.split("/"))
            elif series["kind"] == "mixes":
                used = quality.weights_of(entry.layout(name)).used
            else:
                kind = name.lower(), 8 * TYPES[name.lower()].size / TYPES[name.lower()].block
                used = {("feed-forward", *kind): 1, ("embedding", *kind): 1}
            weights = quality.Weights(series["params"] * 1e9, series.get("active", series["params"]) * 1e9, used)
            for kld in reported if isinstance(reported, list) else [reported]:
                yield Point(series["model"], weights, cache_types, family, kld)


def fitted(sample):
    """Gauss-Newton on the constants' logarithms, with outliers weighted down."""
    scalars = {name: value for name, value in msgspec.structs.asdict(quality.CONSTANTS).items() if name != "noise"}
    names = [*scalars, *quality.CONSTANTS.noise]

    def constants(logs):
        values = dict(zip(names, np.exp(logs).tolist(), strict=True))
        return quality.Constants({name: values.pop(name) for name in quality.CONSTANTS.noise}, **values)

    def errors(logs):
        now = constants(logs)
        priors = [math.log(getattr(now, name) / value) * 2 for name, value in _PRIORS.items()]
        return np.array([point.error(now) for point in sample if not point.family.name] + priors)

    logs = np.log([*scalars.values(), *quality.CONSTANTS.noise.values()])
    for _ in range(5):
        now = errors(logs)
        slopes = np.array([(errors(logs + step) - now) / 1e-4 for step in np.eye(len(logs)) * 1e-4]).T
        trust = 1 / np.sqrt(np.maximum(abs(now), 0.4))
        logs -= np.linalg.lstsq(slopes * trust[:, None], now * trust, rcond=1e-3)[0].clip(-0.7, 0.7)
    return constants(logs)


def within(errors, factor):
    return statistics.mean(abs(error) <= math.log(factor) for error in errors)


def report(title, errors):
    for kind, caches in ("weights", False), ("cache", True):
        some = [error for point, error in errors if bool(point.cache_types) == caches]
        median = math.exp(statistics.median(map(abs, some)))
        shares = f"{within(some, 2.5):.0%} within a factor of 2.5, {within(some, 4):.0%} within 4"
        print(f"{title}, {kind}: {len(some)} figures, median factor {median:.2f}, {shares}")


def main():
    sample = list(points())
    report("As shipped", [(point, point.error()) for point in sample])
    if "--fit" in sys.argv:
        print(fitted(sample))
        for name in "model", "size":
            group, errors = attrgetter(name), []
            for out in set(map(group, sample)):
                constants = fitted([point for point in sample if group(point) != out])
                errors += [(point, point.error(constants, known=False)) for point in sample if group(point) == out]
            report(f"Left out by {name}", errors)
            report("The same, of usual families", [pair for pair in errors if not pair[0].family.name])


if __name__ == "__main__":
    main()
