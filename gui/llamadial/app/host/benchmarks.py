"""Benchmark results, each kept with the configuration, build and hardware that gave it."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec

from llamadial.app.host.calibration.speeds import Calibration, forget_calibration, keep_calibration
from llamadial.base.host import on_host
from llamadial.base.stored import StoredFile
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.server.api.benchmark import Run, Spread
from llamadial.zoo.format.preset import Hardware, Measurement
from llamadial.zoo.store.private import STARS, masked

log = logging.getLogger(__name__)
KEPT = 500
NO_BEARING_ON_SPEED = groups.ADDRESS | groups.CREDENTIALS | {"alias", "verbosity", "sleep-idle-seconds"}


@dataclass(frozen=True)
class Point:
    """The repeated runs at one depth."""

    depth: int
    runs: int
    prefill_tps: Spread
    decode_tps: Spread
    first_token_seconds: Spread
    draft_acceptance: float | None
    slots: tuple["Point", ...] = ()  # each slot's own figures, if several ran at once

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "Point":
        shares = [run.draft_acceptance for run in runs if run.draft_acceptance is not None]
        return cls(
            runs[0].depth,
            len(runs),
            Spread.of(run.prefill_tps for run in runs),
            Spread.of(run.decode_tps for run in runs),
            Spread.of(run.first_token_seconds for run in runs),
            Spread.of(shares).median if shares else None,
            tuple(map(cls.of, zip(*(run.slots for run in runs), strict=False))),
        )


class Result(msgspec.Struct, frozen=True):
    id: str
    time: float  # `time.time()`
    title: str
    flags: dict[str, str] = {}  # with stars for keys; empty for a server that we did not start
    env: dict[str, str] = {}
    build: str | None = None
    hardware: Hardware = Hardware()
    tokens: int = 0  # tokens generated in each run
    runs: tuple[Run, ...] = ()
    peak_vram_mib: tuple[float | None, ...] = ()  # the server's peak on each card of `hardware`
    complete: bool = False
    slots: int = 1  # how many ran at once; the speeds are then their totals
    note: str = ""  # a note on the cache that the slots share, if any

    @property
    def config(self) -> Config:
        return Config(self.flags, self.env)

    @property
    def reusable(self) -> Config:
        """Return the configuration to launch again.

        Keys are not stored, so if it had any, its address is left out too, or the server would listen there without a
        key.
        """
        env = {name: value for name, value in self.env.items() if STARS not in value}
        starred = {name for name, value in self.flags.items() if STARS in value}
        return Config(self.flags, env).without(starred | groups.ADDRESS if starred else ())

    def is_of(self, launched: Config) -> bool:
        """Return whether it measured one slot with these flags, ignoring those that have no bearing on speed."""
        own, theirs = (config.without(NO_BEARING_ON_SPEED) for config in (self.config, masked(launched)))
        return self.slots == 1 and own == theirs

    @property
    def when(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.time))

    @property
    def setting(self) -> str:
        """Return where and when it ran, such as `RTX 4060 Ti, b11434, 2026-12-25 14:03`."""
        hardware = self.hardware.label or ("CPU" if self.hardware.backend == "cpu" else None)
        together = f"{self.slots} slots at once" if self.slots > 1 else None
        return ", ".join(filter(None, (together, hardware, self.build, self.when)))

    @property
    def points(self) -> list[Point]:
        depths = sorted({run.depth for run in self.runs})
        return [Point.of([run for run in self.runs if run.depth == depth]) for depth in depths]

    def measurements(self) -> list[Measurement]:
        """Return its points as the measurements that a preset stores."""
        peaks = tuple(round(mib) for mib in self.peak_vram_mib if mib is not None)
        build = f", on llama.cpp {self.build}" if self.build else ""
        return [
            Measurement(
                kind="measured",
                decode_tps=round(point.decode_tps.median, 1),
                prefill_tps=round(point.prefill_tps.median, 1),
                depth=point.depth,
                first_token_seconds=round(point.first_token_seconds.median, 2),
                vram_mib=peaks if len(peaks) == len(self.peak_vram_mib) else (),
                date=self.when[:10],
                note=f"Median of {point.runs} × {self.tokens} generated tokens{build}.",
            )
            for point in self.points
        ]


class _Results(msgspec.Struct):
    results: list[Result] = []


_RESULTS = StoredFile("benchmarks.json", _Results)


@on_host
def kept_results() -> list[Result]:
    """Return the results, the latest first. Keys that an earlier release stored are removed from the file."""
    results = _RESULTS.load().results
    if (cleaned := list(map(without_keys, results))) != results:
        with contextlib.suppress(UserError), _RESULTS.edit() as kept:
            kept.results = list(map(without_keys, kept.results))
    return cleaned


def without_keys(result: Result) -> Result:
    config = masked(result.config)
    return msgspec.structs.replace(result, flags=dict(config.flags), env=dict(config.env))


@on_host
def keep_result(result: Result, calibration: Calibration | None = None) -> None:
    if calibration:
        keep_calibration(calibration)
    with _RESULTS.edit() as kept:
        others = (other for other in kept.results if other.id != result.id)
        kept.results = sorted(map(without_keys, [result, *others]), key=lambda one: -one.time)[:KEPT]


@on_host
def forget_result(result: Result) -> Calibration | None:
    """Delete a result and its calibration. Return the calibration, so that `keep_result` can undo this."""
    with _RESULTS.edit() as kept:
        kept.results = [other for other in kept.results if other.id != result.id]
    return forget_calibration(result.id)


@on_host
def measurements_of(launched: Config, running_vram_mib: Sequence[float | None] = ()) -> list[Measurement]:
    """Return the measurements of the latest benchmark of these flags, or else the VRAM that the
    running server holds.
    """
    if benchmark := next((result for result in kept_results() if result.is_of(launched)), None):
        return benchmark.measurements()
    held = tuple(round(mib) for mib in running_vram_mib if mib is not None)
    known = any(held) and len(held) == len(running_vram_mib)
    return [Measurement(kind="measured", vram_mib=held, date=time.strftime("%Y-%m-%d"))] if known else []


async def save_uninterrupted(save: Callable[..., object], *arguments: object) -> None:
    """Call `save` on a thread.

    A cancellation waits for it to finish, and a failure such as a full disk is only a warning.
    """
    work = asyncio.ensure_future(asyncio.to_thread(save, *arguments))
    try:
        await asyncio.wait([work])
    finally:
        try:
            await work
        except UserError as error:
            log.warning("%s", error)
