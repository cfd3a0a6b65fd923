"""What PowerShell's expressions and arguments stand for."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from llamadial.zoo.importers.scope import Scope
from llamadial.zoo.importers.shell.powershell_tokens import VARIABLE, Token, split_at, statements, tokens_of, unquoted
from llamadial.zoo.importers.values import (
    Value,
    all_true,
    any_true,
    calculated,
    compared,
    condition_text,
    items,
    negated,
    unknown,
    unset,
)

_BUILT_IN: dict[str, Value] = {
    "TRUE": "True",
    "FALSE": "False",
    "NULL": "",
    "ARGS": [],
    "PSSCRIPTROOT": ".",
    "PWD": ".",
}
_BUILT_IN |= dict.fromkeys(("HOME", "ENV:USERPROFILE", "ENV:HOME"), "~")
_BUILT_IN |= {name: unknown(f"${name}") for name in ("_", "LASTEXITCODE", "ENV:NUMBER_OF_PROCESSORS")}
_COMPARISONS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
_LEVELS = (
    ("??",),
    ("-or",),
    ("-and",),
    _COMPARISONS,
    ("+", "-"),
    ("*", "/"),
    ("-join", "-split", "-f"),
)  # loosest first
_IN_TEXT = re.compile(rf"`(?s:.)|{VARIABLE}|\$\((?:[^()]|\([^()]*+\))*+\)")


def variable_key(token_text: str) -> str:
    return re.sub(r"^(SCRIPT|GLOBAL|USING):", "", token_text.strip("$@{}").upper())


def truth(value: Value) -> bool | None:
    text = condition_text(" ".join(items(value))) if not isinstance(value, dict) else "True"
    return None if text is None else text not in ("", "0", "False")


def text_of(value: Value) -> str:
    return " ".join(items(value))


class Evaluator:
    def __init__(self, scope: Scope, block: Callable[[Sequence[Token]], Value]) -> None:
        self._scope = scope
        self._block = block  # reads statements and gives their output

    def variable(self, text: str) -> Value:
        value = self._scope.get(key := variable_key(text))
        return _BUILT_IN.get(key, unset(text)) if value is None else value

    def expression(self, tokens: Sequence[Token]) -> Value:
        self._scope.budget.spend(16 * len(tokens))
        for signs in _LEVELS:
            if places := [index for index, token in enumerate(tokens) if index and token.key in signs]:
                value = self.expression(tokens[: places[0]])
                for start, end in zip(places, [*places[1:], len(tokens)], strict=True):
                    value = combined(value, tokens[start].key, self.expression(tokens[start + 1 : end]))
                    self._scope.budget.spend(len(value))
                return value
        if any(token.key == "," for token in tokens):
            return [item for part in split_at(tokens, ",") for item in items(self.expression(part))]
        if tokens and tokens[0].key in ("-not", "!"):
            return _boolean(negated(truth(self.expression(tokens[1:]))))
        return self._term(tokens) if tokens else ""

    def arguments(self, tokens: Sequence[Token]) -> list[Value]:
        """Return the values after a command's name, up to any redirection. `a, b` is one value, a list."""
        runs: list[list[Token]] = []
        for token in tokens:
            if token.key == ">":
                runs = runs[:-1] if token.glued else runs
                break
            if runs and (token.glued or "," in (token.key, runs[-1][-1].key)):
                runs[-1].append(token)
            else:
                runs.append([token])
        return [self._argument(run) for run in runs]

    def _argument(self, run: list[Token]) -> Value:
        if any(token.key == "," for token in run) and not all(token.glued for token in run[1:]):
            return [item for part in split_at(run, ",") for item in items(self._argument(part))]
        if run[0].kind == "splat":
            return self.variable(run[0].text)
        if run[0].kind in ("variable", "(", "@(", "$(") and all(t.kind in ("member", "[", "(") for t in run[1:]):
            return self._term(run)
        if run[0].kind in ("literal", "text") and any(token.key == "," for token in run):
            return self.expression(run)
        evaluated = ("literal", "text", "here", "variable", "$(")
        return "".join(text_of(self._atom(t)) if t.kind in evaluated else t.text.replace("`", "") for t in run)

    def _term(self, tokens: Sequence[Token]) -> Value:
        typed = "".join(token.text if token.glued else f" {token.text}" for token in tokens)
        if tokens[0].kind == "[" and tokens[1:]:
            if re.fullmatch(r"(?i)::IsNullOr(Empty|WhiteSpace)", tokens[1].text):
                return _boolean(compared(condition_text(text_of(self.expression(tokens[2:]))), "eq", ""))
            if tokens[1].key == "::new" and "List" in tokens[0].text:
                return []
            return self._term(tokens[1:])  # a cast
        value = self._atom(tokens[0])
        for before, token in pairwise(tokens):
            if token.text.lower() == ".split":
                continue
            if before.text.lower() == ".split":
                value = combined(value, "-split", self.expression(token.inner) or " ")
            elif token.kind in ("member", "["):
                name = token.text[1:] if token.kind == "member" else text_of(self.expression(token.inner))
                value = _member(value, name, typed)
            elif token.text != "()":
                return unknown(typed)
        return value

    def _atom(self, token: Token) -> Value:
        match token.kind:
            case "literal" | "here" if not token.text.startswith('@"'):
                return unquoted(token)
            case "text" | "here":
                return _IN_TEXT.sub(self._in_text, unquoted(token))
            case "variable":
                return self.variable(token.text)
            case "(" | "$(":
                return self._block(token.inner)
            case "@(":
                return items(self._block(token.inner))
            case "@{":
                entries = [entry for entry in statements(token.inner) if entry[2:] and entry[1].key == "="]
                return {text_of(self._argument(entry[:1])): self._block(entry[2:]) for entry in entries}
        if number := re.fullmatch(r"(-?[0-9]{1,12}(?:\.[0-9]+)?)|([0-9]{1,9})kb", token.key):
            return number[1] or str(int(number[2]) * 1024)
        return unknown(token.text)

    def _in_text(self, found: re.Match[str]) -> str:
        if found[0][0] == "`":
            return {"n": "\n", "t": "\t", "\n": " "}.get(found[0][1], found[0][1])
        if found[0][1] == "(":
            return text_of(self._block(tokens_of(found[0][2:-1], self._scope.budget)))
        return text_of(self.variable(found[0]))


