"""Turns a llama-server log into facts, a line at a time and in bounded memory."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from typing import BinaryIO

from llamadial.server.facts import Facts, Seen
from llamadial.server.log import load, requests
from llamadial.server.log.lines import CHUNK, Splitter
from llamadial.server.log.patterns import signs
from llamadial.server.log.rules import Handler, LineRule, Reading

NOT_A_LOG = "That holds no line of a llama.cpp log."
_MAX_CHILDREN = 64
_CHILD = re.compile(r"(?:^|[\s|])\[ {0,3}([0-9]{2,5})\] ")  # a journal or Docker may have put its own prefix first
_DEBUG = re.compile(r"(?:[0-9.]+ )?D ")  # these repeat trial loads, and quote prompts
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
        texts, rules = _rules()
        for line in lines:
            if self.facts.router and " name=" in line:
                self._note_child(line)
            if not (found := texts.findall(line)):
                continue
            reading = self._own
            if self._children and (child := _CHILD.search(line, 0, 100)) and child[1] in self._children:
                reading, line = self._children[child[1]], line[child.end() :]
            if _DEBUG.match(line):
                continue
            for text in dict.fromkeys(found):
                for pattern, handler in rules[text]:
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
def _rules() -> tuple[re.Pattern[str], dict[str, list[tuple[re.Pattern[str], Handler]]]]:
    """A pattern for the text of any rule, and the rules by their texts."""
    troubles = (LineRule(sign.text, sign.pattern, partial(_note_sign, sign.text)) for sign in signs())
    rules = defaultdict(list)
    for text, pattern, handler in *load.RULES, *requests.RULES, *troubles:
        rules[text].append((re.compile(pattern, re.ASCII), handler))
    return re.compile(_alternatives(list(rules))), rules


def _alternatives(texts: list[str]) -> str:
    """A pattern for any of the texts, longest first. Sharing their beginnings makes the search several times faster."""
    if len(texts) == 1:
        return re.escape(texts[0])
    firsts = dict.fromkeys(text[0] for text in texts if text)
    branches = [re.escape(first) + _alternatives([text[1:] for text in texts if text[:1] == first]) for first in firsts]
    return f"(?:{'|'.join(branches + [''] * ('' in texts))})"


def _note_sign(text: str, reading: Reading, *groups: str) -> None:
    before = reading.facts.signs.get(text)
    reading.facts.signs[text] = Seen(before.count + 1 if before else 1, groups)
