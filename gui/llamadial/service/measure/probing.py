"""Runs the speed probe in the service, which knows whether a server is in its way."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.kept import StartRequest
from llamadial.app.launch import Target
from llamadial.config.config import Config
from llamadial.fit.neighbour import occupied
from llamadial.link.messages import operation
from llamadial.service.measure.probe import ProbeResult, expected_seconds, probe
from llamadial.service.measure.progress import Progress, Report, duration_text
from llamadial.service.measure.site import Running, Site, run_measurement
from llamadial.service.servers import starting

_ROOM_MIB = 2560  # needed on each card that a server uses, for the smallest useful slice, its buffers and the driver


@operation
async def speed_probe(
    config: Config, build: str | None, depth: int, running: Running, start: bool
) -> AsyncIterator[Progress[ProbeResult]]:
    """Probe the model that the flags name, which need not be downloaded. The speeds are for `depth` tokens."""
    async with contextlib.aclosing(run_measurement(partial(_prepare, config, build, depth), running, start)) as steps:
        async for step in steps:
            yield step


@dataclass(frozen=True)
class _Probe:
    config: Config
    target: Target
    depth: int
    seconds: float
    title = "the speed probe"

    @property
    def fits(self) -> bool:
        alone, beside = self.target.machine, occupied(self.target.machine, self.target.neighbours)
        shared = (gpu for gpu, own in zip(beside.gpus, alone.gpus, strict=True) if gpu.busy_mib > own.busy_mib)
        return all(gpu.total_mib - gpu.busy_mib >= _ROOM_MIB for gpu in shared)

    @property
    def forecast(self) -> str:
        return f"A made-up slice of the model is timed with your build. {duration_text(self.seconds)}"

    async def run(self, report: Report) -> ProbeResult:
        return await probe(self.config, self.target, report, self.depth)


async def _prepare(config: Config, build: str | None, depth: int, site: Site) -> _Probe:
    config = (await starting.named(StartRequest("", config))).config or config
    target = await site.target(await open_build(build))
    return _Probe(config, target, depth, await asyncio.to_thread(expected_seconds, config, target))
