"""The words of a POSIX shell: where they end, and what their quotes and variables stand for."""

import re
from collections.abc import Iterator
from itertools import groupby

from llamadial.zoo.importers.scope import Budget, Scope
from llamadial.zoo.importers.values import calculated, condition_text, is_known, items, unknown, unset

Pieces = list[str | None]  # None divides words

_CLOSERS = {"'": "'", "$'": "'", '"': '"', "`": "`", "${": "}", "$(": ")", "(": ")"}
_INSIDE = {  # what matters within each construct
    "'": re.compile("'"),
    "$'": re.compile(r"\\.|'", re.DOTALL),
    "`": re.compile(r"\\.|`", re.DOTALL),
    '"': re.compile(r'\\.|\$[({]|["`]', re.DOTALL),
    "${": re.compile(r"""\\.|\$[({]|["'}]""", re.DOTALL),
    "$(": re.compile(r"""\\.|\$\{|["'()]""", re.DOTALL),
}
_PIECE = re.compile(r"""\\.|\$[({']|["'`]|\$(?:[A-Za-z_]\w*|[0-9@*#?!$])|[^\\$"'`]+|.""", re.DOTALL | re.ASCII)
_PARAMETER = re.compile(r"([#!]?)([A-Za-z_]\w*|[0-9]{1,4}|[@*#])(?:\[([^]]*)\])?(?:(:?[-=+?]|,,|\^\^)(.*))?", re.DOTALL)
_INTERPOLATION = re.compile(r"\$(?:[${]|[A-Za-z_][A-Za-z0-9_]*)")
_C_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|[ntrs\\'\"])")
_BRACES = re.compile(r"(?<![$\\])\{(?:(-?[0-9]{1,9})\.\.(-?[0-9]{1,9})(?:\.\.-?([0-9]{1,9}))?|([^{},]*+,[^{}]*+))\}")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "s": " "}


def construct_end(text: str, position: int, opener: str, budget: Budget) -> int | None:
    """Return the end of the quote or bracket whose content begins at `position`, or None if it is never closed."""
    while found := _INSIDE.get(opener, _INSIDE["$("]).search(text, position):
        budget.spend(found.end() - position)
        position = found.end()
        if found[0] == _CLOSERS[opener]:
            return position
        if found[0] in _CLOSERS:
            position = construct_end(text, position, found[0], budget) or position
    budget.spend(len(text) - position)
    return None


def unescaped(text: str) -> str:
    """Undo the backslash escapes of C, as $'…' and systemd do. Others, such as a regex's, stay."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16) or 32) if code[0] == "x" else _LETTERS.get(code, code)

    return _C_ESCAPE.sub(character, text)


def fields(word: str, scope: Scope) -> list[str]:
    """Return the arguments that one word expands to."""
    groups = groupby(_pieces(word, scope), lambda piece: piece is not None)
    return ["".join(filter(None, group)) for is_text, group in groups if is_text]


def listed(words: list[str], scope: Scope) -> list[str]:
    """Return the items of a loop or an array, expanding `{1..3}` and `{a,b}`."""
    return [field for word in words for one in _unbraced(word, scope.budget) for field in fields(one, scope)]


def _unbraced(word: str, budget: Budget) -> Iterator[str]:
    budget.spend(len(word))
    if re.search("[\"'`(]", word) or not (found := _BRACES.search(word)):
        yield word
        return
    first, last, step, listing = found.groups("")
    for choice in listing.split(",") if listing else _counted(first, last, int(step or 1) or 1):
        yield from _unbraced(word[: found.start()] + choice + word[found.end() :], budget)


def _counted(first: str, last: str, step: int) -> Iterator[str]:
    width = max(len(first), len(last)) if any(re.match("-?0[0-9]", end) for end in (first, last)) else 0
    sign = 1 if int(first) <= int(last) else -1
    return (str(number).zfill(width) for number in range(int(first), int(last) + sign, sign * step))


def expanded(word: str, scope: Scope, quoted: bool = False) -> str:
    """Expand a word without splitting it, as an assignment does. With `quoted`, it stands in double quotes."""
    return "".join(" " if piece is None else piece for piece in _pieces(word, scope, quoted, split=False))


def interpolated(text: str, scope: Scope) -> str:
    """Fill in variables as Compose and Dockerfiles do, where quotes are plain text and $$ is a dollar sign."""
    parts, position = list[str](), 0
    while found := _INTERPOLATION.search(text, position):
        end = _brace_end(text, found.end(), scope.budget) if found[0] == "${" else found.end()
        variable = text[found.start() : end]
        parts += text[position : found.start()], "$" if variable == "$$" else expanded(variable, scope, quoted=True)
        position = end
    return "".join(parts) + text[position:]


def interpolated_words(words: list[str], scope: Scope) -> list[str]:
    """Fill in the variables in a command's words, unless it is `sh -c`, which will do so itself."""
    return (
        words
        if re.fullmatch(r"-l?c", "".join(words[1:2])) and words[0].endswith("sh")
        else [interpolated(word, scope) for word in words]
    )