def _boolean(state: bool | None) -> str:
    return unknown("a condition") if state is None else str(state)


def _member(value: Value, name: str, typed: str) -> Value:
    if isinstance(value, dict) and condition_text(name) is not None:
        if name.lower() in ("keys", "getenumerator"):
            return list(value) if name.lower() == "keys" else value
        return next((item for key, item in value.items() if key.lower() == name.lower()), unset(typed))
    if isinstance(value, list) and condition_text("".join(value)) is not None:
        if name.lower() in ("count", "length"):
            return str(len(value))
        if re.fullmatch("[0-9]{1,4}", name):
            return [*value[int(name) :], unset(typed)][0]
    return value if name.lower() in ("tostring", "toarray", "path", "ispresent") else unknown(typed)


def combined(left: Value, sign: str, right: Value) -> Value:
    first, second = text_of(left), text_of(right)
    match sign:
        case "??":
            return right if condition_text(first) == "" else left
        case "-or" | "-and":
            return _boolean((any_true if sign == "-or" else all_true)([truth(left), truth(right)]))
        case "-join" if len(second) < 20:
            return second.join(items(left))
        case "-split" if second in (" ", r"\s+", ","):
            return [part for part in re.split(second, first) if part]
        case "-f" if len(first) * len(second) < 10**6:
            return re.sub(r"\{([0-9])\}", lambda place: [*items(right)[int(place[1]) :], unknown(first)][0], first)
        case "+" if isinstance(left, list):
            return left + items(right)
        case "+" if not (first.isdigit() and second.isdigit()):
            return first + second
        case "+" | "-" | "*" | "/":
            return calculated(f"{first} {sign} {second}")
        case _ if sign in _COMPARISONS:
            sides = [text and text.lower() for text in (condition_text(first), condition_text(second))]
            return _boolean(compared(sides[0], sign[1:], sides[1]))
    return unknown(f"{first} {sign} {second}")
