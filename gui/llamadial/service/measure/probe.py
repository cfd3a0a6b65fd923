"""The speed probe: times a slice of a model with the user's build, and calibrates every prediction by it."""

import asyncio
import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec

from llamadial.app.host.calibration.slice_file import write_slice
from llamadial.app.host.calibration.speeds import Calibration, keep_calibration, ram_summary, remeasure_ram
from llamadial.app.launch import Launch, Target, assemble, prepare
from llamadial.base.jobs import Job
from llamadial.base.scratch import scratch_file
from llamadial.base.units import MIB, size_text
from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.errors import UserError
from llamadial.fit.memory.devices import named_cards
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.memory.pinning import pinning_flags
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver import fastest_placement
from llamadial.fit.speed import Speed, decode_speed, prefill_speed
from llamadial.fit.speed.calibration import Lesson, factors_from
from llamadial.fit.speed.measured import lessons_from_slice
from llamadial.fit.speed.slices import slice_of, stand_in_slice
from llamadial.models.layout import Layout
from llamadial.service.measure.slice_timing import MOST_WRITTEN, SliceFailed, slice_server, time_slice
from llamadial.zoo.store.private import masked

Listener = Callable[[str, float], object]  # what it is doing, and how much is done, from 0 to 1

_SECONDS = 22  # for up to three placements
_USUAL_CONTEXT, _LONGEST_PROMPT = 32768, 2048
# The largest size of a slice's blocks, since loading them is much of the probe's time.
_MOST_MIB = {"cpu": 1280, "card": 2560}
_CARD_RESERVE_MIB = 1280  # for the driver, the compute buffer and the output matrix
_NOMINAL_BANDWIDTH = 300  # GB/s, for a card that is not in the table; the probe corrects it
_OF_SPEED = {*groups.CPU, *groups.CACHE_TYPES, "flash-attn", "repack", "op-offload", "poll"}  # flags that a slice keeps


class SliceSpeed(msgspec.Struct, frozen=True):
    """The measured speeds of the slice itself at one placement."""

    placement: str
    prefill_tps: float
    decode_tps: float
    runs: int
    discarded: int  # runs that other programs disturbed
    disturbed: bool  # whether too few runs were undisturbed


class ProbeResult(msgspec.Struct, frozen=True):
    """The result of a probe.

    Its speeds are for the whole model with `flags`, and None if llama.cpp would refuse those.
    """

    model: str
    build: str
    flags: dict[str, str]
    fits: bool
    depth: int
    prefill_tps: Speed | None
    decode_tps: Speed | None
    unprobed_prefill_tps: Speed | None  # as predicted from the hardware alone
    unprobed_decode_tps: Speed | None
    slice_blocks: int
    slice_mib: float
    placements: tuple[SliceSpeed, ...]
    calibration: str | None  # the id of the stored calibration; None if the probe was discarded
    notes: tuple[str, ...]  # sentences for the user
    seconds: float


def expected_seconds(config: Config, target: Target) -> int:
    """Return about how long `probe` takes at most. A small model on a quick PC takes less. Blocks."""
    return _budget(len(_placements(_launch(config, target)))) + 5


