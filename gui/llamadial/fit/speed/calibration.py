"""Corrects predicted speeds by measured ones: a factor for each device, worked out afresh from all the lessons."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import msgspec

from llamadial.fit.engine import Engine
from llamadial.fit.result import HOST
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.costs import LINK, NETWORK, PINNED_LINK
from llamadial.fit.speed.traffic import active_size
from llamadial.hardware.machine import DEVICE_PREFIX
from llamadial.models.layout import Layout

Phase = Literal["decode", "prefill"]
Evidence = Literal["measured", "probed"] | None  # how this very model has been timed on these devices
Positive = Annotated[float, msgspec.Meta(gt=0, lt=1e9)]

_MOST_CORRECTION = 4  # a measurement further off than this tells of a fault, such as spilling, not of the hardware
_MOST_PROBED_CORRECTION = 100  # a probe cannot spill, and a build without a CPU's vector units is ten times slower
_BORROWED_WITHIN = 2  # doublings of the active weights
_TELLING_SHARE = 0.05  # of the time, from which a lesson says something of a device
_UNTAUGHT_SHARE = 0.2  # of the time, from which a prediction no longer counts as calibrated
_STEPS = 40
_ANY_MODEL = "any model"
_OTHER_LINK = {LINK: PINNED_LINK, PINNED_LINK: LINK}  # whose correction a link takes until it has its own


class Lesson(msgspec.Struct, frozen=True):
    """One measured speed, beside what was predicted for it from the hardware alone."""

    phase: Phase
    model: str  # its architecture, dimensions and quant
    scale: int | None  # log2 of its active weights. With None, no other model borrows from it
    seconds: Annotated[tuple[tuple[str, Positive], ...], msgspec.Meta(min_length=1)]  # for one token, by device
    tps: Positive
    probed_with: str = ""  # if it is the speed of a slice of the model: the kind of build, to which alone it applies

    @property
    def ratio(self) -> float:
        """The measured speed over the predicted one."""
        return self.tps * sum(time for _, time in self.seconds)


def lesson_of(
    scenario: Scenario, phase: Phase, seconds: Mapping[int, float], tps: float, probed: bool = False
) -> Lesson | None:
    """Return None for a speed that is too far from the prediction to be believed."""
    named = tuple((_name(scenario, device), time) for device, time in seconds.items() if time > 0)
    build = _build_kind(scenario.engine) if probed else ""
    lesson = Lesson(phase, _key(scenario.model), _scale(scenario.model), named, tps, build)
    on_cpu = seconds.get(HOST, 0) / (sum(seconds.values()) or 1) if phase == "prefill" else 0
    # Nothing is known of a CPU's arithmetic, and they differ tenfold.
    most = _MOST_PROBED_CORRECTION if probed else _MOST_CORRECTION ** (1 + on_cpu)
    return lesson if 1 / most < lesson.ratio < most else None


def factors_from(lessons: Sequence[Lesson]) -> dict[str, float]:
    """Return a scenario's `speed_factors`: for each model, for models near its size, and from probes for any model."""
    taught: dict[tuple[Phase, str], list[Lesson]] = {}
    for lesson in lessons:
        steps = range(-_BORROWED_WITHIN, _BORROWED_WITHIN + 1) if lesson.scale is not None else ()
        groups = [lesson.model, *(str((lesson.scale or 0) + step) for step in steps)]
        if lesson.probed_with:
            groups = [_probed(group, lesson.probed_with) for group in (*groups, _ANY_MODEL)]
        for group in groups:
            taught.setdefault((lesson.phase, group), []).append(lesson)
    solved = {own: _solved(own) for own in set(map(tuple, taught.values()))}
    return {
        f"{phase} {name}: {group}": factor
        for (phase, group), own in taught.items()
        for name, factor in solved[tuple(own)].items()
    }


def corrected(scenario: Scenario, phase: Phase, seconds: dict[int, float]) -> tuple[dict[int, float], Evidence]:
    """Return the times as this machine has been seen to take them.

    Each device takes the first factor that it has: of this model, then of like ones, and a measured before a probed.
    """
    if not (factors := scenario.speed_factors):
        return seconds, None
    key, scale, build = _key(scenario.model), str(_scale(scenario.model)), _build_kind(scenario.engine)
    groups = key, _probed(key, build), scale, _probed(scale, build), _probed(_ANY_MODEL, build)
    times, unmeasured, unprobed = {}, 0.0, 0.0
    for device, time in seconds.items():
        names = [f"{phase} {_name(scenario, one)}" for one in (device, _OTHER_LINK.get(device)) if one is not None]
        found = ((factors.get(f"{name}: {group}"), rank) for rank, group in enumerate(groups) for name in names)
        factor, rank = next(((factor, rank) for factor, rank in found if factor), (1.0, len(groups)))
        times[device] = time * factor
        unmeasured += times[device] if rank > 0 else 0
        unprobed += times[device] if rank > 1 else 0
    most = _UNTAUGHT_SHARE * sum(times.values())
    return times, "measured" if unmeasured < most else "probed" if unprobed < most else None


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
    if device in _OTHER_LINK:
        links = "/".join(f"{gpu.pcie:g}" for gpu in machine.gpus if gpu.pcie)
        return f"PCIe {links} from {'mapped' if device == LINK else 'pinned'} RAM"
    return f"{DEVICE_PREFIX[machine.backend]} {machine.gpus[device].name}"


def _build_kind(engine: Engine) -> str:
    """Return what sets builds of different speed apart, and lasts through an update. conda-forge's alone have BLAS."""
    return (engine.fork or "upstream") + (" with BLAS" if engine.blas else "")


def _probed(group: str, build: str) -> str:
    return f"{group}, probed on {build}"


def _key(model: Layout) -> str:
    return f"{model.architecture} {model.n_blocks}x{model.n_embd} {model.quant}"


def _scale(model: Layout) -> int:
    return round(math.log2(max(active_size(model)[1], 1)))
