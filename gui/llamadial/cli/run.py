"""`llamadial run`: launch a preset in the foreground."""

import argparse
import asyncio
import json
import sys
from collections.abc import Callable

from llamadial.cli.foreground import serve_in_foreground
from llamadial.cli.launching import add_launch_options, request_from
from llamadial.cli.runtime import facts_json, print_facts, print_findings
from llamadial.service.mirror import Server


def configure(parser: argparse.ArgumentParser) -> None:
    add_launch_options(parser)
    parser.add_argument("--quiet", action="store_true", help="do not pass the server’s log on to standard error")
    parser.add_argument("--json", action="store_true", help="print a line of JSON at each change of state")


def run(args: argparse.Namespace) -> int:
    return asyncio.run(_run(args))


async def _run(args: argparse.Namespace) -> int:
    request = await request_from(args)

    def reporter(server: Server) -> Callable[[], None]:
        return _Reporter(server, args.json, args.quiet).report

    return await serve_in_foreground(request, reporter, alone=True)


class _Reporter:
    """Prints each state, each finding and each line of the log once."""

    def __init__(self, session: Server, as_json: bool, quiet: bool) -> None:
        self._session, self._json, self._quiet = session, as_json, quiet
        self._state, self._lines, self._told = "stopped", 0, set[str]()

    def report(self) -> None:
        session = self._session
        if not self._quiet:
            sys.stderr.writelines(f"{line}\n" for line in session.log.since(self._lines))
        self._lines = session.log.total
        changed, self._state = session.state != self._state, session.state
        if changed and session.state == "starting":
            self._told.clear()
        due = (one for one in session.findings if session.state in ("ready", "failed") or one.id == "load-stalled")
        news = [one for one in due if one.id not in self._told]
        self._told.update(finding.id for finding in news)
        if self._json and (changed or news):
            state = {"state": session.state, "url": session.url, "pid": session.pid}
            print(json.dumps(state | facts_json(session.facts, session.findings)), flush=True)
        elif not self._json:
            if changed:
                self._print_state()
            print_findings(news)

    def _print_state(self) -> None:
        session, command = self._session, self._session.command
        assert command
        if session.state == "starting":
            print(command.shown)
        elif session.state == "ready":
            print_facts(session.facts, (), command.config)
            print(f"Ready at {session.url}. Press Ctrl+C to stop.")
        elif session.restart_in:
            print(f"Restarting in {session.restart_in:g} s.")
        sys.stdout.flush()
