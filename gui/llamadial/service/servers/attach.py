"""Looking at a server that we did not start: by its address, its log file, or a pasted log."""

import asyncio
import io
import time
from pathlib import Path

from llamadial.base.units import MIB
from llamadial.errors import UserError
from llamadial.fit.findings import Finding
from llamadial.hardware.monitor import Monitor
from llamadial.server import preflight
from llamadial.server.api.client import Client, Rejected, parse_address
from llamadial.server.api.poll import Poller
from llamadial.server.command_line import flags_of
from llamadial.server.diagnose.from_log import unfinished
from llamadial.server.facts import Facts
from llamadial.server.log.failure import logged_failure
from llamadial.server.log.lines import CHUNK, Splitter
from llamadial.server.log.parser import NOT_A_LOG
from llamadial.server.log.tail import followed
from llamadial.service.servers.observer import Observer, first_of
from llamadial.service.servers.status import State
from llamadial.service.servers.watched import Watched

MAX_PASTE = 64 * MIB  # characters


async def reach(address: str, api_key: str | None, log: Path | None) -> Client | None:
    """Return a client for the address, or None if only a log is given.

    Raises `UserError` if either cannot be reached.
    """
    if not address.strip() and log is None:
        raise UserError("Give the server’s address, its log file, or both.")
    if log and not await asyncio.to_thread(log.is_file):
        raise UserError(f"The file {log} is missing.")
    if not address.strip():
        return None
    client = await Client.open(parse_address(address), api_key and api_key.strip())
    try:
        await Poller(client, Facts(), logged=True).describe()
    except BaseException as error:
        if not (isinstance(error, Rejected) and error.status == 503):
            await client.close()
            raise
    return client


async def follow(status: Watched, observer: Observer, log: Path | None) -> None:
    """Keep an attached server's status up to date from its API and its log, until cancelled or the server goes away."""
    client, caught_up = status.client, asyncio.Event()

    async def ask(client: Client) -> None:
        if log:
            await caught_up.wait()
        status.telemetry.pid = await asyncio.to_thread(preflight.process_at, client.url)
        status.flags = await asyncio.to_thread(flags_of, status.telemetry.pid)
        status.become("loading")
        if await observer.become_ready():
            status.become("ready")
            await observer.poll()
        await status.fail(
            logged_failure(status.facts) or Finding("gone", "error", f"The server at {client.url} has ended.")
        )

    works = [
        observer.read_machine(),
        *([ask(client)] if client else []),
        *([_read(status, log, caught_up)] if log else []),
    ]
    try:
        await first_of(*works)
    except UserError as error:
        await status.fail(Finding("cannot-attach", "error", str(error)))
    finally:
        if client:
            await client.close()


async def _read(status: Watched, log: Path, caught_up: asyncio.Event) -> None:
    async for lines in followed(log):
        if lines is None:
            status.telemetry.forget_log()
        elif lines:
            status.telemetry.feed(lines)
            status.notify_soon()
        else:
            caught_up.set()
            if status.client is None and status.state != (state := _logged_state(status.facts)):
                status.telemetry.ready_since = time.monotonic() if state == "ready" else None
                await conclude(status, state)


def _logged_state(facts: Facts) -> State:
    return "failed" if logged_failure(facts) else "stopped" if facts.ended else "ready" if facts.ready else "loading"


async def conclude(status: Watched, otherwise: State = "stopped") -> None:
    if failure := logged_failure(status.facts):
        await status.fail(failure)
    else:
        status.failure = None
        await status.telemetry.examine()
        status.become(otherwise)


async def read_pasted(text: str) -> Watched:
    """Return the status that a pasted log describes.

    Raises `UserError` if the text is too long or is not llama.cpp's log.
    """
    if len(text) > MAX_PASTE:
        raise UserError(f"That is more than the {MAX_PASTE // MIB} MiB that can be pasted. Attach the file instead.")
    pasted = Watched(Monitor())
    pasted.source, pasted.title = "pasted", "Pasted log"
    telemetry, splitter, data = pasted.telemetry, Splitter(), io.BytesIO(text.encode(errors="replace"))
    while chunk := data.read(CHUNK):
        telemetry.feed(splitter.feed(chunk))
        await asyncio.sleep(0)
    telemetry.feed(splitter.feed(b""))
    if not telemetry.facts.is_log:
        raise UserError(NOT_A_LOG)
    telemetry.notes += unfinished(telemetry.facts)
    await conclude(pasted)
    return pasted
