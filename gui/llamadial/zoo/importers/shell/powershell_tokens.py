"""Cuts PowerShell into tokens, with what stands in brackets nested under them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from llamadial.zoo.importers.scope import Budget

_SINGLE, _DOUBLE = "'‘’‚‛", '"“”„'
VARIABLE = r"\$(?:\{[^}\n]{1,200}\}|(?i:env:|script:|global:|using:)?\w+)"
_TOKEN = re.compile(
    rf"""(?P<blank>(?:[ \t]|`[ \t]*+\n|`[ \t]++\#.*\n|<\#(?s:.*?)(?:\#>|\Z)|(?<![^\s;({{,])\#.*)++)
    |(?P<here>@(?P<mark>['"])\n(?s:.*?)(?:\n(?P=mark)@|\Z))
    |(?P<literal>[{_SINGLE}](?:[^{_SINGLE}]|[{_SINGLE}]{{2}})*+[{_SINGLE}]?)
    |(?P<text>[{_DOUBLE}](?:\$\([^()\n]{{0,300}}+\)|[^{_DOUBLE}`]|`(?s:.)|[{_DOUBLE}]{{2}})*+[{_DOUBLE}]?)
    |(?P<variable>{VARIABLE})
    |(?P<splat>(?<!\S)@\w+)
    |(?P<member>(?<=[\w)\]}}])\.[A-Za-z]\w*|(?<=["'])\.(?i:split)(?=\())
    |(?P<open>[@$]?[({{]|\[)
    |(?P<close>[)}}\]])
    |(?P<sign>[-+*/]=|[-+*/=,|&!;<>\n](?<!-)|\?\?)
    |(?P<word>(?:[^\s(){{}}\[\]{_SINGLE}{_DOUBLE}$+*/=,|&!;<>`]|`.)++|(?s:.))""",
    re.VERBOSE,
)
_CONTINUES = {",", "|", "+", "=", "+=", "-and", "-or"}


@dataclass(frozen=True)
class Token:
    kind: str  # a group of `_TOKEN`, or the opening bracket
    text: str  # as it was typed
    glued: bool  # no space stands before it
    inner: list["Token"] = field(default_factory=list)

    @property
    def key(self) -> str:
        """Return the text to compare with a keyword or an operator."""
        return self.text.lower() if self.kind in ("word", "sign") else self.kind


def tokens_of(text: str, budget: Budget) -> list[Token]:
    return _group(text, 0, budget, nested=False)[0]


def split_at(tokens: Sequence[Token], *keys: str) -> list[list[Token]]:
    """Split the tokens at the given operators, leaving out empty runs."""
    return [list(run) for divides, run in groupby(tokens, lambda token: token.key in keys) if not divides]


def statements(tokens: Sequence[Token]) -> list[list[Token]]:
    found: list[list[Token]] = []
    for part in split_at(tokens, "\n", ";"):
        if found and (part[0].key in ("else", "elseif", "catch", "finally", "{") or found[-1][-1].key == "param"):
            found[-1] += part
        else:
            found.append(part)
    return found


def unquoted(token: Token) -> str:
    """Return a quoted token's content. Unless the quotes were single, it may still hold variables and escapes."""
    if token.kind == "here":
        return token.text[3:-3]
    return re.sub(
        f"[{_SINGLE}]([{_SINGLE}])" if token.kind == "literal" else f"(?<!`)[{_DOUBLE}]([{_DOUBLE}])",
        r"\1",
        token.text[1:-1],
    )


def _group(text: str, position: int, budget: Budget, nested: bool) -> tuple[list[Token], int]:
    tokens: list[Token] = []
    glued = False
    while found := _TOKEN.match(text, position):
        budget.spend(len(found[0]) + 96)
        kind, position = found.lastgroup or "", found.end()
        if kind == "close" and nested:
            break
        if kind == "open":
            inner, position = _group(text, position, budget, nested=True)
            tokens.append(Token(found[0], text[found.start() : position], glued, inner))
        elif kind != "blank" and not (found[0] == "\n" and tokens and tokens[-1].key in _CONTINUES):
            tokens.append(Token(kind, found[0], glued))
        glued = kind != "blank" and found[0] != "\n"
    return tokens, position
