"""A router's log, in which the lines of each model's own process start with its port."""

import re
from collections import deque

from llamadial.server.facts import Facts
from llamadial.server.log.rules import Reading
from llamadial.server.log.timelines import Tracker

_MAX_CHILDREN = 64
_SOON = 600  # seconds; a model that is wanted again later than this was rightly unloaded
_PORT = re.compile(r"(?:^|[\s|])\[ {0,3}([0-9]{2,5})\] ")  # a journal or Docker may have put its own prefix first
_SPAWNED = re.compile(r"spawning server instance with name=(.+) on port ([0-9]+)")
_PROXIED = re.compile(r"proxying request to model (.+) on port ([0-9]+)")
_AWAITED = re.compile(r"waiting until model name=(.+) is fully loaded")
_EVICTED = re.compile(r"(?:removing|evicting idle) LRU name=(.+?)(?: for a queued request)?$")
_STOPPED = re.compile(r"(?:stopping|force-killing) model instance name=(.+?)(?: after .*)?$|name=(.+) is still loading")
_EXITED = re.compile(r"instance name=(.+) exited with status (-?[0-9]{1,10})")


class Children:
    """Keeps a `Reading` for each of a router's models, and notes what the router does to them."""

    def __init__(self, router: Reading) -> None:
        self._router = router
        self._by_port: dict[str, Reading] = {}
        self._awaited: deque[str] = deque(maxlen=_MAX_CHILDREN)  # models that a request waits for

    def route(self, line: str) -> tuple[Reading, str]:
        """Return the process that wrote a line, and the line without its port."""
        if not (match := _PORT.search(line, 0, 100)):
            return self._router, line
        if not (reading := self._known(match[1])):
            if len(match[1]) < 5 or not _looks_like_child(line[match.end() :]):
                return self._router, line
            reading = self._add(f"port {match[1]}", match[1])  # the excerpt began after its start
        return reading, line[match.end() :]

    def note(self, line: str) -> None:
        """Read one of the router's own lines that names a model."""
        self._router.line, facts = line, self._router.facts
        if match := _SPAWNED.search(line):
            self._spawned(match[1], match[2])
        elif match := _PROXIED.search(line):
            if not self._known(match[2]):
                self._add(match[1], match[2]).facts.ready = True
        elif match := _AWAITED.search(line):
            self._awaited.append(match[1])
            self._start_wait(match[1])
        elif match := _EVICTED.search(line):
            child = facts.children.get(match[1]) or self._add(match[1], f"unknown {match[1]}").facts
            child.stop_asked, child.evicted, child.evicted_at = True, True, self._router.clock()
        elif (match := _STOPPED.search(line)) and (name := match[1] or match[2]) in facts.children:
            facts.children[name].stop_asked = True
        elif (match := _EXITED.search(line)) and match[1] in facts.children:
            child = facts.children[match[1]]
            child.exit_status, child.ended = None if child.stop_asked else int(match[2]), True

    def _spawned(self, name: str, port: str) -> None:
        facts, now = self._router.facts, self._router.clock()
        before = facts.children.get(name)
        if before and before.evicted and (now is None or before.evicted_at is None or now - before.evicted_at < _SOON):
            facts.reloaded.append(name)
        child = self._add(name, port).facts
        self._start_wait(name)
        child.loaded_beside = [
            other
            for other, one in facts.children.items()
            if other != name and not (one.ended or one.sleeping or one.stop_asked)
        ]

    def _start_wait(self, name: str) -> None:
        """Count a model's load towards its first request. Builds log the wait before its start, or after."""
        child = self._router.facts.children.get(name)
        for reading in self._by_port.values():
            if reading.facts is child and name in self._awaited and not (child.ready or child.ended):
                reading.tracker.woken = 0  # its clock starts with its process
                self._awaited.remove(name)

    def _known(self, port: str) -> Reading | None:
        return self._by_port.get(port) if self._router.facts.children else None

    def _add(self, name: str, port: str) -> Reading:
        facts = self._router.facts
        facts.router = facts.ready = True
        if not facts.children:
            self._by_port.clear()
        reading = self._by_port[port] = Reading(Facts(), Tracker(facts, name))
        facts.children.pop(name, None)
        facts.children[name] = reading.facts
        if len(facts.children) > _MAX_CHILDREN:
            del facts.children[next(iter(facts.children))]
        kept = set(map(id, facts.children.values()))
        self._by_port = {port: child for port, child in self._by_port.items() if id(child.facts) in kept}
        return reading


def _looks_like_child(text: str) -> bool:
    """Return whether the text after a number in brackets is llama-server's. Other programs bracket numbers too."""
    return bool(re.match(r"[0-9.]{12,} [IWE] |(?:srv|slot) ", text))
