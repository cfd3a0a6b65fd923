"""Corrects predicted speeds by measured ones, with a factor for each device that is fitted to all the measurements."""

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
Evidence = Literal["measured", "probed"] | None  # whether this very model has been measured or probed on these devices
Positive = Annotated[float, msgspec.Meta(gt=0, lt=1e9)]

_MOST_CORRECTION = 4  # a measurement further off than this factor shows a fault, such as spilling
_MOST_PROBED_CORRECTION = 100  # a probe cannot spill, and a build without a CPU's vector units is ten times slower
_BORROWED_WITHIN = 2  # models share factors within this many doublings of the active weights
_MIN_TIME_SHARE = 0.05  # a device must take this share of a measurement's time to get a factor from it
_MAX_UNMEASURED_SHARE = 0.2  # with this share of its time on unmeasured devices, a prediction is not calibrated
_STEPS = 40
_ANY_MODEL = "any model"
_OTHER_LINK = {LINK: PINNED_LINK, PINNED_LINK: LINK}  # a link without a factor of its own takes the other's


class Lesson(msgspec.Struct, frozen=True):
    """One measured speed, beside what was predicted for it from the hardware alone."""

    phase: Phase
    model: str  # its architecture, dimensions and quant
    scale: int | None  # log2 of its active weights; with None, the lesson applies to no other model
    # predicted for one token, by device
    seconds: Annotated[tuple[tuple[str, Positive], ...], msgspec.Meta(min_length=1)]
    tps: Positive
    # for the probe of a slice: the kind of build that ran it, and the only kind to which it applies
    probed_with: str = ""

    @property
    def ratio(self) -> float:
        """The measured speed over the predicted one."""
        return self.tps * sum(time for _, time in self.seconds)


def lesson_of(
    scenario: Scenario, phase: Phase, seconds: Mapping[int, float], tps: float, probed: bool = False
) -> Lesson | None:
    """Pair a measured speed with the predicted `seconds`. Return None if they are too far apart to be believed."""
    named = tuple((_name(scenario, device), time) for device, time in seconds.items() if time > 0)
    build = _build_kind(scenario.engine) if probed else ""
    lesson = Lesson(phase, _key(scenario.model), _scale(scenario.model), named, tps, build)
    on_cpu = seconds.get(HOST, 0) / (sum(seconds.values()) or 1) if phase == "prefill" else 0
    # A CPU's prefill speed is not known in advance and varies tenfold, so it may be further off.
    most = _MOST_PROBED_CORRECTION if probed else _MOST_CORRECTION ** (1 + on_cpu)
    return lesson if 1 / most < lesson.ratio < most else None


def factors_from(lessons: Sequence[Lesson]) -> dict[str, float]:
    """Return a scenario's `speed_factors`: for each model, for models of a similar size, and from probes for
    any model."""
    taught: dict[tuple[Phase, str], list[Lesson]] = {}
    for lesson in lessons:
        steps = range(-_BORROWED_WITHIN, _BORROWED_WITHIN + 1) if lesson.scale is not None else ()
        groups = [lesson.model, *(str((lesson.scale or 0) + step) for step in steps)]
        if lesson.probed_with:
            groups = [_probe_group(group, lesson.probed_with) for group in (*groups, _ANY_MODEL)]
        for group in groups:
            taught.setdefault((lesson.phase, group), []).append(lesson)
    solved = {own: _fit_factors(own) for own in set(map(tuple, taught.values()))}
    return {
        f"{phase} {name}: {group}": factor
        for (phase, group), own in taught.items()
        for name, factor in solved[tuple(own)].items()
    }


def calibrate_times(scenario: Scenario, phase: Phase, seconds: dict[int, float]) -> tuple[dict[int, float], Evidence]:
    """Return the predicted times scaled by this machine's factors, and what evidence there is for them.

    Each device takes the first factor that it has: this model's before a similar model's, and measured before probed.
    """
    if not (factors := scenario.speed_factors):
        return seconds, None
    key, scale, build = _key(scenario.model), str(_scale(scenario.model)), _build_kind(scenario.engine)
    groups = key, _probe_group(key, build), scale, _probe_group(scale, build), _probe_group(_ANY_MODEL, build)
    times, unmeasured, unprobed = {}, 0.0, 0.0
    for device, time in seconds.items():
        names = [f"{phase} {_name(scenario, one)}" for one in (device, _OTHER_LINK.get(device)) if one is not None]
        found = ((factors.get(f"{name}: {group}"), rank) for rank, group in enumerate(groups) for name in names)
        factor, rank = next(((factor, rank) for factor, rank in found if factor), (1.0, len(groups)))
        times[device] = time * factor
        unmeasured += times[device] if rank > 0 else 0
        unprobed += times[device] if rank > 1 else 0
    most = _MAX_UNMEASURED_SHARE * sum(times.values())
    return times, "measured" if unmeasured < most else "probed" if unprobed < most else None


def ram_name(bandwidth: float | None) -> str:
    """Return the name of the RAM's factor. It holds the bandwidth, so changing that setting discards the factor."""
    return f"RAM at {bandwidth:g} GB/s" if bandwidth else "RAM"


def _fit_factors(lessons: Sequence[Lesson]) -> dict[str, float]:
    """Return the factors with the least squared log error, found by gradient descent.

    Each device takes a part of an error in proportion to its share of the time, so measurements of different placements
    separate the cards' speed from the RAM's.
    """
    factors = {
        name: 1.0 for one in lessons for name, time in one.seconds if time * one.tps / one.ratio >= _MIN_TIME_SHARE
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
    """Return a name that separates builds of different speed and survives an update. Only conda-forge's have BLAS."""
    return (engine.fork or "upstream") + (" with BLAS" if engine.blas else "")


def _probe_group(group: str, build: str) -> str:
    return f"{group}, probed on {build}"


def _key(model: Layout) -> str:
    return f"{model.architecture} {model.n_blocks}x{model.n_embd} {model.quant}"


def _scale(model: Layout) -> int:
    return round(math.log2(max(active_size(model)[1], 1)))