async def probe(config: Config, target: Target, listener: Listener = lambda *_: None, depth: int = 0) -> ProbeResult:
    """Probe the model that the flags name, which need not be downloaded. Cancel the task to stop.

    It occupies the cards and the CPU, so the caller must make sure that no server is working. Raises `UserError`.
    """
    began = time.monotonic()
    launch = await asyncio.to_thread(_launch, config, target)
    listener("Measuring the RAM", 0)
    machine = replace(launch.scenario.machine, ram_bandwidth=await asyncio.to_thread(remeasure_ram))
    launch = launch.with_scenario(replace(launch.scenario, machine=machine, speed_factors={}))
    trial, model, notes = _Trial(launch, began, listener), launch.scenario.model, []
    try:
        await trial.run(slice_of(model, trial.most_bytes))
    except SliceFailed:
        if trial.speeds:
            raise
        await trial.run(stand_in_slice(model, trial.most_bytes))
        notes.append("This build could not run a slice of the model, so one with plain attention stood in for it.")
    calibration = Calibration(secrets.token_hex(4), "probe", model.name, tuple(trial.lessons), time.time())
    if kept := bool(trial.lessons) and not any(speed.disturbed for speed in trial.speeds):
        await asyncio.to_thread(keep_calibration, calibration)
    notes += _outcome(trial.speeds, kept), await asyncio.to_thread(ram_summary)
    probed = replace(launch.scenario, speed_factors=factors_from(trial.lessons))
    launch = await asyncio.to_thread(_with_fastest_placement, launch.with_scenario(probed))
    scenarios = launch.scenario, replace(launch.scenario, speed_factors={})
    prefill, decode, unprobed_prefill, unprobed_decode = (
        speed(scenario, launch.config, launch.estimate, depth)
        for scenario in scenarios
        for speed in (prefill_speed, decode_speed)
    )
    listener("Done", 1)
    return ProbeResult(
        model=model.name,
        build=launch.build.version if launch.build else "",
        flags=dict(masked(launch.asked).flags),
        fits=launch.estimate.verdict in ("fits", "tight"),
        depth=depth,
        prefill_tps=prefill,
        decode_tps=decode,
        unprobed_prefill_tps=unprobed_prefill,
        unprobed_decode_tps=unprobed_decode,
        slice_blocks=trial.piece.n_blocks,
        slice_mib=round(trial.piece.size_bytes / MIB),
        placements=tuple(trial.speeds),
        calibration=calibration.id if kept else None,
        notes=tuple(notes),
        seconds=round(time.monotonic() - began, 1),
    )


