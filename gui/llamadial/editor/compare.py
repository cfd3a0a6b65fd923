"""Pinned configurations, of any models, side by side on one machine and for one turn."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from llamadial.app.advise.whatif import unplaced
from llamadial.app.host.benchmarks import kept_results
from llamadial.app.host.models.abilities import current_abilities
from llamadial.app.host.models.quants import resolve_model
from llamadial.app.host.qualities import measured_quality
from llamadial.app.launch import Launch, Target, assemble
from llamadial.app.launch.assessment import assess
from llamadial.app.presets.library import config_for_tuning, hardware_of
from llamadial.base.events import Event
from llamadial.config.config import Config
from llamadial.editor.document import Document
from llamadial.errors import UserError
from llamadial.fit.ability.abilities import Ability
from llamadial.fit.ability.efforts import effort_in
from llamadial.fit.quality import Quality
from llamadial.fit.solver.recommendation import completed
from llamadial.fit.speed.turn import USES, Turn, Use, turn_speeds
from llamadial.hardware.machine import Machine
from llamadial.zoo.diff import settings_of
from llamadial.zoo.format import wording
from llamadial.zoo.format.preset import Measurement, Preset

MOST_PINS = 4


@dataclass(frozen=True)
class Pin:
    title: str
    config: Config
    preset: Preset | None = None
    tuned: Launch | None = None  # the launch when it was pinned, with its dry runs


class Pins:
    def __init__(self) -> None:
        self.all: list[Pin] = []
        self.changed: Event[[]] = Event()

    def add(self, pin: Pin) -> None:
        if same := next((other for other in self.all if other.config == pin.config), None):
            raise UserError(f"These settings are pinned already, as “{same.title}”.")
        if len(self.all) >= MOST_PINS:
            raise UserError(f"At most {MOST_PINS} can be compared. Unpin one first.")
        self.all = [*self.all, pin]
        self.changed.emit()

    def add_tuned(self, document: Document, launch: Launch) -> None:
        title = document.title if document.saved else f"{document.title} {document.variant.layout.quant}"
        taken = {pin.title for pin in self.all}
        free = next(one for one in (title, *(f"{title} ({n})" for n in range(2, MOST_PINS + 2))) if one not in taken)
        self.add(Pin(free, document.config, tuned=launch))

    async def add_preset(self, preset: Preset) -> None:
        self.add(Pin(preset.name, await asyncio.to_thread(config_for_tuning, preset), preset))

    def remove(self, pin: Pin) -> None:
        self.all = [other for other in self.all if other is not pin]
        self.changed.emit()


@dataclass(frozen=True)
class Figures:
    """The figures that are compared for one pin.

    Speeds are in tokens a second, and None if a card's speed is unknown.
    """

    launch: Launch
    quality: Quality
    ability: Ability | None
    effort: str | None  # None for a model that does not think
    replanned: bool  # whether its placement was for other cards and has been redone
    reads: float | None = None
    writes: float | None = None
    seconds: float | None = None
    written: int = 0  # the tokens of the reply that `seconds` is for
    measured: Measurement | None = None  # a measurement on this machine, which then gives the speeds and `seconds`
    divergence: Measurement | None = None  # the KL divergence measured against another quant or preset


def figures_of(pin: Pin, target: Target, use: Use, turn: Turn) -> Figures:
    """Return a pin's figures on the target. This blocks, and raises `UserError` if the model's header cannot be found.

    Unless the user has edited the use's turn, the reply length is this model's usual one at its reasoning effort.
    """
    config, variant = resolve_model(pin.config)
    launch = assemble(config, target, variant.layout)
    known = current_abilities()
    effort = effort_in(launch.config, known.efforts(variant.layout))
    turn = known.turn(variant.layout, use, effort).turn if turn == USES[use] and not config.embeds else turn
    if replanned := _is_for_other_cards(pin, target.machine):
        solution = completed(launch.scenario, unplaced(launch.given), turn)
        launch = launch.with_flags(launch.given.changes_to(solution.config))
    elif pin.tuned and (pin.tuned.build, pin.tuned.devices) == (launch.build, launch.devices):
        launch = launch.with_scenario(replace(launch.scenario, dry_runs=pin.tuned.scenario.dry_runs))
    about, quality = (launch.scenario, launch.config, launch.estimate), assess(launch, advice=False).quality
    turn = turn.within(launch.estimate.shape.n_ctx_slot)
    predicted = turn_speeds(*about, turn)
    ability = known.of(variant.layout, use, effort, launch.estimate.cache_types)
    plain = Figures(launch, quality, ability, None if effort.name == "none" else effort.name, replanned)
    plain = replace(plain, written=turn.written, divergence=_divergence(pin, launch))
    if measured := _nearest_in_depth(_measurements(pin, launch), turn.depth + turn.read):
        one, reads, writes = measured
        there = turn_speeds(*about, Turn(one.depth or 1, 1, 0))
        # The benchmark's depth is seldom the turn's, so scale its speeds by the predicted ratio between the two.
        slower = (
            (there.prefill.mid / predicted.prefill.mid, there.decode.mid / predicted.decode.mid)
            if there and predicted
            else (1, 1)
        )
        seconds = turn.seconds(reads / slower[0], writes / slower[1])
        return replace(plain, reads=reads, writes=writes, seconds=seconds, measured=one)
    if predicted is None:
        return plain
    return replace(plain, reads=predicted.prefill.mid, writes=predicted.decode.mid, seconds=predicted.seconds)


def _divergence(pin: Pin, launch: Launch) -> Measurement | None:
    """Return the latest measurement of quality for this file and these settings, or else the preset's own. Blocks."""
    if result := measured_quality(launch.scenario.model, launch.given, launch.build):
        return result.measurement()
    own = wording.latest_quality(pin.preset) if pin.preset else None
    return msgspec.structs.replace(own, kind="reported") if own and pin.preset and pin.preset.local is None else own


