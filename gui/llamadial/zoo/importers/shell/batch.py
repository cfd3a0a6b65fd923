"""Finds the commands of a .bat or .cmd file."""

import encodings
import re
from collections.abc import Callable
from functools import partial

from llamadial.zoo.importers.folders import joined
from llamadial.zoo.importers.scope import Action, Scope, always
from llamadial.zoo.importers.values import (
    calculated,
    compared,
    condition_text,
    is_known,
    items,
    negated,
    shown,
    unknown,
    unset,
)

_COMMENT = re.compile(r"(?im)^[ \t@]*+(?:rem\b(?!-)|::).*\n?")
_CHCP = re.compile(rb"(?im)(?:^|&)[ \t@]*+chcp(?:\.com)?[ \t]++([0-9]{3,5})\b")
_CONTINUATION = re.compile(r"\^\^|\^[ \t]*+\n")
_OPERAND = r'(?:"[^"\n]*"|[^\s"=()])++'
_IF = re.compile(
    rf"(?i)if\s+(?:/i\s+)?(not\s+)?(?:(exist|defined|errorlevel)\s+({_OPERAND})"
    rf"|({_OPERAND})\s*+(==|equ|neq|lss|leq|gtr|geq)\s*+({_OPERAND}))"
)
_FOR = re.compile(r"(?i)for\s.{0,500}?\)\s*+do\b")
_TEXT = r'(?:\^.|"[^"\n]*+"?|>&|[^&|\n%s])*+'
_VARIABLE = r"%%|%\*|%~[a-zA-Z]{0,8}[0-9]|%[0-9]|%([^%\n]{1,200})%"
_NESTED = re.compile(r"(?i)(?:start\s.{0,300}?\s)??(?:start\s+)?cmd(?:\.exe)?\s+(?:/\S{1,9}\s+){0,5}?/[ck]\s*+(.*)")
_COMPARISONS = {"==": "eq", "equ": "eq", "neq": "ne", "lss": "lt", "leq": "le", "gtr": "gt", "geq": "ge"}
_FOLDERS = {"USERPROFILE": "~", "CD": ".", "LOCALAPPDATA": "~\\AppData\\Local", "APPDATA": "~\\AppData\\Roaming"}


def encoding_of(data: bytes, filename: str) -> str:
    """Return the code page that a batch file declares with `chcp`, and UTF-8 for all other text."""
    page = filename.lower().endswith((".bat", ".cmd")) and _CHCP.search(data)
    return f"cp{int(page[1])}" if page and encodings.search_function(f"cp{int(page[1])}") else "utf-8"


def read(text: str, scope: Scope) -> None:
    text = _CONTINUATION.sub(lambda found: found[0] if found[0] == "^^" else "", _COMMENT.sub("", text))
    _Script(text, scope, delayed=bool(re.search(r"(?i)setlocal.{1,30}enabledelayedexpansion", text))).run()


