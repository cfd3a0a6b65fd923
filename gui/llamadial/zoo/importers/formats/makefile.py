"""Fills in a Makefile's variables, and reads each recipe as a shell script."""

import re

from llamadial.zoo.importers.scope import Scope
from llamadial.zoo.importers.shell import script
from llamadial.zoo.importers.values import (
    all_true,
    any_true,
    compared,
    condition_text,
    items,
    merged_value,
    negated,
    unknown,
    unset,
)

_ASSIGNMENT = re.compile(r"\s*+((?:export\s++|override\s++)*+)([\w.-]++)\s*+(:{1,3}|[?+!]|)=\s*+(.*)")
_RULE = re.compile(r"([^\s:#=][^:#=]*+)::?(?!=)(.*)")
_CONDITION = re.compile(r"""\s*+(else\s*+)?(?:if(n?)(eq|def)\b\s*+(.*))?""")
_REFERENCE = re.compile(r"\$(?:([({])|(.))")

Variables = dict[str, str]  # as they were written, since make fills them in late


def read(text: str, outer: Scope) -> None:
    make = _Makefile(outer)
    text = re.sub(r"(?ms)^define\s++(\w++)[ \t:=]*+\n(.*?)(?:\nendef|\Z)", lambda m: make.define(m[1], m[2]), text)
    for line in re.sub(r"[ \t]*+\\[ \t]*+\n[ \t]*+", " ", text).split("\n"):
        outer.budget.spend(len(line))
        make.take(line)
    for target, lines in make.recipes.items():
        variables = make.variables | make.own.get(target, {})
        scope = Scope(outer.budget, {name: make.filled(f"$({name})", variables) for name in make.exported})
        scope.used, scope.unresolved = outer.used, list(outer.unresolved)
        script.read("bash", "\n".join(make.filled(line, variables).lstrip("@-+ \t") for line in lines), scope)
        for command in scope.commands:
            command.heading = target
        outer.commands += scope.commands


class _Makefile:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.variables: Variables = {"HOME": "~", "CURDIR": ".", "PWD": "."}
        self.own: dict[str, Variables] = {}  # by target
        self.exported: list[str] = []
        self.recipes: dict[str, list[str]] = {}
        self._target = ""
        self._branches: list[
            tuple[bool | None, bool | None]
        ] = []  # of each open `if`: is this branch, or an earlier, taken

    def define(self, name: str, body: str) -> str:
        self.variables[name] = body
        return ""

    def take(self, line: str) -> None:
        bare = re.sub(r"(?<!\\)#.*", "", line).strip()
        if bare == "endif":
            del self._branches[-1:]
        elif bare and not line.startswith("\t") and (condition := _CONDITION.fullmatch(bare)):
            self._branch(*condition.groups(""))
        elif not bare or any(taken is False for taken, _ in self._branches):
            return
        elif self._target and line[0] in " \t" and (line[0] == "\t" or not self._branches):
            self.recipes.setdefault(self._target, []).append(line)
        elif assignment := _ASSIGNMENT.fullmatch(bare):
            self._target = ""
            self._assign(self.variables, *assignment.groups())
        elif included := re.fullmatch(r"[-s]?include\s++(.*)", bare):
            self._scope.includes(included[1][:200])
        elif bare.startswith("export "):
            self.exported += bare.split()[1:]
        elif rule := _RULE.fullmatch(bare):
            self._target = rule[1].strip()
            if assignment := _ASSIGNMENT.fullmatch(rule[2]):
                self._assign(self.own.setdefault(self._target, {}), *assignment.groups())
                return
            needs, _, recipe = rule[2].partition(";")
            self.own.setdefault(self._target, {}).setdefault("<", "".join(needs.split()[:1]))
            self.recipes.setdefault(self._target, []).append(recipe)

    def filled(self, text: str, variables: Variables, within: tuple[str, ...] = ()) -> str:
        parts, position = list[str](), 0
        while found := _REFERENCE.search(text, position):
            end = _closing(text, found.end()) if found[1] else found.end()
            self._scope.budget.enter(end - position)
            name = self.filled(text[found.end() : end - 1], variables, within) if found[1] else found[2]
            parts += text[position : found.start()], "$" if name == "$" else self._value(name, variables, within)
            position = end
        self._scope.budget.spend(len(text) - position)
        return "".join(parts) + text[position:]

    def _value(self, name: str, variables: Variables, within: tuple[str, ...]) -> str:
        function, _, argument = name.partition(" ")
        if function in ("strip", "abspath", "realpath"):
            return argument.strip()
        if (
            function in ("or", "if")
            and (test := condition_text((choices := [*argument.split(",", 2), "", ""])[0])) is not None
        ):
            return (choices[1] if test.strip() else choices[2]) if function == "if" else test.strip() or choices[1]
        if function == "call":
            name, *arguments = map(str.strip, argument.split(","))
            variables = variables | {str(number): text for number, text in enumerate(arguments, 1)}
        if name in variables and name not in within:
            return self.filled(variables[name], variables, (*within, name))
        return "." if name == "shell pwd" else (unknown if argument else unset)(f"$({name})")

    def _assign(self, variables: Variables, keywords: str, name: str, operator: str, value: str) -> None:
        before = variables.get(name, self.variables.get(name))
        if operator == "+" and before:
            value = f"{before} {value}"
        elif operator == "?" and before is not None:
            value = before
        elif operator.startswith(":"):
            value = self.filled(value, self.variables | variables).replace("$", "$$")
        elif operator == "!":
            value = unknown(f"$(shell {value})")
        is_open = any(taken is None for taken, _ in self._branches)
        self._scope.budget.spend(len(value))
        variables[name] = items(merged_value(name, [before or "", value]))[0] if is_open else value
        self.exported += [name] * ("export" in keywords)

    def _branch(self, is_else: str, is_not: str, test: str, operands: str) -> None:
        earlier = self._branches.pop()[1] if is_else and self._branches else False
        truth: bool | None = True
        if test == "def":
            truth = bool(self.variables.get(operands))
        elif test:
            sides = [*self.filled(operands, self.variables).strip("()").split(",", 1), unknown(operands)]
            truth = compared(condition_text(sides[0].strip()), "eq", condition_text(sides[1].strip()))
        truth = negated(truth) if is_not else truth
        self._branches.append((all_true([truth, negated(earlier)]), any_true([truth, earlier])))


def _closing(text: str, start: int) -> int:
    """Return the position at which the bracket that was opened before `start` closes."""
    depth = 1
    for bracket in re.compile(r"[(){}]").finditer(text, start):
        depth += 1 if bracket[0] in "({" else -1
        if depth == 0:
            return bracket.end()
    return len(text)
