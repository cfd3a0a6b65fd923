"""`llamadial log --server`: what a running server has printed."""

import asyncio
import json
import sys

from llamadial.cli.output import print_json
from llamadial.cli.runtime import facts_json, print_findings, print_recent, print_request
from llamadial.errors import UserError
from llamadial.link import client
from llamadial.link.link import Link
from llamadial.server.diagnose.breakdown import breakdowns
from llamadial.service.mirror import Server, connected


def print_server_log(name: str, follow: bool, as_json: bool, request: int | None) -> None:
    missing = UserError(f"No server named “{name}” is running. “llamadial status” shows them.")

    async def show(link: Link) -> None:
        async with connected(link) as servers:
            found = servers.named(name)
            if not found:
                raise missing
            if found[1:]:
                raise UserError(f"“{name}” has several servers. Name one: {', '.join(one.title for one in found)}.")
            await (_follow(found[0], as_json) if follow else _print_all(found[0], as_json, request))

    if not (link := client.linked_or_restarted("replace")):
        raise missing
    asyncio.run(show(link))


async def _print_all(server: Server, as_json: bool, request: int | None) -> None:
    recent = breakdowns(server.facts, server.telemetry.launch_of)
    if request is not None:
        print_request(recent, request, as_json)
    elif as_json:
        print_json(facts_json(server.facts, server.findings, recent) | {"lines": list(server.log.lines)})
    else:
        print(*server.log.lines, "", sep="\n")
        print_recent(recent)
        print_findings(server.findings)


async def _follow(server: Server, as_json: bool) -> None:
    log, printed = server.log, 0
    while True:
        log, printed = server.log, printed if server.log is log else 0
        lines, printed = log.since(printed), log.total
        sys.stdout.writelines(f"{json.dumps({'lines': [line]}) if as_json else line}\n" for line in lines)
        sys.stdout.flush()
        if not server.stoppable:
            return
        await server.until(lambda: server.log is not log or log.total != printed or not server.stoppable)  # noqa: B023
