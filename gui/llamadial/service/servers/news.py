"""The stream that keeps a client's copy of the servers current: their history first, and then what changes."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from itertools import accumulate, islice
from typing import Any

import msgspec

from llamadial.app.launch import Command, Launch
from llamadial.app.presets.routing import Routing
from llamadial.config.config import Config
from llamadial.fit.findings import Finding
from llamadial.hardware.sample import Sample
from llamadial.link.messages import operation, plain
from llamadial.server.facts import Facts
from llamadial.service.servers.pool import CALLER, Caller
from llamadial.service.servers.session import Session
from llamadial.service.servers.status import Source, State

# The most of one server's log in one message; a client that lags further misses the older lines.
_MOST_CHARACTERS = 4 * 2**20


class Summary(msgspec.Struct):
    """The part of a server's status that is sent as differences."""

    run: int
    state: State
    source: Source | None
    title: str
    set_name: str
    url: str | None
    api_key: str | None
    flags: Config
    failure: Finding | None
    restart_in: float | None
    kept: bool
    mine: bool
    pid: int | None
    progress: float | None
    model_ids: dict[int, str]
    lessons: int
    findings: list[Finding]
    facts: Facts


class News(msgspec.Struct, omit_defaults=True):
    id: int
    changes: Any  # the changes to its `Summary`, in the form that `patched` applies
    passed: tuple[State, ...] = ()  # the states that it went through since the last news
    new_command: bool = False  # if set, the command is now `launch`, `routing` or neither
    launch: Launch | None = None
    routing: Routing | None = None
    new_log: bool = False
    lines: list[str] = []
    total_lines: int = 0
    samples: list[Sample] = []
    speeds: list[float | None] = []


@operation
async def watch() -> AsyncIterator[list[News]]:
    """Yield the state of every server, and then updates for those that change.

    Changes that happen while the client is not reading are merged into one update.
    """
    caller, changed = CALLER.get(), asyncio.Event()
    reporters = {session: _Reporter(session, caller) for session in caller.pool.sessions}
    due = dict(reporters)

    def note(session: Session) -> None:
        due[session] = reporters[session] = reporters.get(session) or _Reporter(session, caller)
        due[session].note_state()
        changed.set()

    unsubscribe = caller.pool.session_changed.subscribe(note)
    try:
        while True:
            news = [reporter.news() for reporter in due.values()]
            for session in (session for session in due if session.state == "stopped"):
                del reporters[session]
            due.clear()
            changed.clear()
            yield news
            await changed.wait()
    finally:
        unsubscribe()


class _Reporter:
    """Remembers what one client has been told of one server."""

    def __init__(self, session: Session, caller: Caller) -> None:
        self._session, self._caller = session, caller
        self._passed: deque[State] = deque(maxlen=8)
        self._state: State | None = None
        self._summary: Any = None
        self._command: Command | None = None
        self._log: object = None
        self._telemetry: object = None
        self._lines = self._readings = 0

    def note_state(self) -> None:
        if self._session.state != self._state:
            self._state = self._session.state
            self._passed.append(self._state)

    def news(self) -> News:
        session, telemetry = self._session, self._session.telemetry
        summary = plain(_summary_of(session, self._caller))
        news = News(session.id, differences(self._summary, summary), tuple(self._passed), total_lines=session.log.total)
        if session.command is not self._command:
            news.new_command, news.launch, news.routing = True, session.launch, session.routing
        news.new_log = session.log is not self._log
        news.lines = _newest_lines(session.log.since(0 if news.new_log else self._lines))
        unsent = telemetry.readings - (self._readings if telemetry is self._telemetry else 0)
        news.samples, news.speeds = _last(telemetry.samples, unsent), _last(telemetry.speeds, unsent)
        self._summary, self._command, self._log, self._telemetry = summary, session.command, session.log, telemetry
        self._lines, self._readings = session.log.total, telemetry.readings
        self._passed.clear()
        return news


def differences(old: Any, new: Any) -> tuple[bool, Any]:
    """Return (True, the differences by key) for two dicts with the same keys, and otherwise (False, the new value)."""
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        return True, {key: differences(old[key], value) for key, value in new.items() if old[key] != value}
    return False, new


def patched(old: Any, changes: tuple[bool, Any]) -> Any:
    by_key, value = changes
    return old | {key: patched(old[key], change) for key, change in value.items()} if by_key else value


def _summary_of(session: Session, caller: Caller) -> Summary:
    seen = session.telemetry
    return Summary(
        run=session.run,
        state=session.state,
        source=session.source,
        title=session.title,
        set_name=session.set_name,
        url=session.url,
        api_key=session.api_key,
        flags=session.flags,
        failure=session.failure,
        restart_in=session.restart_in,
        kept=session.kept,
        mine=session.owner is caller,
        pid=seen.pid,
        progress=seen.progress,
        model_ids=seen.model_ids,
        lessons=seen.lessons,
        findings=seen.findings,
        facts=seen.facts,
    )


def _newest_lines(lines: list[str]) -> list[str]:
    fitting = sum(total <= _MOST_CHARACTERS for total in accumulate(map(len, reversed(lines))))
    return lines[len(lines) - fitting :]


def _last(items: deque[Any], count: int) -> list[Any]:
    return list(islice(reversed(items), count))[::-1]
