"""Servers that run for as long as a command does."""

import asyncio
import sys
from collections.abc import Callable
from functools import partial

from llamadial.app.host.kept import StartRequest
from llamadial.cli.output import stop_signals
from llamadial.errors import UserError
from llamadial.link.link import Lost
from llamadial.service.mirror import Server, connected
from llamadial.service.servers.observer import first_of


async def serve_in_foreground(
    request: StartRequest, reporter: Callable[[Server], Callable[[], None]], alone: bool = False
) -> int:
    """Run a request's servers until interrupted, or until none is left. Return 1 if any has failed, and otherwise 0.

    `reporter` makes the function that prints a server's changes. A server that is already running is left to its owner
    or, with `alone`, is an error.
    """
    interrupted, unwritable = asyncio.Event(), list[OSError]()
    reports: dict[Server, Callable[[], None]] = {}
    failed: set[Server] = set()

    def report(server: Server, ours: bool = False) -> None:
        if server not in reports and (ours or server.mine):
            reports[server] = reporter(server)
        if server in reports:
            if server.state != "stopped":
                (failed.add if server.state == "failed" else failed.discard)(server)
            if not (server.failure and server.state == "stopped"):
                try:
                    reports[server]()
                except OSError as error:
                    unwritable.append(error)
                    interrupted.set()

    async def serve() -> None:
        for server, was_running in await servers.start(request):
            if was_running and alone:
                raise UserError(f"“{server.title}” is already running{f' at {server.url}' if server.url else ''}.")
            report(server, ours=True)
        await servers.until(lambda: not any(server.stoppable for server in reports))
        if servers.link is None:
            raise Lost

    with stop_signals(partial(asyncio.get_running_loop().call_soon_threadsafe, interrupted.set)):
        async with connected() as servers:
            servers.server_changed.subscribe(report)
            try:
                await first_of(interrupted.wait(), serve())
            except Lost as error:
                print(f"llamadial: {error}", file=sys.stderr)
                return 1
    if unwritable and not isinstance(unwritable[0], BrokenPipeError):  # a broken pipe, as under `| head`, is no error
        raise unwritable[0]
    return int(bool(failed))
