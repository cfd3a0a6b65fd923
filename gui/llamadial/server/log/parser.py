"""Turns a llama-server log into facts, a line at a time and in bounded memory."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import BinaryIO

from llamadial.server.facts import Facts
from llamadial.server.log import load, requests, trouble
from llamadial.server.log.lines import CHUNK, Splitter
from llamadial.server.log.router import Children
from llamadial.server.log.rules import Handler, LineRule, Reading
from llamadial.server.log.timelines import Tracker

NOT_A_LOG = "That holds no line of a llama.cpp log."
_DEBUG = re.compile(r"(?:^|[0-9]\.[0-9]{3}\.[0-9]{3} )D ")  # these repeat trial loads, and quote prompts
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_OWN_LINE = re.compile(
    r"[0-9]\.[0-9]{2}\.[0-9]{3}\.[0-9]{3} [IWED] |\b(?:srv|slot|que|cmn) +[\w~()]{1,14}: "
    r"|\b(?:(?:llama|ggml|gguf|clip|mtmd|common|llm)_\w+|print_info|load_tensors|sched_reserve|system_info): "
)


class LogReader:
    def __init__(self) -> None:
        self.facts = Facts()
        self._own = Reading(self.facts, Tracker(self.facts))
        self._children = Children(self._own)

    @property
    def forecasting(self) -> bool:
        """Return whether more rows of --fit's first memory table may come."""
        return self._own.forecasting

    def feed(self, lines: Iterable[str]) -> None:
        facts = self.facts
        for line in lines:
            if not facts.recognised and _OWN_LINE.search(line):
                facts.recognised = True
            if "D " in line and _DEBUG.search(line, 0, 100):
                continue
            if " name=" in line or "proxying " in line:
                self._children.note(line)
            if not (rules := _rules_for(_form_of(line))):
                continue
            reading = self._own
            if "] " in line:
                reading, line = self._children.route(line)
                if line.startswith("D "):
                    continue
            reading.line = line
            for text, pattern, handler in rules:
                if text in line and (match := pattern.search(line)):
                    handler(reading, *match.groups())


def read_log(file: BinaryIO) -> Facts:
    reader, splitter = LogReader(), Splitter()
    while chunk := file.read(CHUNK):
        reader.feed(splitter.feed(chunk))
    reader.feed(splitter.feed(b""))
    return reader.facts


@cache
def _rules() -> list[LineRule]:
    return [*load.RULES, *requests.RULES, *trouble.RULES, *trouble.sign_rules()]


def _form_of(text: str) -> bytes:
    """Return the text with every digit as 0. A log repeats few such forms, so their rules can be remembered."""
    return text.encode(errors="replace").translate(_DIGITS_AS_ZERO)


@cache
def _any_text() -> re.Pattern[bytes]:
    return re.compile(_alternatives(list({_form_of(rule.text).decode() for rule in _rules()})).encode())


@lru_cache(maxsize=2048)
def _rules_for(form: bytes) -> list[tuple[str, re.Pattern[str], Handler]]:
    """Return the rules whose text a line of this form may hold."""
    texts, hit = set(), _any_text().search(form)
    while hit:  # they may overlap
        texts.add(hit[0])
        hit = _any_text().search(form, hit.start() + 1)
    return _rules_with(frozenset(texts))


@lru_cache(maxsize=1024)
def _rules_with(texts: frozenset[bytes]) -> list[tuple[str, re.Pattern[str], Handler]]:
    """Return the rules for the texts found in a line. Of texts that begin at one place, only the longest is found."""
    rules = (rule for rule in _rules() if any(text.startswith(_form_of(rule.text)) for text in texts))
    return [(rule.text, re.compile(rule.pattern, re.ASCII), rule.handler) for rule in rules]


def _alternatives(texts: list[str]) -> str:
    """Return a pattern for any of the texts, longest first. Sharing their beginnings makes it several times faster."""
    if len(texts) == 1:
        return re.escape(texts[0])
    firsts = dict.fromkeys(text[0] for text in texts if text)
    branches = [re.escape(first) + _alternatives([text[1:] for text in texts if text[:1] == first]) for first in firsts]
    return f"(?:{'|'.join(branches + [''] * ('' in texts))})"
