"""YAML from strangers: bounded in depth and size, and with no guessing of types."""

import re
from collections.abc import Callable, Iterator

import yaml

from llamadial.base.files import MAX_TEXT_BYTES
from llamadial.errors import UserError

MAX_DEPTH = 40
MAX_VALUES = 200_000
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")

Tree = dict[str, "Tree"] | list["Tree"] | str | None


def load(text: str, bare: Callable[[str], str] = str) -> Tree:
    """Read one document into dicts, lists, None and text, so that `on`, `1.10` and `18,38` stay as they were typed.

    Anchors and `<<` work, and tags are ignored. No-break spaces may indent, and so may tabs, which count as four
    spaces. `bare` wraps each unquoted value.
    """
    if len(text) > MAX_TEXT_BYTES:
        raise UserError(f"The YAML is larger than the limit of {MAX_TEXT_BYTES // 2**20} MiB.")
    text = re.sub(r"(?m)^[ \xa0]*\xa0", lambda indent: " " * len(indent[0]), text)
    text = re.sub(r"(?m)^([ \t-]*+[\w.-]++:)\xa0", r"\1 ", text)
    has_tabs = re.search(r"(?m)^ *\t", text)
    try:
        return _Reader(re.sub(r"(?m)^\t[ \t]*", lambda indent: indent[0].expandtabs(4), text), bare).document()
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Put text with backslashes in single quotes." if "escape" in str(error.problem) else ""
        hint = hint or (" Indent with spaces only: it has tabs." if has_tabs else "")
        raise UserError(f"The YAML is broken{line}: {error.problem}.{hint}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise UserError("The YAML holds characters that are not text.") from error


class _Reader:
    """Builds from parser events, because PyYAML's own composer follows any depth and any alias."""

    def __init__(self, text: str, bare: Callable[[str], str]) -> None:
        self._events: Iterator[yaml.Event] = yaml.parse(text, _LOADER)
        self._bare = bare
        self._anchors: dict[str | None, tuple[Tree, int, int, int]] = {}
        self._values = self._characters = self._deepest = 0  # as if every alias were written out

    def document(self) -> Tree:
        found: Tree = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (tree := self._node(event, 0)) is not None:
                if found is not None:
                    raise _refusal(event, "starts a second document; keep one in each file")
                found = tree
        return found

    def _node(self, event: yaml.Event, depth: int) -> Tree:
        assert isinstance(event, yaml.NodeEvent)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _refusal(event, f"refers to *{event.anchor}, which is not defined before it")
            tree, values, characters, height = self._anchors[event.anchor]
            self._count(event, values, characters, depth + height)
            return tree
        if event.anchor is None:
            return self._content(event, depth)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        tree = self._content(event, depth)
        self._anchors[event.anchor] = tree, self._values - values, self._characters - characters, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return tree

    def _content(self, event: yaml.Event, depth: int) -> Tree:
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 1, len(event.value), depth)
            return event.value if event.style else None if event.value in _NULLS else self._bare(event.value)
        self._count(event, 1, 0, depth)
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._node(item, depth + 1) for item in self._children()]
        return self._mapping(depth + 1)

    def _mapping(self, depth: int) -> Tree:
        own: dict[str, Tree] = {}
        merged: dict[str, Tree] = {}
        for event in self._children():
            key, value = self._node(event, depth), self._node(next(self._events), depth)
            if not isinstance(key, str):
                raise _refusal(event, "has a key that is not text")
            if key in own:
                raise _refusal(event, f"repeats the key “{key[:80]}”")
            if key != "<<":
                own[str(key)] = value
                continue
            for parent in value if isinstance(value, list) else [value]:
                if not isinstance(parent, dict):
                    raise _refusal(event, "merges something that is not a mapping")
                merged.update({name: item for name, item in parent.items() if name not in merged})
        return merged | own

    def _children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, event: yaml.Event, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise _refusal(event, f"is nested more than {MAX_DEPTH} levels deep")
        if self._values > MAX_VALUES or self._characters > MAX_TEXT_BYTES:
            raise _refusal(event, f"expands past the limit of {MAX_VALUES:,} values or {MAX_TEXT_BYTES // 2**20} MiB")


def _refusal(event: yaml.Event, what: str) -> UserError:
    return UserError(f"Line {event.start_mark.line + 1 if event.start_mark else 1} of the YAML {what}.")
