"""Follows a Python launcher's statements, or a Nix module's bindings, to the values that may start a server."""

import ast
import warnings
from dataclasses import replace

from llamadial.config.options import BY_SPELLING
from llamadial.errors import UserError
from llamadial.zoo.format.safe_yaml import Tree
from llamadial.zoo.importers.formats import nix, tree
from llamadial.zoo.importers.formats.expressions import Evaluator, combined, items_of, text_of
from llamadial.zoo.importers.scope import Budget, Invocation, Scope
from llamadial.zoo.importers.values import Value, is_known, merged_value, unknown

_CHANGES = ("append", "extend", "insert", "update", "remove")


def read_python(text: str, scope: Scope) -> None:
    scope.budget.spend(48 * len(text))  # which bounds the parser's memory
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, MemoryError) as error:
        raise UserError(f"The Python cannot be parsed: {error}.") from error
    program = _Program(scope.budget)
    program.run(module.body)
    for name in [name for name in program.functions if name not in program.called]:
        program.handed.append(program.functions[name]([], {}))
    _search(program, scope)


def read_nix(text: str, scope: Scope) -> None:
    program = Evaluator(scope.budget)
    program.handed.append(program.value(nix.parse(text, scope.budget)))
    _search(program, scope)


def _search(program: Evaluator, scope: Scope) -> None:
    """Find the launches in the arguments of calls or, if those name no model, in the program's variables."""
    first = len(scope.commands)
    for value in program.handed:
        tree.read(value, scope)
    handed = scope.commands[first:]
    if any("gguf" in word.lower() for command in handed for word in command.words):
        return
    for value in program.variables.values():
        tree.read(value, scope)
    rows = [command for command in scope.commands[first + len(handed) :] if command.name]
    if rows and len(handed) == 1:  # one command, filled in from whichever row is chosen
        scope.commands[first:] = [_filled_in(handed[0], row) for row in rows]


def _filled_in(command: Invocation, row: Invocation) -> Invocation:
    """Return the command with a row of settings in place of the flags whose values were unknown."""
    given, words = set(map(BY_SPELLING.get, row.words)) - {None}, list[str]()
    for word in command.words:
        if words and not is_known(word) and BY_SPELLING.get(words[-1]) in given:
            words.pop()
        else:
            words.append(word)
    return replace(row, words=words + row.words[1:])


class _Program(Evaluator):
    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.called: set[str] = set()
        self._result: Tree = None

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.budget.spend()
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self.assign(target, self.value(value))
            case ast.AugAssign(target, sign, value):
                self.assign(target, combined(self.value(target), sign, self.value(value)))
            case ast.Expr(ast.Call(ast.Attribute(target, method), arguments)) if method in _CHANGES:
                self.assign(target, _changed(self.value(target), method, [*map(self.value, arguments)]))
            case ast.Expr(value):
                self.value(value)
            case ast.Return(value):
                self._result = self.value(value) or self._result
            case ast.FunctionDef(name, parameters, body) | ast.AsyncFunctionDef(name, parameters, body):
                self.define(name, parameters, lambda: self._body(name, body))
            case ast.ClassDef(body=body):
                before = set(self.variables)
                self.run(body)
                self.variables |= {f".{name}": self.variables[name] for name in self.variables.keys() - before}
            case ast.If(test, body, other):
                self._choose(self.truth(test), body, other)
            case ast.For(target, source, body):
                for _ in self.each(target, self.value(source)):
                    self.run(body)
            case ast.With(contexts, body):
                for context in contexts:
                    self.value(context.context_expr)
                self.run(body)
            case ast.Try(body=body) | ast.While(body=body):
                self.run(body)

    def _body(self, name: str, statements: list[ast.stmt]) -> Tree:
        self.budget.enter()
        self.called.add(name)
        outer, self._result = self._result, None
        self.run(statements)
        result, self._result = self._result, outer
        return unknown(f"{name}()") if result is None else result

    def _choose(self, truth: bool | None, body: list[ast.stmt], other: list[ast.stmt]) -> None:
        """Evaluate a condition's branches. If it is unknown, whatever they set differently becomes a gap."""
        if truth is not None:
            self.run(body if truth else other)
            return
        self.budget.spend(16 * len(self.variables))
        before = dict(self.variables)
        self.run(body)
        taken, self.variables = self.variables, before
        self.run(other)
        if body and isinstance(body[-1], ast.Return | ast.Raise | ast.Continue):
            return
        for name, value in taken.items():
            if (otherwise := self.variables.setdefault(name, value)) is not value:
                merged = merged_value(name.lstrip("."), [_words(value), _words(otherwise)])
                self.variables[name] = list[Tree](merged) if isinstance(merged, list) else str(merged)


def _changed(owner: Tree, method: str, arguments: list[Tree]) -> Tree:
    match method, arguments:
        case "append", [item]:
            return [*items_of(owner), item]
        case "extend", [more]:
            return items_of(owner) + items_of(more)
        case "insert", [str(place), item] if place.isdecimal() and len(place) < 5:
            return [*items_of(owner)[: int(place)], item, *items_of(owner)[int(place) :]]
        case "update", [more]:
            return combined(owner, ast.BitOr(), more)
    return [*owner, unknown(f"{method}()")] if isinstance(owner, list) else owner


def _words(value: Tree) -> Value:
    return [text_of(item) for item in value] if isinstance(value, list) else text_of(value)
