"""Scores the memory estimate on recorded loads and on reported ones.

    python -m tests.fit.memory_accuracy [--over MIB] [--models DIR] [RECORDING.jsonl BUILD]

With --over it lists the cases whose error on some card is larger. --models holds the files that are not skeletons.
"""

import argparse
import json
import shlex
import statistics
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import yaml

from llamadial.config.argv import from_args
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Gpu, Machine
from llamadial.models.catalogue import match
from llamadial.models.layout import load_layout
from tests.support import further_skeletons, skeleton, sparse_skeletons

DATA = Path(__file__).parents[1] / "data"
FITTED = {"b9222": 9222, "b11434": 11434, "b9222-further": 9222, "b11434-cuda": 11434}
# Whoever fits a rule to one of these records another.
UNFITTED = {"b11434-cuda-unfitted": 11434, "b11434-cuda-tuned": 11434}
RECORDINGS = FITTED | UNFITTED
PARTS = {
    "weights_mib": ["model"],
    "cache_mib": ["kv", "rs"],
    "compute_mib": ["compute"],
    "projector_mib": ["projector_model", "projector_compute"],
    "draft_mib": ["draft_model", "draft_kv", "draft_rs", "draft_compute"],
}


@dataclass
class Score:
    cases: list = field(default_factory=list)  # a title, what had to be exact and is not, and each card's error

    @property
    def inexact(self):
        return [(title, wrong) for title, wrong, _ in self.cases if wrong]

    @property
    def errors(self):
        return [mib for _, _, errors in self.cases for mib in errors]

    @property
    def median(self):
        return statistics.median(map(abs, self.errors))

    @property
    def ninetieth(self):
        return sorted(map(abs, self.errors))[int(0.9 * (len(self.errors) - 1))]

    @property
    def far_too_low(self):
        """The share of cards that are more than 256 MiB too low."""
        return statistics.mean(mib < -256 for mib in self.errors)

    def __str__(self):
        return (
            f"{len(self.cases) - len(self.inexact)} of {len(self.cases)} exact; {len(self.errors)} cards, error: "
            f"median {self.median:.1f}, 90th percentile {self.ninetieth:.0f}, from {min(self.errors):+.0f} to "
            f"{max(self.errors):+.0f} MiB; {self.far_too_low:.1%} more than 256 MiB too low"
        )


@cache
def layout(file, folder=None):
    name, skeletons = file.removesuffix(".gguf"), skeleton.MODELS | further_skeletons.MODELS | sparse_skeletons.MODELS
    if name in skeletons:
        return skeletons[name]().layout(name)
    return load_layout(folder / f"{name}.gguf") if file else None


def priced(case, backend, build, folder=None):
    config = from_args(shlex.split(case["flags"]))
    machine = Machine(tuple(Gpu("Virtual GPU", mib) for mib in case["cards"]), backend)
    others = (layout(config.get(flag), folder) for flag in ("mmproj", "spec-draft-model"))
    return estimate(Scenario(layout(case["model"], folder), machine, Engine(build), *others), config)


def recorded(path, build, folder=None):
    score, text = Score(), path.read_text()
    for case in map(json.loads, text.splitlines()):
        found = priced(case, "cuda" if "CUDA0" in text else "vulkan", build, folder)
        score.cases.append((f"{case['model']} {case['flags']}", *_compared(case, found)))
    return score


def _compared(case, found):
    if "error" in case or found.verdict == "invalid":
        return [] if "error" in case and found.verdict == "invalid" else [case.get("error") or found.problem], []
    shape = {key.replace("n_seq_max", "n_parallel"): value for key, value in case["shape"].items()}
    wrong, errors = [key for key, value in shape.items() if getattr(found.shape, key) != value], []
    for card, use in enumerate(found.gpus):
        real = case["devices"].get(f"Vulkan{card}") or case["devices"].get(f"CUDA{card}", {})
        off = {part: getattr(use, part) - sum(real.get(key, 0) for key in keys) for part, keys in PARTS.items()}
        exact = () if "Meta()" in case["devices"] else ("weights_mib", "cache_mib")  # -sm tensor logs one card
        wrong += [f"{part} {off[part]:+.1f} on {card}" for part in exact if abs(off[part]) > 1]
        held = case.get("held_mib")
        errors.append(use.buffers_mib + use.scratch_mib - held[card] if held else sum(off.values()))
    return wrong, errors


def reported():
    """Weights are left out, since the catalogue stands in for the files."""
    score = Score()
    for cases in yaml.safe_load((DATA / "reported-memory.yaml").read_bytes()).values():
        for case in cases:
            machine = Machine((Gpu("Card", 200_000),) * len(case["compute"]), case["backend"])
            scenario = Scenario(match(case["model"]).layout(case["quant"]), machine, Engine(case["build"]))
            gpus = estimate(scenario, from_args(shlex.split(case["flags"]))).gpus
            caches = [use.cache_mib - mib for use, mib in zip(gpus, case.get("cache", ()), strict=False)]
            errors = [use.compute_mib - mib for use, mib in zip(gpus, case["compute"], strict=True)]
            wrong = [f"cache {mib:+.1f}" for mib in caches if abs(mib) > 1]
            score.cases.append((f"{case['model']} b{case['build']} {case['flags']}", wrong, errors))
    return score


def scored(name):
    return reported() if name == "reported" else recorded(DATA / "recordings" / f"{name}.jsonl", RECORDINGS[name])


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--over", type=float, default=float("inf"))
    parser.add_argument("--models", type=Path)
    parser.add_argument("recording", nargs="?", type=Path)
    parser.add_argument("build", nargs="?", type=int)
    args = parser.parse_args()
    for name in [args.recording] if args.recording else [*RECORDINGS, "reported"]:
        score = recorded(name, args.build, args.models) if args.recording else scored(name)
        print(f"{name}: {score}")
        for title, wrong, errors in score.cases:
            if wrong or any(abs(mib) > args.over for mib in errors):
                print("   ", title, *wrong, [round(mib) for mib in errors])


if __name__ == "__main__":
    main()