class _Trial:
    """Writes a slice and times it at each placement."""

    def __init__(self, launch: Launch, began: float, listener: Listener) -> None:
        self.piece, self.speeds, self.lessons = launch.scenario.model, list[SliceSpeed](), list[Lesson]()
        self._launch, self._placements, self._listener = launch, _placements(launch), listener
        self._began, self._seconds = began, _budget(len(self._placements))

    @property
    def most_bytes(self) -> float:
        machine, cards = self._launch.scenario.machine, _cards(self._launch)
        room = [machine.gpus[card].total_mib - machine.gpus[card].busy_mib - _CARD_RESERVE_MIB for card in cards]
        room += [(machine.ram_mib - machine.ram_busy_mib) / 3] if machine.ram_mib else []
        return min([_MOST_MIB["card" if cards else "cpu"], *room]) * MIB

    async def run(self, piece: Layout) -> None:
        self.piece, job = piece, Job()
        with scratch_file() as (file, path):
            launches = {name: self._slice_launch(path, own) for name, own in self._placements.items()}
            self._report("Writing a slice of the model")
            await job.run(write_slice, piece, file, job.part("Writing", 0, piece.size_bytes))
            for index, (name, launch) in enumerate(launches.items()):
                now = time.monotonic()
                await self._time(name, launch, now + (self._began + self._seconds - now) / (len(launches) - index))

    async def _time(self, name: str, launch: Launch, deadline: float) -> None:
        length = launch.estimate.shape.n_ubatch or 1
        self._report(f"Loading the slice {name}")
        async with slice_server(launch) as server:
            self._report(f"Timing the slice {name}")
            timing = await time_slice(server, length, deadline, lambda: self._report(f"Timing the slice {name}"))
        prefill, decode = timing.prefill_tps, timing.decode_tps
        self.speeds.append(SliceSpeed(name, prefill, decode, timing.runs, timing.discarded, timing.disturbed))
        model = self._launch.scenario.model
        self.lessons += lessons_from_slice(model, launch.scenario, launch.config, prefill, decode, timing.depth)

    def _slice_launch(self, path: Path, placement: Config) -> Launch:
        whole = self._launch
        length = min(whole.estimate.shape.n_ubatch or 1, _LONGEST_PROMPT, self.piece.n_ctx_train // 2)
        flags: dict[str, Value] = {"model": str(path), "parallel": 1, "port": 0}
        flags |= {"ctx-size": length + 2 * MOST_WRITTEN, "batch-size": length, "ubatch-size": length}
        extras = {"warmup": False, "ctx-checkpoints": 0, "cache-ram": 0}
        flags |= {name: value for name, value in extras.items() if whole.scenario.engine.accepts(name)}
        config = whole.given.only(_OF_SPEED).with_env(whole.given.env).with_flags({**flags, **placement.flags})
        launch = prepare(Scenario(self.piece, whole.scenario.machine, whole.scenario.engine), config, whole.build)
        if launch.estimate.verdict == "invalid":
            raise UserError(launch.estimate.problem)
        if launch.estimate.verdict == "over":
            short = size_text(-(launch.estimate.spare_mib or 0))
            raise UserError(f"The probe needs {short} more free memory. Stop other servers or programs first.")
        return launch

    def _report(self, stage: str) -> None:
        self._listener(stage, min((time.monotonic() - self._began) / self._seconds, 0.99))


def _launch(config: Config, target: Target) -> Launch:
    """Return the whole model's launch on this PC's own cards. Blocks."""
    if not target.build:
        raise UserError("The probe needs llama.cpp. Install it with “llamadial engine install”.")
    if target.machine.hypothetical or "rpc" in config.effective().flags:
        raise UserError("The probe measures only this PC, and neither a described machine nor RPC workers.")
    gpus = tuple(replace(gpu, bandwidth=gpu.bandwidth or _NOMINAL_BANDWIDTH) for gpu in target.machine.gpus)
    launch = assemble(config, replace(target, machine=replace(target.machine, gpus=gpus)))
    model = launch.scenario.model
    if launch.estimate.verdict == "invalid":
        raise UserError(launch.estimate.problem)
    if launch.config.embeds or not model.rules.cache or not model.n_vocab:
        raise UserError(f"{model.name} writes no replies here, so the probe has nothing to time.")
    if "ctx-size" not in launch.given.flags:
        return launch.with_flags({"ctx-size": min(_USUAL_CONTEXT, model.n_ctx_train)})
    return launch


def _cards(launch: Launch) -> list[int]:
    """Return the first card that the flags allow, and one more of each other name."""
    gpus, cards = launch.scenario.machine.gpus, main_context(launch.scenario, launch.given).placement.cards
    names = [gpus[card].name for card in cards]
    return [card for index, card in enumerate(cards) if names.index(names[index]) == index]


def _placements(launch: Launch) -> dict[str, Config]:
    """Return the flags of each run of the slice, by a description. Together they separate GPU, PCIe and RAM speed."""
    machine, cards = launch.scenario.machine, _cards(launch)
    if not cards:
        return {"on the CPU": Config().with_flags({"device": "none" if machine.gpus else None})}
    devices = {card: name for name, card in named_cards(machine, launch.given).items()}
    whole = [Config({"device": devices[card]}) for card in cards]
    moe = launch.scenario.model.is_moe
    mapped = whole[0].with_flags({"override-tensor": rf"ffn_(up|down|gate|gate_up){'_exps' if moe else ''}\.=CPU"})
    return {f"on the {machine.card(card)}": config for card, config in zip(cards, whole, strict=True)} | {
        f"with its {'experts' if moe else 'FFNs'} {how} in RAM": config
        for how, config in (("mapped", mapped), ("pinned", mapped.with_flags(pinning_flags(launch.scenario.engine))))
    }


def _budget(placements: int) -> int:
    return _SECONDS * max(placements, 3) // 3


def _with_fastest_placement(launch: Launch) -> Launch:
    """Return the launch with the fastest placement that fits, unless its flags state one."""
    given = launch.given
    if not launch.scenario.machine.gpus or not groups.PLACEMENT.isdisjoint(given.flags) or given.enabled("fit"):
        return launch
    return launch.with_flags(given.changes_to(fastest_placement(launch.scenario, given, set(given.flags)).config))


def _outcome(speeds: list[SliceSpeed], kept: bool) -> str:
    if any(speed.disturbed for speed in speeds):
        return (
            "Other programs were busy throughout, so these speeds are too low and the probe was discarded. "
            "Run it again when the PC is idle."
        )
    if not kept:
        return "The slice’s speeds were too far from any that this hardware can have, so the probe was discarded."
    discarded = sum(speed.discarded for speed in speeds)
    repeated = f" Other programs disturbed {discarded} of its runs, which were left out." if discarded else ""
    return f"The probe now calibrates the predicted speeds of every model.{repeated}"
