"""Finds the commands of a PowerShell script."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from llamadial.zoo.importers.folders import joined
from llamadial.zoo.importers.scope import Action, Scope, always
from llamadial.zoo.importers.shell.batch import split_windows
from llamadial.zoo.importers.shell.powershell_tokens import Token, split_at, statements, tokens_of
from llamadial.zoo.importers.shell.powershell_values import Evaluator, combined, text_of, truth, variable_key
from llamadial.zoo.importers.values import Value, compared, condition_text, is_known, items, unknown, unset

_OUTPUT = "the result of an if"  # a variable's key, so that branches merge it like any other
_SWITCHES = ("nonewwindow", "wait", "passthru", "resolve", "usenewenvironment", "loaduserprofile")


def read(text: str, scope: Scope) -> None:
    script = _Script(scope)
    script.block(tokens_of(text, scope.budget))
    for name in list(script.functions):  # as in a profile
        if name not in script.called:
            scope.maybe(False, partial(script.call, name, []))


class _Script:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._values = Evaluator(scope, self.block)
        self._given: tuple[dict[str, Value], list[Value]] = {}, []  # the arguments of the function being read
        self.functions: dict[str, list[Token]] = {}
        self.called: set[str] = set()

    def block(self, tokens: Sequence[Token]) -> Value:
        """Read statements, and give what they would output."""
        self._scope.budget.spend(16 * len(tokens))
        outputs = [output for part in statements(tokens) if (output := self._statement(part)) is not None]
        return outputs[0] if len(outputs) == 1 else [item for output in outputs for item in items(output)]

    def call(self, name: str, arguments: list[Value]) -> None:
        parts = self.functions.pop(name)  # taken out, so that it cannot call itself
        self._given = _bound(arguments)
        for part in parts:
            if part.kind == "(":
                self._parameters(part)
            else:
                self._scope.until("return", partial(self.block, part.inner))
        self.functions[name] = parts
        self.called.add(name)

    def _statement(self, tokens: list[Token]) -> Value | None:
        scope, keys = self._scope, [token.key for token in tokens]
        bodies = [token.inner for token in tokens if token.kind == "{"]
        match keys:
            case [*attributes, "param", "("] if set(attributes) <= {"["}:
                self._parameters(tokens[-1])
            case ["function", _, *_]:
                self.functions[keys[1]] = tokens[2:]
            case ["if", "(", *_]:
                return self._branches(self._if(tokens))
            case ["switch", *_, "(", "{"]:
                return self._branches(self._switch(tokens))
            case ["foreach", "(", "{"] if tokens[1].inner[2:]:
                scope.until("break", partial(self._foreach, tokens[1].inner, bodies[0]))
            case ["try", "{", *_]:
                self.block(bodies[0])
            case ["return" | "break" | "continue" | "exit" | "throw", *_]:
                self.block(tokens[1:])
                scope.leave(keys[0])
            case ["variable", "member", "("] if tokens[1].text.lower() in (".add", ".addrange"):
                self._assign(tokens[:1], "+=", self.block(tokens[2].inner))
            case ["[", "variable", "member", "("] if tokens[0].text.lower() == "[void]":
                self._statement(tokens[1:])
            case _:
                return self._assignment_or_pipeline(tokens, keys)
        return None

    def _assignment_or_pipeline(self, tokens: list[Token], keys: list[str]) -> Value | None:
        sign = next((index for index, key in enumerate(keys) if key not in ("[", "variable", "member")), 0)
        if "variable" in keys[:sign] and keys[sign] in ("=", "+=", "-=", "*=", "/="):
            self._assign(tokens[keys.index("variable") : sign], keys[sign], self.block(tokens[sign + 1 :]))
            return None
        for token in tokens:
            if token.kind == "{":  # a loop's, a job's or a cmdlet's
                self._scope.maybe(None, partial(self._scope.until, "break", partial(self.block, token.inner)))
        first, *later = split_at(tokens, "|") or [tokens]
        if later and [token.key for token in later[0]] == ["out-null"]:
            self._statement(first)
            return None
        is_command = first[0].key == "&" or (first[0].kind == "word" and not re.match(r"-?[0-9]|-not$", first[0].key))
        value = self._command(first) if is_command or first[0].key == "/" else self._values.expression(first)
        return unknown(" ".join(token.text for token in tokens[:30])) if later else value

    def _assign(self, target: list[Token], sign: str, value: Value) -> None:
        scope, key = self._scope, variable_key(target[0].text)
        if sign != "=":
            value = combined(self._values.expression(target), sign[0], value)
        if target[1:]:
            table = self._values.variable(target[0].text)
            name = target[1].text[1:] if target[1].kind == "member" else text_of(self.block(target[1].inner))
            value = table | {name: value} if isinstance(table, dict) and not target[2:] else unknown(target[0].text)
        scope.variables[key] = value
        if key.startswith("ENV:"):
            scope.export(key, target[0].text.strip("${}")[4:])

    def _parameters(self, group: Token) -> None:
        named, positional = self._given
        self._given = {}, []
        for part in split_at([token for token in group.inner if token.key != "\n"], ","):
            keys = [token.key for token in part]
            if "variable" not in keys:
                continue
            name, *rest = part[keys.index("variable") :]
            key = variable_key(name.text)
            if key.lower() in named or positional:
                self._scope.variables[key] = named[key.lower()] if key.lower() in named else positional.pop(0)
            else:
                self._scope.variables[key] = self._values.expression(rest[1:]) if rest else unset(name.text)

    def _if(self, tokens: list[Token]) -> list[tuple[Callable[[], bool | None], list[Token]]]:
        def holds(condition: Token) -> bool | None:
            return truth(self.block(condition.inner))

        pairs = [(before, body) for before, body in pairwise(tokens) if body.kind == "{"]
        return [(always if before.key == "else" else partial(holds, before), body.inner) for before, body in pairs]

    def _switch(self, tokens: list[Token]) -> list[tuple[Callable[[], bool | None], list[Token]]]:
        subject = condition_text(text_of(self.block(tokens[-2].inner))) if len(tokens) == 3 else None

        def matches(label: Token) -> bool | None:
            text = condition_text(text_of(self._values.arguments([label])[0])) if label.kind != "{" else None
            return compared(subject and subject.lower(), "eq", text and text.lower())

        arms = [token for token in tokens[-1].inner if token.key not in ("\n", ";")]
        pairs = sorted(zip(arms[::2], arms[1::2], strict=False), key=lambda pair: pair[0].key == "default")
        return [(always if label.key == "default" else partial(matches, label), body.inner) for label, body in pairs]

    def _branches(self, branches: list[tuple[Callable[[], bool | None], list[Token]]]) -> Value:
        scope = self._scope

        def body_of(tokens: list[Token]) -> Action:
            def run() -> None:
                output = self.block([token for token in tokens if token.key != "break"])
                scope.variables[_OUTPUT] = output

            return run

        scope.variables[_OUTPUT] = []
        scope.choose([(condition, body_of(tokens)) for condition, tokens in branches])
        return scope.variables.pop(_OUTPUT, [])

    def _foreach(self, head: list[Token], body: list[Token]) -> None:
        scope, collection = self._scope, self.block(head[2:])

        def once(value: Value) -> None:
            scope.variables[variable_key(head[0].text)] = value
            scope.until("continue", partial(self.block, body))

        if isinstance(collection, dict):
            for name, value in collection.items():
                once({"Key": name, "Name": name, "Value": value})
        elif all(map(is_known, items(collection))):
            for item in items(collection):
                once(item)
        else:
            scope.maybe(None, partial(once, unknown(head[0].text)))

    def _command(self, tokens: list[Token]) -> Value | None:
        typed = " ".join(token.text for token in tokens[:30])
        values = self._values.arguments([token for token in tokens if token.key != "&" and token.text != "--%"])
        if not values:
            return None
        program, (named, positional) = text_of(values[0]).lower(), _bound(values[1:])
        paths = [*(named[name] for name in ("path", "literalpath", "childpath") if name in named), *positional]
        if program in self.functions:
            self.call(program, values[1:])
        elif program in ("join-path", "resolve-path", "convert-path"):
            return "\\".join(text_of(part).rstrip("\\/") for part in paths)
        elif program == "new-object" and "List" in typed:
            return []
        elif program in ("start-process", "start", "saps"):
            file = named.get("filepath") or (positional.pop(0) if positional else "")
            line = next(
                (named[name] for name in ("argumentlist", "args") if name in named), positional[:1] and positional[0]
            )
            self._scope.start([text_of(file), *split_windows(text_of(line or ""))])
            if self._scope.last and "workingdirectory" in named:
                self._scope.last.folder = joined(self._scope.last.folder, text_of(named["workingdirectory"]))
        elif program in ("invoke-expression", "iex"):
            self.block(tokens_of(text_of(named.get("command") or [*positional, ""][0]), self._scope.budget))
        elif program == "." and values[1:] and text_of(values[1]).endswith(".ps1"):
            self._scope.includes(typed[2:])
        elif words := [_as_received(item) for value in values for item in items(value) if item]:
            self._scope.start(words)
        return None if program.startswith("write-") else unknown(typed)


def _bound(arguments: list[Value]) -> tuple[dict[str, Value], list[Value]]:
    """Return a cmdlet's named and positional arguments."""
    named: dict[str, Value] = {}
    positional: list[Value] = []
    awaited = None
    for value in arguments:
        is_name = isinstance(value, str) and re.fullmatch(r"-[A-Za-z]+", value)
        if isinstance(value, dict):
            named |= {name.lower(): item for name, item in value.items()}
        elif is_name:
            named[is_name[0][1:].lower()] = "True"
        elif awaited:
            named[awaited] = value
        else:
            positional.append(value)
        awaited = is_name[0][1:].lower() if is_name and is_name[0][1:].lower() not in _SWITCHES else None
    return named, positional


def _as_received(word: str) -> str:
    """Return a word as the program gets it. Windows PowerShell does not escape the quotes in an argument."""
    if '\\"' in word:
        return word.replace('\\"', '"')
    return word[1:-1] if re.fullmatch(r'"[^"]+"', word) else word
