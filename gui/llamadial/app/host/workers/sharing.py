"""Lends this PC's cards to other machines, by running the build's worker."""

import asyncio
import contextlib
import ipaddress
import logging
import re
import socket
import time
from collections.abc import Sequence
from typing import Literal

import psutil

from llamadial.app.host.builds.discovery import NO_BUILD
from llamadial.app.host.machine import this_machine
from llamadial.base.background import Background
from llamadial.base.events import Event
from llamadial.base.host import only_here
from llamadial.config.groups import DEFAULT_HOST
from llamadial.errors import UserError
from llamadial.hardware.monitor import Monitor
from llamadial.server.builds.probe import Build
from llamadial.server.log.lines import LogBuffer
from llamadial.server.process.exits import exit_cause
from llamadial.server.rpc import tensor_cache
from llamadial.server.rpc.tensor_cache import DEFAULT_LIMIT_MIB, TensorCache
from llamadial.server.rpc.worker import EVERY_ADDRESS, free_port, start_worker

log = logging.getLogger(__name__)
_SAVED = re.compile(r"saved to '.*([0-9a-f]{16})'")
_DEVICE = re.compile(r"\s+(\S+): (.*?) *\(\d+ MiB, \d+ MiB free\)")
_MOST_ENDS, _WITHIN_SECONDS = 3, 60
_CHECK_SECONDS = 1  # between checks of the cache when the worker prints nothing
_DAMAGED = (
    "A tensor in the worker’s cache was damaged, as happens on a full disk. The load that may have used it was cut "
    "off, and the worker now runs without the cache. Load the model again."
)