def split_windows(line: str) -> list[str]:
    """Split a command line into words as a Windows program does."""
    words: list[str] = []
    quoted = within = False
    for slashes, mark in re.findall(r'(\\*+)("|[ \t\n]|[^\\" \t\n]*)', line):
        if not slashes and not mark:
            continue
        is_gap = mark in (" ", "\t", "\n") and not quoted
        if not within and (slashes or not is_gap):
            words.append("")
        within = not is_gap
        if mark == '"':
            words[-1] += slashes[: len(slashes) // 2] + '"' * (len(slashes) % 2)
            quoted ^= len(slashes) % 2 == 0
        elif slashes or not is_gap:
            words[-1] += slashes + ("" if is_gap else mark)
    return words


class _Script:
    def __init__(self, text: str, scope: Scope, delayed: bool) -> None:
        self._text, self._position, self._scope, self._delayed = text, 0, scope, delayed
        self._arguments: list[str] = []
        self._lines: list[Action] = []
        self._labels: dict[str, int] = {}  # the index of the line that each one is
        self._ends: set[int] = set()  # the lines that never go on to the next
        self._called: set[int] = set()
        self._active: set[str] = set()
        self._loops = 0

    def run(self) -> None:
        while self._take(r"[\s@)]*+(?=\S)"):
            if label := self._take(r":(\S*).*"):
                self._labels.setdefault(label[1].lower(), len(self._lines))
                self._lines.append(partial(self._scope.arrive, f":{label[1].lower()}"))
                continue
            if re.compile(r"(?i)exit\b|goto\s+:?eof\b").match(self._text, self._position):
                self._ends.add(len(self._lines))
            self._lines.append(self._chain(nested=False))
        for index, line in enumerate(self._lines):
            if index not in self._called:
                line()

    def _take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        self._scope.budget.spend()
        if found := re.compile(pattern).match(self._text, self._position):
            self._position = found.end()
        return found

    def _chain(self, nested: bool) -> Action:
        steps = [self._command(nested)]
        while link := self._take(r"[ \t]*+(&&?|\|\|?)"):
            step = self._command(nested)
            steps.append(partial(self._scope.maybe, None, step) if link[1] == "||" else step)
        return lambda: [step() for step in steps]

    def _command(self, nested: bool) -> Action:
        self._take(r"[ \t@]*")
        if self._take(r"\("):
            steps = []
            while self._take(r"\s*+(?=[^)])"):
                steps.append(self._chain(nested=True))
            self._take(r"\s*+\)")
            return lambda: [step() for step in steps]
        if test := self._take(_IF):
            branches: list[tuple[Callable[[], bool | None], Action]] = [
                (partial(self._test, test), self._chain(nested))
            ]
            if self._take(r"(?i)[ \t]*+else\b"):
                branches.append((always, self._chain(nested)))
            return partial(self._scope.choose, branches)
        if self._take(_FOR):
            return partial(self._loop, self._chain(nested))
        found = self._take(_TEXT % (")" if nested else ""))
        return partial(self._perform, found[0] if found else "")

    def _loop(self, body: Action) -> None:
        self._loops += 1
        self._scope.maybe(None, body)
        self._loops -= 1

    def _test(self, test: re.Match[str]) -> bool | None:
        inverted, kind, operand, left, sign, right = (self._filled(part) for part in test.groups(""))
        if kind.lower() == "defined":
            truth = compared(condition_text(items(self._scope.get(operand.upper()) or "")[0]), "ne", "")
        else:
            sides = [text and text.lower() for text in (condition_text(left), condition_text(right))]
            truth = None if kind else compared(sides[0], _COMPARISONS[sign.lower()], sides[1])
        return negated(truth) if inverted else truth

    def _filled(self, text: str) -> str:
        text = re.sub(_VARIABLE, self._variable, text)
        return re.sub(r"!([^!\s]{1,200})!", self._variable, text) if self._delayed else text

    def _variable(self, found: re.Match[str]) -> str:
        self._scope.budget.spend()
        whole, name = found[0], (found[1] or "").upper()
        if whole in ("%%", "%*"):
            return "%" if whole == "%%" else " ".join(self._arguments)
        if whole.lower() == "%~dp0":
            return ".\\"
        if not name and whole[-1] != "0":
            argument = [*self._arguments[int(whole[-1]) - 1 :], unset(whole)][0]
            return argument.strip('"') if "~" in whole else argument
        if not name or ":" in name or name in ("ERRORLEVEL", "RANDOM", "NUMBER_OF_PROCESSORS", "DATE", "TIME"):
            return unknown(whole)
        value = self._scope.get(name)
        return _FOLDERS.get(name, unset(whole)) if value is None else " ".join(items(value))

    def _perform(self, raw: str) -> None:
        scope = self._scope
        if self._loops:
            raw = re.sub(r"%%(~[a-z]{0,8})?[A-Za-z]", lambda name: unknown(name[0]), raw)
        line = re.sub(
            r'("[^"]*+"?)|\^(.)|(<\w[\w ./:-]{0,80}>)|[0-9]?[<>]>?\s*+(?:&[0-9]|"[^"]*+"|\S*+)',
            _plain,
            self._filled(raw),
        )
        scope.budget.spend(len(line))
        if setting := re.fullmatch(r"(?is)set\s++(?:/([ap])\s*+)?(.*)", line):
            self._set((setting[1] or "").lower(), setting[2])
        elif nested := _NESTED.fullmatch(line):
            _Script(_unwrapped(nested[1].strip()).replace("%", "%%"), scope, delayed=False).run()
        elif jump := re.match(r"(?i)goto\s*+:?(\S+)|exit\b", line):
            scope.leave(f":{(jump[1] or 'eof').lower()}")
        elif call := re.match(r"(?i)call\s++:(\S+)(.*)", line):
            self._call(call[1].lower(), re.findall(r'(?:"[^"]*+"?|\S)+', call[2]))
        elif include := re.fullmatch(r'(?i)call\s++"?([^"]+\.(?:bat|cmd))"?\s*', line):
            scope.includes(shown(include[1]))
        elif words := split_windows(
            re.sub(r'(?i)^start\s++"[^"]*+"(?=\s++[^\s-])', "start", line)
        ):  # without its title
            scope.start(words)
            folder = re.match(r'(?i)start\s++(?:"[^"]*+"\s++)?(?:/\w++\s++)*?/d\s*+("[^"]*+"|\S++)', line)
            if folder and scope.last:
                scope.last.folder = joined(scope.last.folder, folder[1].strip('"'))

    def _set(self, mode: str, text: str) -> None:
        if text.startswith('"'):
            text = text[1:].rpartition('"')[0] or text[1:]
        elif not mode and text != text.rstrip() and not re.search(r"[=\s]--?[A-Za-z]", text):  # flags may need theirs
            text = text.rstrip()
            self._scope.repaired("Spaces at the end of a set line, which cmd keeps in the value, were trimmed.")
        name, equals, value = text.partition("=")
        name = name.strip()
        if not equals:
            return
        if mode == "a" and is_known(value):
            value = re.sub(r"[A-Za-z_]\w*", lambda word: self._filled(f"%{word[0]}%"), value)
            value = (
                f"{self._filled(f'%{name[:-1].strip()}%')} {name[-1]} ({value})"
                if name.endswith(tuple("+-*/"))
                else value
            )
            name = name.rstrip("+-*/ ")
        key = name.upper()
        self._scope.variables[key] = (
            unknown(f"%{name}%, which is typed in") if mode == "p" else calculated(value) if mode else value
        )
        if value:
            self._scope.export(key, name)

    def _call(self, label: str, arguments: list[str]) -> None:
        if label not in self._labels or label in self._active:
            return
        first = self._labels[label]
        last = min((end for end in self._ends if end >= first), default=len(self._lines) - 1)
        self._scope.budget.spend(len(self._ends))
        self._called.update(range(first, last + 1))
        outer, self._arguments = self._arguments, arguments
        self._active.add(label)
        self._scope.until(":eof", lambda: [line() for line in self._lines[first : last + 1]])
        self._active.remove(label)
        self._arguments = outer


def _plain(found: re.Match[str]) -> str:
    """Return quoted text as it is, an escaped character without its caret, and nothing for a redirection."""
    return unknown(found[3]) if found[3] else found[1] or found[2] or ""


def _unwrapped(command: str) -> str:
    """Return what `cmd /c` runs: the line without its outer quotes, unless they belong to the program's path."""
    if not command.startswith('"') or re.match(r'(?i)"[^"&]+\.exe"', command):
        return command
    head, _, tail = command[1:].rpartition('"')
    return (head + tail).replace('\\"', '"') if head.count('"') == head.count('\\"') else head + tail