def _brace_end(text: str, position: int, budget: Budget) -> int:
    depth = 1
    for brace in re.compile("[{}]").finditer(text, position):
        budget.spend()
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    return len(text)


def arithmetic(expression: str, scope: Scope) -> str:
    def number(name: re.Match[str]) -> str:
        return items(scope.get(name[0]) or unset(name[0]))[0]

    text = expanded(expression, scope)
    return calculated(re.sub(r"[A-Za-z_]\w*", number, text) if is_known(text) else text)


def _pieces(text: str, scope: Scope, quoted: bool = False, split: bool = True) -> Pieces:
    pieces: Pieces = []
    position = 0
    while found := _PIECE.match(text, position):
        piece, position = found[0], found.end()
        scope.budget.spend(len(piece))
        if piece in _CLOSERS and piece != "(" and not (quoted and piece in ("'", "$'", '"')):
            end = construct_end(text, position, piece, scope.budget)
            inside, position = text[position : (end or 1) - 1], end or position
            pieces += _construct(piece, inside, scope, quoted, split) if end else [unknown(f"an unclosed {piece}")]
        elif piece[0] == "\\" and piece[1:]:
            pieces += [] if piece[1] == "\n" else [piece if quoted and piece[1] not in '$`"\\' else piece[1]]
        elif piece[0] == "$" and piece[1:] and piece != "$'":
            pieces += _parameter(piece[1:], scope, quoted, split)
        else:
            pieces += [piece] if quoted else _spread(piece, split)
    return pieces


def _construct(opener: str, inside: str, scope: Scope, quoted: bool, split: bool) -> Pieces:
    match opener:
        case "'":
            return [inside]
        case "$'":
            return [unescaped(inside)]
        case '"':
            return _pieces(inside, scope, quoted=True) if inside else [""]
        case "${":
            return _parameter(inside, scope, quoted, split)
    if inside.lstrip().startswith("#"):  # the idiom for a comment within a continued command
        return []
    if opener == "$(" and inside.startswith("(") and inside.endswith(")"):
        return [arithmetic(inside, scope)]
    return [unknown(f"$({inside})")]


def _parameter(inside: str, scope: Scope, quoted: bool, split: bool) -> Pieces:
    parts = _PARAMETER.fullmatch(inside)
    if not parts or parts[1] == "!":
        return [unknown(f"${{{inside}}}")]
    counted, name, index, operator, word = parts.groups("")
    values = _values(name, expanded(index, scope), scope)
    state = condition_text("".join(values))
    if counted:
        return [unknown(f"${{{inside}}}") if state is None else str(len(values if index else state))]
    absent = state == "" and (operator.startswith(":") or values != [""])
    sign = operator.lstrip(":")
    if sign == "+" and state is None:
        return [unknown(f"${{{inside}}}")]
    if sign == "=" and absent:
        values = [expanded(word, scope, quoted and '"' not in word)]
        scope.variables[name] = values[0]
    elif sign == ("-" if absent else "+"):
        pieces = _pieces(word, scope, quoted and not word.startswith('"'), split and not quoted)
        return pieces or ([""] if quoted and "@" not in (name, index) else [])
    elif sign == "+":
        return [""] if quoted else []
    elif sign in (",,", "^^") and all(map(is_known, values)):
        values = [value.lower() if sign == ",," else value.upper() for value in values]
    if quoted and "*" in (name, index):
        return [" ".join(values)]
    return [piece for value in values for piece in (None, *_spread(value, split and not quoted))][1:]


def _values(name: str, index: str, scope: Scope) -> list[str]:
    arguments = items(scope.get("@") or []) if name in "@*#" or name.isdigit() else []
    if name in ("@", "*", "#"):
        return [str(len(arguments))] if name == "#" else arguments
    if name.isdigit():
        return [unknown("$0")] if name == "0" else arguments[int(name) - 1 : int(name)] or [unset(f"${name}")]
    value = scope.get(name)
    if value is None:
        return ["~" if name == "HOME" else "." if name == "PWD" else unset(f"${name}")]
    if index in ("@", "*", ""):  # a bare $array is all of it in zsh, and nobody writes it for bash's first item
        return items(value)
    if re.fullmatch(r"[0-9]{1,4}", index):
        return items(value)[int(index) :][:1] or [unset(f"${name}")]
    return [unknown(f"${{{name}[{index}]}}")]


def _spread(text: str, split: bool) -> Pieces:
    if not split:
        return [text]
    return [piece for word in re.split(r"[ \t\n]+", text) for piece in (None, word or None)][1:]
