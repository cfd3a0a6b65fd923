"""Turns a llama-server log into facts, a line at a time and in bounded memory."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import BinaryIO

from llamadial.server.facts import Facts
from llamadial.server.log import load, requests, trouble
from llamadial.server.log.lines import CHUNK, Splitter
from llamadial.server.log.rules import Handler, LineRule, Reading

NOT_A_LOG = "That holds no line of a llama.cpp log."
_MAX_CHILDREN = 64
_CHILD = re.compile(r"(?:^|[\s|])\[ {0,3}([0-9]{2,5})\] ")  # a journal or Docker may have put its own prefix first
_DEBUG = re.compile(r"(?:^|[0-9]\.[0-9]{3}\.[0-9]{3} )D ")  # these repeat trial loads, and quote prompts
_SPAWNED = re.compile(r"spawning server instance with name=(.+) on port ([0-9]+)")
_EXITED = re.compile(r"instance name=(.+) exited with status")


class LogReader:
    def __init__(self) -> None:
        self._own = Reading()
        self._children: dict[str, Reading] = {}  # by port
        self.facts = self._own.facts

    @property
    def forecasting(self) -> bool:
        """Whether more rows of --fit's first table may come."""
        return self._own.forecasting

    def feed(self, lines: Iterable[str]) -> None:
        search = _any_text().search
        for line in lines:
            if self.facts.router and " name=" in line:
                self._note_child(line)
            if not (hit := search(line)):
                continue
            texts = []
            while hit:  # they may overlap
                texts.append(hit[0])
                hit = search(line, hit.start() + 1)
            reading = self._own
            if self._children and (child := _CHILD.search(line, 0, 100)) and child[1] in self._children:
                reading, line = self._children[child[1]], line[child.end() :]
            if _DEBUG.search(line, 0, 100):
                continue
            for pattern, handler in _rules_for(frozenset(texts)):
                if match := pattern.search(line):
                    handler(reading, *match.groups())

    def _note_child(self, line: str) -> None:
        children = self.facts.children
        if match := _SPAWNED.search(line):
            reading = self._children[match[2]] = Reading()
            children.pop(match[1], None)
            children[match[1]] = reading.facts
            if len(children) > _MAX_CHILDREN:
                del children[next(iter(children))]
            kept = set(map(id, children.values()))
            self._children = {port: child for port, child in self._children.items() if id(child.facts) in kept}
        elif (match := _EXITED.search(line)) and match[1] in children:
            children[match[1]].ended = True


def read_log(file: BinaryIO) -> Facts:
    reader, splitter = LogReader(), Splitter()
    while chunk := file.read(CHUNK):
        reader.feed(splitter.feed(chunk))
    reader.feed(splitter.feed(b""))
    return reader.facts


@cache
def _rules() -> list[LineRule]:
    return [*load.RULES, *requests.RULES, *trouble.RULES, *trouble.sign_rules()]


@cache
def _any_text() -> re.Pattern[str]:
    return re.compile(_alternatives(list({rule.text for rule in _rules()})))


@lru_cache(maxsize=1024)
def _rules_for(texts: frozenset[str]) -> list[tuple[re.Pattern[str], Handler]]:
    """The search finds only the longest of the texts that begin at one place."""
    rules = (rule for rule in _rules() if any(text.startswith(rule.text) for text in texts))
    return [(re.compile(rule.pattern, re.ASCII), rule.handler) for rule in rules]


def _alternatives(texts: list[str]) -> str:
    """A pattern for any of the texts, longest first. Sharing their beginnings makes the search several times faster."""
    if len(texts) == 1:
        return re.escape(texts[0])
    firsts = dict.fromkeys(text[0] for text in texts if text)
    branches = [re.escape(first) + _alternatives([text[1:] for text in texts if text[:1] == first]) for first in firsts]
    return f"(?:{'|'.join(branches + [''] * ('' in texts))})"
