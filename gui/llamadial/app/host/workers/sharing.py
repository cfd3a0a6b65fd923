"""Lends this PC's cards to other machines, by running the build's worker."""

import asyncio
import ipaddress
import re
import shutil
import socket
import time
from collections.abc import Sequence
from typing import Literal

import psutil

from llamadial.app.host.builds.discovery import NO_BUILD
from llamadial.base.background import Background
from llamadial.base.events import Event
from llamadial.base.units import MIB
from llamadial.config.groups import DEFAULT_HOST
from llamadial.errors import UserError
from llamadial.server.builds.probe import Build
from llamadial.server.log.lines import LogBuffer
from llamadial.server.process.exits import exit_cause
from llamadial.server.rpc.worker import EVERY_ADDRESS, free_port, start_worker, tensor_cache

_DEVICE = re.compile(r"\s+(\S+): (.*?) *\(\d+ MiB, \d+ MiB free\)")
_MOST_ENDS, _WITHIN_SECONDS = 3, 60


class Sharing:
    def __init__(self) -> None:
        self.state: Literal["off", "starting", "idle", "serving"] = "off"
        self.host, self.port = DEFAULT_HOST, 0
        self.problem = ""  # why what `start` began has ended
        self.devices: list[str] = []  # as the worker names them
        self.log = LogBuffer()
        self.changed: Event[[]] = Event()
        self.tasks = Background(self._failed)

    @property
    def offer(self) -> str:
        """What is shared, and who can have it."""
        alone = " Only this PC can reach it." if _address(self.host).is_loopback else ""
        return f"Sharing {', '.join(self.devices) or 'this PC'} at {self.host}:{self.port}.{alone}"

    def start(self, build: Build | None, host: str, port: int) -> None:
        """`run` in the background."""
        self.problem = ""
        self.tasks.run(self.run(build, host, port), "run")

    def stop(self) -> None:
        self.tasks.cancel()

    async def run(self, build: Build | None, host: str, port: int, devices: Sequence[str] = ()) -> None:
        """Share until cancelled, or raise `UserError`. Whoever calls this has shown `exposure_warning`.

        A client that leaves mid-request, or whose graph fails, can end a worker, so it is started again.
        """
        if build is None:
            raise UserError(NO_BUILD)
        if not 0 <= port < 65536:
            raise UserError(f"{port} is not a port. Choose one from 1 to 65535.")
        host, options = str(_address(host)), ["-c", *(["-d", ",".join(devices)] if devices else [])]
        ends: list[float] = []
        try:
            while True:
                port = free_port(host, port)
                self.state, self.host, self.port, self.devices = "starting", host, port, []
                self.changed.emit()
                status = await self._serve(build, host, port, options)
                ends = [end for end in ends if time.monotonic() - end < _WITHIN_SECONDS] + [time.monotonic()]
                if len(ends) >= _MOST_ENDS:
                    raise UserError(f"The worker keeps ending: {exit_cause(status, list(self.log.lines)[-20:])}")
        finally:
            self.state = "off"
            self.changed.emit()

    async def _serve(self, build: Build, host: str, port: int, options: Sequence[str]) -> int:
        child = await start_worker(build, host, port, options, self._heard)
        try:
            self.state = "idle"
            self.changed.emit()
            return await child.wait()
        finally:
            await child.stop(grace=0)

    def _failed(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()

    def _heard(self, lines: list[str]) -> None:
        self.log.extend(lines)
        for line in lines:
            if device := _DEVICE.fullmatch(line):
                self.devices.append(f"{device[2]} ({device[1]})")
            elif self.state != "starting" and "lient connection" in line:
                self.state = "serving" if line.startswith("Accepted") else "idle"
        self.changed.emit()


def exposure_warning(host: str) -> str | None:
    """What the user must have read before a worker listens there. Raises `UserError` for what is no address."""
    if _address(host).is_loopback:
        return None
    where = "this PC, on any of its networks," if host == EVERY_ADDRESS else host
    return (
        f"RPC has no password and no encryption. Anyone who can reach {where} can use your cards, read what passes "
        "through them, fill your disk, and may be able to run programs as you. Share only on a network whose every "
        "device you trust, and never on the internet."
    )


def own_addresses() -> list[str]:
    """Those that a worker can listen on, loopback first."""
    found = [one.address for all_of in psutil.net_if_addrs().values() for one in all_of if one.family == socket.AF_INET]
    return [DEFAULT_HOST, *sorted({address for address in found if not _address(address).is_loopback})]


def cache_mib() -> float:
    """The size of the tensor cache, which the worker never trims. Blocks."""
    try:
        return sum(file.stat().st_size for file in tensor_cache().iterdir()) / MIB
    except OSError:
        return 0


async def clear_cache() -> None:
    """The folder is made again, since a running worker goes on writing to it."""
    if tensor_cache().is_dir():
        await asyncio.to_thread(shutil.rmtree, tensor_cache(), ignore_errors=True)
        tensor_cache().mkdir(exist_ok=True)


def _address(host: str) -> ipaddress.IPv4Address:
    try:
        return ipaddress.IPv4Address(DEFAULT_HOST if host == "localhost" else host)
    except ValueError as error:
        raise UserError(f"A worker listens on an IPv4 address of this PC, and “{host[:80]}” is none.") from error