class Sharing:
    def __init__(self) -> None:
        self.state: Literal["off", "starting", "idle", "serving"] = "off"
        self.host, self.port = DEFAULT_HOST, 0
        self.problem = ""  # why the sharing that `start` began has ended
        self.devices: list[str] = []  # as the worker names them
        self.log = LogBuffer()
        self.changed: Event[[]] = Event()
        self.tasks = Background(self._on_failure)
        self._saved: set[str] = set()  # the cached tensors that the worker has reported, until they are checked
        self._printed = asyncio.Event()

    @property
    def offer(self) -> str:
        """Return a sentence on which devices are shared and who can reach them."""
        alone = " Only this PC can reach it." if _address(self.host).is_loopback else ""
        return f"Sharing {', '.join(self.devices) or 'this PC'} at {self.host}:{self.port}.{alone}"

    def start(self, build: Build | None, host: str, port: int) -> None:
        """Start `run` in the background."""
        only_here("Sharing cards")
        self.problem = ""
        self.tasks.run(self.run(build, host, port), "run")

    def stop(self) -> None:
        self.tasks.cancel()

    async def run(
        self,
        build: Build | None,
        host: str,
        port: int,
        devices: Sequence[str] = (),
        cache_limit_mib: float = DEFAULT_LIMIT_MIB,
    ) -> None:
        """Share the cards until cancelled, or raise `UserError`. The caller must have shown `exposure_warning`.

        A client that leaves mid-request, or whose graph fails, can make the worker exit, so it is restarted.
        """
        if build is None:
            raise UserError(NO_BUILD)
        if not 0 <= port < 65536:
            raise UserError(f"{port} is not a port. Choose one from 1 to 65535.")
        host, devices = str(_address(host)), devices or await asyncio.to_thread(_usual_devices, build)
        options = ["-d", ",".join(devices)] if devices else []
        ends: list[float] = []
        try:
            with tensor_cache.claimed(cache_limit_mib) as cache:
                while True:
                    port = free_port(host, port)
                    self.state, self.host, self.port, self.devices = "starting", host, port, []
                    self.changed.emit()
                    if cache:
                        await cache.check()
                    has_room = cache is not None and await asyncio.to_thread(cache.has_room)
                    status = await self._serve(build, options, cache if has_room else None)
                    if status is None:
                        log.warning(_DAMAGED)
                        cache = None  # the cause may last, and would then cut off every load
                        continue
                    ends = [end for end in ends if time.monotonic() - end < _WITHIN_SECONDS] + [time.monotonic()]
                    if len(ends) >= _MOST_ENDS:
                        raise UserError(f"The worker keeps ending: {exit_cause(status, list(self.log.lines)[-20:])}")
        finally:
            self.state = "off"
            self.changed.emit()

    async def _serve(self, build: Build, options: Sequence[str], cache: TensorCache | None) -> int | None:
        """Run the worker and return its exit status, or None if it was ended because of a damaged tensor."""
        child = await start_worker(build, self.host, self.port, ["-c", *options] if cache else options, self._on_output)
        ended = asyncio.ensure_future(child.wait())
        ended.add_done_callback(lambda _: self._printed.set())
        try:
            self.state = "idle"
            self.changed.emit()
            return None if cache and await self._served_damage(cache, ended) else await ended
        finally:
            ended.cancel()
            await child.stop(grace=0)

    async def _served_damage(self, cache: TensorCache, ended: asyncio.Future[int]) -> bool:
        """Check the cache until the worker ends. Return True as soon as its client may hold a damaged tensor."""
        while not ended.done():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_CHECK_SECONDS):
                    await self._printed.wait()
            self._printed.clear()
            if not await cache.check(self._is_written) and self.state == "serving" and not ended.done():
                return True
        return False

    def _is_written(self, name: str) -> bool:
        """Return whether the worker has finished writing this cached tensor. Each report counts once."""
        reported = name in self._saved
        self._saved.discard(name)
        return reported or self.state == "idle"

    def _on_failure(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()

    def _on_output(self, lines: list[str]) -> None:
        self.log.extend(lines)
        self._printed.set()
        for line in lines:
            if saved := _SAVED.search(line):
                self._saved.add(saved[1])
            elif device := _DEVICE.fullmatch(line):
                self.devices.append(f"{device[2]} ({device[1]})")
            elif self.state != "starting" and "lient connection" in line:
                self.state = "serving" if line.startswith("Accepted") else "idle"
        self.changed.emit()


def exposure_warning(host: str) -> str | None:
    """Return the warning that the user must see before a worker listens on this address, or None for loopback.

    Raises `UserError` if it is not an IPv4 address.
    """
    if _address(host).is_loopback:
        return None
    where = "this PC, on any of its networks," if host == EVERY_ADDRESS else host
    return (
        f"RPC has no password and no encryption. Anyone who can reach {where} can use your cards, read what passes "
        "through them, fill your disk, and may be able to run programs as you. Share only on a network whose every "
        "device you trust, and never on the internet."
    )


def own_addresses() -> list[str]:
    """Return this PC's IPv4 addresses, which a worker can listen on, with loopback first."""
    found = [one.address for all_of in psutil.net_if_addrs().values() for one in all_of if one.family == socket.AF_INET]
    return [DEFAULT_HOST, *sorted({address for address in found if not _address(address).is_loopback})]


def _usual_devices(build: Build) -> list[str]:
    """Return the devices that llama-server itself would use, or nothing if that is all of them. Blocks.

    Left to itself, a worker also offers an integrated GPU beside a card, and one card under each of two backends.
    Its client cannot tell those from further cards.
    """
    if len(build.devices) < 2:
        return []
    gpus = this_machine(build, Monitor().sample()).gpus  # those of the first backend
    used = [device.id for device, gpu in zip(build.devices, gpus, strict=False) if not gpu.integrated]
    used = used or [device.id for device in build.devices[: len(gpus)]]
    return used if len(used) < len(build.devices) else []


def _address(host: str) -> ipaddress.IPv4Address:
    try:
        return ipaddress.IPv4Address(DEFAULT_HOST if host == "localhost" else host)
    except ValueError as error:
        raise UserError(f"A worker listens on an IPv4 address of this PC, and “{host[:80]}” is none.") from error