def differences(pins: Sequence[Pin]) -> dict[str, list[str | None]]:
    """Return each setting on which the pins differ, with its value in each pin. Secret keys are never shown."""
    settings = [settings_of(pin.config) for pin in pins]
    rows = {name: [one.get(name) for one in settings] for each in settings for name in each}
    return {name: values for name, values in rows.items() if len(set(values)) > 1}


def _is_for_other_cards(pin: Pin, machine: Machine) -> bool:
    """Return whether a pin was tuned for other cards than the machine's.

    One with no record is assumed to be for this PC.
    """
    if pin.tuned is None:
        return machine.hypothetical
    before = pin.tuned.scenario.machine
    return [(gpu.name, gpu.total_mib) for gpu in before.gpus] != [(gpu.name, gpu.total_mib) for gpu in machine.gpus]


def _measurements(pin: Pin, launch: Launch) -> list[Measurement]:
    """Return the measurements of the latest benchmark of these flags on these cards, or else the preset's for these
    cards.
    """
    machine = launch.scenario.machine
    if machine.hypothetical:
        return []
    cards = hardware_of(machine).gpus
    for result in kept_results():
        if result.hardware.gpus == cards and result.is_of(launch.config):
            return result.measurements()
    preset = pin.preset
    if preset is None or preset.local is None:  # someone else's preset was not measured on this PC
        return []
    return [
        one for one in preset.measurements if one.kind == "measured" and (one.hardware or preset.hardware).gpus == cards
    ]


def _nearest_in_depth(measurements: list[Measurement], depth: int) -> tuple[Measurement, float, float] | None:
    timed = [
        (one, one.prefill_tps, one.decode_tps)
        for one in measurements
        if isinstance(one.prefill_tps, float) and isinstance(one.decode_tps, float) and one.prefill_tps * one.decode_tps
    ]
    return min(timed, key=lambda found: abs((found[0].depth or 0) - depth), default=None)
