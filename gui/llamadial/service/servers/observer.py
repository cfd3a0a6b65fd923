"""Keeps a `Status` current while its server lives: readiness, readings, slots and findings."""

import asyncio
import contextlib
import time
from collections.abc import Coroutine
from typing import Any

from llamadial.fit.findings import Finding
from llamadial.server.api.client import Client, NoAnswer, Rejected
from llamadial.server.api.poll import Poller
from llamadial.service.servers.watched import Watched

TICK = 1.0  # seconds between samples while the server is loading or working
IDLE_TICKS, HIDDEN_TICKS = 2, 10
# Each reply to /slots restarts the one-second wait after which the server notices that a client has hung up.
POLL_TICKS = 2
CHECK_TICKS = 5  # ticks between two checks that the server still answers
_FROZEN = Finding(
    "not-answering",
    "error",
    "The server has stopped answering. It may be frozen or swapping; if it stays so, stop it and launch again.",
)


class Observer:
    def __init__(self, status: Watched, client: Client | None, logged: bool) -> None:
        self._status, self._telemetry, self._logged = status, status.telemetry, logged
        self.poller = Poller(client, status.facts, logged) if client else None
        self._client = client

    async def read_machine(self) -> None:
        status = self._status
        while True:
            await self._telemetry.read_machine()
            await self._telemetry.examine()
            status.notify()
            working = status.state != "ready" or status.working
            if status.hidden and status.state == "ready":
                await _within(TICK * HIDDEN_TICKS, status.until(lambda: not status.hidden))
            else:
                await asyncio.sleep(TICK * (1 if working else IDLE_TICKS))

    async def become_ready(self) -> bool:
        """Wait until the server answers, and briefly for its log to catch up.

        Return False if an attached server has gone.
        """
        assert self._client and self.poller
        facts = self._status.facts
        while True:
            try:
                await self._answer(self._client, self.poller)
                break
            except (NoAnswer, Rejected) as error:
                if self._is_gone(error):
                    return False
            await (
                asyncio.sleep(TICK / 5) if facts.address else _within(TICK, self._status.until(lambda: facts.address))
            )
        if self._logged:
            await _within(TICK, self._status.until(lambda: facts.address))
        with contextlib.suppress(NoAnswer, Rejected):
            await self.poller.describe()
        facts.ready, facts.loading = True, False
        self._telemetry.ready_since, self._telemetry.loading = time.monotonic(), None
        await self._telemetry.read_machine()
        await self._telemetry.examine()
        return True

    async def poll(self) -> None:
        """Poll the server's health and slots.

        Return once an attached server refuses connections, which means that it has ended.
        """
        assert self._client and self.poller
        checked, silences = 0.0, 0
        while True:
            if time.monotonic() - checked >= TICK * (CHECK_TICKS if self._logged else 1):
                try:
                    await self.poller.check_alive()
                    silences = 0
                except Rejected:  # it is loading again
                    silences = 0
                except NoAnswer as error:
                    silences += 1
                    if silences > 1 and self._is_gone(error):
                        return
                checked = time.monotonic()
                self._telemetry.notes = [note for note in self._telemetry.notes if note != _FROZEN]
                if silences > 1:
                    self._telemetry.notes.append(_FROZEN)
            if not silences:
                await self.poller.poll_slots()
            if self._status.hidden:
                await _within(TICK * HIDDEN_TICKS, self._status.until(lambda: not self._status.hidden))
            await asyncio.sleep(TICK * POLL_TICKS)

    @staticmethod
    async def _answer(client: Client, poller: Poller) -> None:
        try:
            await client.get("/health")
        except NoAnswer as error:
            if error.refused:
                raise
            await poller.describe()  # ik_llama.cpp's /health waits for a batch that another client has started

    def _is_gone(self, error: Exception) -> bool:
        return isinstance(error, NoAnswer) and error.refused and self._status.source != "launched"


async def _within(seconds: float, work: Coroutine[Any, Any, None]) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await work


async def first_of(*works: Coroutine[Any, Any, object]) -> None:
    """Run coroutines together until one ends, and cancel the others."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        while not all(task.done() for task in tasks):  # a request that is just ending can swallow one cancellation
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.5)
    for task in done:
        task.result()
