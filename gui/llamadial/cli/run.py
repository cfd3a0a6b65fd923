"""`llamadial run`: launch a preset in the foreground."""

import argparse
import asyncio
import json
import sys
from functools import partial

from llamadial.cli.launching import add_launch_options, launch_from
from llamadial.cli.output import stop_signals
from llamadial.cli.runtime import facts_json, print_facts, print_findings
from llamadial.hardware.monitor import Monitor
from llamadial.service.servers import orphans
from llamadial.service.servers.observer import first_of
from llamadial.service.servers.session import Session


def configure(parser: argparse.ArgumentParser) -> None:
    add_launch_options(parser)
    parser.add_argument("--quiet", action="store_true", help="do not pass the server’s log on to standard error")
    parser.add_argument("--json", action="store_true", help="print a line of JSON at each change of state")


def run(args: argparse.Namespace) -> int:
    return asyncio.run(_run(args))


async def _run(args: argparse.Namespace) -> int:
    session, interrupted = Session(Monitor()), asyncio.Event()
    launch, title = await launch_from(args, session.monitor)
    if left := orphans.leftovers():
        print(f"llamadial: {orphans.describe(left, session.monitor.sample())}", file=sys.stderr)
    reporter, failures = _Reporter(session, args.json, args.quiet), list[OSError]()

    def report() -> None:
        try:
            reporter.report()
        except OSError as error:
            failures.append(error)
            interrupted.set()

    session.subscribe(report)
    with stop_signals(partial(asyncio.get_running_loop().call_soon_threadsafe, interrupted.set)):
        try:
            await session.start(launch, title)
            await first_of(interrupted.wait(), session.until(lambda: not session.stoppable))
        finally:
            await session.stop()
    if failures and not isinstance(failures[0], BrokenPipeError):  # which is what `| head` gives
        raise failures[0]
    return int(session.state == "failed")


class _Reporter:
    """Prints each state, each finding and each line of the log once."""

    def __init__(self, session: Session, as_json: bool, quiet: bool) -> None:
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
