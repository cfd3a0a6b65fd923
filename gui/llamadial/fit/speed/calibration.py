"""Corrects predicted speeds by measured ones: a factor for each device, worked out afresh from all the lessons."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import msgspec

from llamadial.fit.result import HOST
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.costs import LINK, NETWORK
from llamadial.fit.speed.traffic import active_size
from llamadial.hardware.machine import DEVICE_PREFIX
from llamadial.models.layout import Layout

Phase = Literal["decode", "prefill"]
Positive = Annotated[float, msgspec.Meta(gt=0, lt=1e9)]

_MOST_CORRECTION = 4  # a measurement further off than this tells of a fault, such as spilling, not of the hardware
_BORROWED_WITHIN = 2  # doublings of the active weights
_TELLING_SHARE = 0.05  # of the time, from which a lesson says something of a device
_UNTAUGHT_SHARE = 0.2  # of the time, from which a prediction no longer counts as calibrated
_STEPS = 40


class Lesson(msgspec.Struct, frozen=True):
    """One measured speed, beside what was predicted for it from the hardware alone."""

    phase: Phase
    model: str  # its architecture, dimensions and quant
    scale: int | None  # log2 of its active weights. With None, no other model borrows from it
    seconds: Annotated[tuple[tuple[str, Positive], ...], msgspec.Meta(min_length=1)]  # for one token, by device
    tps: Positive

    @property
    def ratio(self) -> float:
        """The measured speed over the predicted one."""
        return self.tps * sum(time for _, time in self.seconds)


def lesson_of(scenario: Scenario, phase: Phase, seconds: Mapping[int, float], tps: float) -> Lesson | None:
    """None for a speed that is too far from the prediction to be believed."""
    named = tuple((_name(scenario, device), time) for device, time in seconds.items() if time > 0)
    lesson = Lesson(phase, _key(scenario.model), _scale(scenario.model), named, tps)
    on_cpu = seconds.get(HOST, 0) / (sum(seconds.values()) or 1) if phase == "prefill" else 0
    most = _MOST_CORRECTION ** (1 + on_cpu)  # nothing is known of a CPU's arithmetic, and they differ tenfold
    return lesson if 1 / most < lesson.ratio < most else None


def factors_from(lessons: Sequence[Lesson]) -> dict[str, float]:
    """A scenario's `speed_factors`. A model that has no lessons of its own borrows those of models near its size."""
    factors: dict[str, float] = {}
    for phase in "decode", "prefill":
        known = [lesson for lesson in lessons if lesson.phase == phase]
        near: dict[int, list[Lesson]] = {}
        own: dict[str, list[Lesson]] = {}
        for lesson in known:
            own.setdefault(lesson.model, []).append(lesson)
            for step in range(-_BORROWED_WITHIN, _BORROWED_WITHIN + 1) if lesson.scale is not None else ():
                near.setdefault((lesson.scale or 0) + step, []).append(lesson)
        for group, taught in (*near.items(), *own.items()):
            factors |= {f"{phase} {name}: {group}": factor for name, factor in _solved(taught).items()}
    return factors


def corrected(scenario: Scenario, phase: Phase, seconds: dict[int, float]) -> tuple[dict[int, float], bool]:
    """The times as this machine has been seen to take them, and whether that was seen with this model."""
    if not (factors := scenario.speed_factors):
        return seconds, False
    key, scale = _key(scenario.model), _scale(scenario.model)
    times, untaught = {}, 0.0
    for device, time in seconds.items():
        name = f"{phase} {_name(scenario, device)}"
        own = factors.get(f"{name}: {key}")
        times[device] = time * (own or factors.get(f"{name}: {scale}", 1))
        untaught += 0 if own else times[device]
    return times, untaught < _UNTAUGHT_SHARE * sum(times.values())


def ram_name(bandwidth: float | None) -> str:
    """A name holds the figure that the user can set, since a correction of one figure is none of another."""
    return f"RAM at {bandwidth:g} GB/s" if bandwidth else "RAM"


def _solved(lessons: Sequence[Lesson]) -> dict[str, float]:
    """The factors with the least squared log error, by gradient descent.

    Each device answers for an error in proportion to its share of the time, so measurements at different placements
    tell the cards from the RAM.
    """
    factors = {
        name: 1.0 for one in lessons for name, time in one.seconds if time * one.tps / one.ratio >= _TELLING_SHARE
    }
    for _ in range(_STEPS):
        pulls, weights = dict.fromkeys(factors, 0.0), dict.fromkeys(factors, 0.0)
        for lesson in lessons:
            times = [(name, time * factors.get(name, 1)) for name, time in lesson.seconds]
            total = sum(time for _, time in times)
            error = -math.log(total * lesson.tps)
            for name, time in times:
                if name in factors:
                    pulls[name] += time / total * error
                    weights[name] += time / total
        most = max(weights.values(), default=1)
        factors = {name: factor * math.exp(pulls[name] / most) for name, factor in factors.items()}
    return factors


def _name(scenario: Scenario, device: int) -> str:
    machine = scenario.machine
    if device == HOST:
        return ram_name(machine.ram_bandwidth)
    if device == NETWORK:
        return "Network " + ", ".join(f"{link.endpoint} at {link.megabits} Mbit/s" for link in machine.links)
    if device == LINK:
        return "PCIe " + "/".join(f"{gpu.pcie:g}" for gpu in machine.gpus if gpu.pcie)
    return f"{DEVICE_PREFIX[machine.backend]} {machine.gpus[device].name}"


def _key(model: Layout) -> str:
    return f"{model.architecture} {model.n_blocks}x{model.n_embd} {model.quant}"


def _scale(model: Layout) -> int:
    return round(math.log2(max(active_size(model)[1], 1)))
