"""Works out the values that a program writes down: texts, lists and tables, and the few functions that join them.

It reads a syntax tree, which Python's parser or `nix` gives, and runs nothing. Whatever else there is becomes a gap.
"""

import ast
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from itertools import count

from llamadial.zoo.format.safe_yaml import Tree
from llamadial.zoo.importers.formats.services import Fields
from llamadial.zoo.importers.formats.tree import plain
from llamadial.zoo.importers.scope import Budget
from llamadial.zoo.importers.values import calculated, compared, condition_text, is_known, unknown, unset

_UNCHANGED = re.compile(  # functions that give their last argument back, as far as a command line can tell
    r"str|int|float|list|tuple|Path|fspath|expanduser|abspath|realpath|normpath|resolve|absolute|as_posix|strip"
    r"|copy|dedent|which|toString|toJSON|dumps|flatten|concatLists|mk(If|Force|Default|Merge)|getExe'"
)
_PRINTS = re.compile(r"print|log|debug|info|warn(ing)?|error|exit|write|ArgumentParser|.*(Error|Exception)")
_SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Div: "/", ast.Mod: "%"}
_COMPARISONS: dict[type, str] = {ast.Eq: "eq", ast.NotEq: "ne", ast.Is: "eq", ast.IsNot: "ne", ast.Gt: "gt"}
_COMPARISONS |= {ast.GtE: "ge", ast.Lt: "lt", ast.LtE: "le"}
_LONGEST_TEXT = 2**20

Function = Callable[[list[Tree], Fields], Tree]


class Evaluator:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.variables: Fields = {"__name__": "__main__", ".environ": {}}  # `.name` is any attribute, or an option
        self.functions: dict[str, Function] = {}
        self.handed: list[Tree] = []  # to functions that are not known, one of which may start it

    def value(self, node: ast.AST | None) -> Tree:
        found = self._value(node)
        self.budget.spend(len(found) if isinstance(found, str) else 32 * len(found or ""))
        return found

    def truth(self, node: ast.AST) -> bool | None:
        return _truth(self.value(node))

    def define(self, name: str, parameters: ast.arguments, body: Callable[[], Tree]) -> None:
        def call(arguments: list[Tree], keywords: Fields) -> Tree:
            names = [one.arg for one in parameters.args if one.arg not in ("self", "cls")]
            if parameters.kwonlyargs and not names and arguments and isinstance(arguments[0], dict):
                keywords = arguments[0]  # as Nix passes them
            defaults = dict(zip(names[::-1], parameters.defaults[::-1], strict=False))
            defaults |= {
                one.arg: node for one, node in zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True) if node
            }
            outer, _ = dict(self.variables), self.functions.pop(name, None)  # taken out, so that it cannot call itself
            self.budget.spend(8 * len(outer))
            self.variables |= {key: unknown(key) for key in names} | {
                key: self.value(node) for key, node in defaults.items()
            }
            self.variables |= dict(zip(names, arguments, strict=False)) | keywords
            result = body()
            self.variables = outer | {key: value for key, value in self.variables.items() if key.startswith(".")}
            self.functions[name] = call
            return result

        self.functions[name] = call

    def assign(self, target: ast.expr, value: Tree) -> None:
        match target:
            case ast.Name(name):
                self.variables[name] = value
            case ast.Attribute(_, name):
                self.variables[f".{name}"] = value
            case ast.Subscript(owner, key) if isinstance(table := self.value(owner), dict):
                self.assign(owner, table | {text_of(self.value(key)): value})
            case ast.Tuple(targets):
                for index, one in enumerate(targets):
                    known = isinstance(value, list) and len(value) == len(targets)
                    self.assign(one, items_of(value)[index] if known else unknown(ast.unparse(one)))

    def each(self, target: ast.expr, source: Tree) -> Iterator[None]:
        """Bind a loop's variable to one item after another."""
        for item in items_of(source):
            self.assign(target, item)
            yield

    def _value(self, node: ast.AST | None) -> Tree:
        match node:
            case None:
                return None
            case ast.Constant(constant):
                return plain(constant)
            case ast.Name(name):
                return self._copied(self.variables.get(name, unknown(name)))
            case ast.NamedExpr(ast.Name(name), ast.Lambda(parameters, body)):
                self.define(name, parameters, lambda: self.value(body))
                return None
            case ast.NamedExpr(ast.Name(name), value):
                self.variables[name] = self.value(value)
                return self.variables[name]
            case ast.FormattedValue(value) | ast.Await(value) | ast.Lambda(_, value):
                return self.value(value)
            case ast.JoinedStr(parts):
                return "".join(text_of(self.value(part)) for part in parts)
            case ast.List(elements) | ast.Tuple(elements):
                return self._items(elements)
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]) if not loop.ifs:
                return [self.value(item) for _ in self.each(loop.target, self.value(loop.iter))]
            case ast.Dict(keys, values):
                return self._table(keys, values)
            case ast.Attribute(owner, name):
                table = self.value(owner)
                known = table if isinstance(table, dict) else {}
                return (
                    known[name]
                    if name in known
                    else self._copied(self.variables.get(f".{name}", unknown(_label(node))))
                )
            case ast.Subscript(owner, index):
                return _item(self.value(owner), self.value(index), unknown(_label(node)))
            case ast.BinOp(left, sign, right):
                return combined(self.value(left), sign, self.value(right))
            case ast.Call():
                return self._call(node)
        return self._logic(node)

    def _copied(self, value: Tree) -> Tree:
        """Return a copy of a variable's value, charging its size to the budget so that none can double without end."""
        self.budget.spend(len(value or ""))
        for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            self._copied(part)
        return value

    def _logic(self, node: ast.AST) -> Tree:
        truth = None
        match node:
            case ast.UnaryOp(ast.USub(), operand):
                return "-" + text_of(self.value(operand))
            case ast.IfExp(test, body, other) if (chosen := self.truth(test)) is not None:
                return self.value(body if chosen else other)
            case ast.BoolOp(sign, [*earlier, last]):
                for value in map(self.value, earlier):
                    if _truth(value) in (None, isinstance(sign, ast.Or)):
                        return value
                return self.value(last)
            case ast.UnaryOp(ast.Not(), operand) if (truth := self.truth(operand)) is not None:
                truth = not truth
            case ast.Compare(left, [sign], [right]) if type(sign) in _COMPARISONS:
                one, another = (condition_text(text_of(self.value(side))) for side in (left, right))
                truth = compared(one, _COMPARISONS[type(sign)], another)
        return unknown(_label(node)) if truth is None else str(truth).lower()

    def _items(self, elements: list[ast.expr]) -> list[Tree]:
        found: list[Tree] = []
        for element in elements:
            found += items_of(self.value(element.value)) if isinstance(element, ast.Starred) else [self.value(element)]
        return found

    def _table(self, keys: list[ast.expr | None], values: list[ast.expr]) -> Fields:
        table: Fields = {}
        for key, node in zip(keys, values, strict=True):
            name, value = text_of(self.value(key)), self.value(node)
            if isinstance(node, ast.Call) and _label(node.func).endswith("mkOption") and isinstance(value, dict):
                self.variables |= {f".{name}": value["default"]} if "default" in value else {}
            else:
                _merge(table, value if key is None and isinstance(value, dict) else {name: value}, self.budget)
        return table

    def _call(self, node: ast.Call) -> Tree:
        name = _label(node.func).rpartition(".")[2]
        if name in ("map", "mapAttrs") and len(node.args) == 2:
            return self._mapped(node.args[0], self.value(node.args[1]))
        owner = self.value(node.func.value) if isinstance(node.func, ast.Attribute) else None
        arguments = self._items(node.args)
        keywords = self._table(
            [ast.Constant(one.arg) if one.arg else None for one in node.keywords], [one.value for one in node.keywords]
        )
        if name in self.functions and not _label(node.func).startswith("subprocess."):
            return self.functions[name](arguments, keywords)
        if name == "add_argument" and arguments:
            option = (
                text_of(keywords.get("dest") or max(map(text_of, arguments), key=len)).lstrip("-").replace("-", "_")
            )
            default = {"store_true": "false", "store_false": "true"}.get(text_of(keywords.get("action")))
            self.variables[f".{option}"] = keywords.get("default", default or unset(f"the argument {option}"))
            return None
        if (known := _known_call(name, _label(node.func), owner, arguments, keywords)) is not None:
            return known
        if not _PRINTS.fullmatch(name):
            is_spread = name.startswith(("create_subprocess_exec", "execl"))
            env = keywords.pop("env", self.variables[".environ"])
            self.handed += ({"env": env, "args": one} for one in ([arguments] if is_spread else [*arguments, keywords]))
        return keywords if keywords and name[:1].isupper() and not arguments else unknown(f"{_label(node.func)}()")

    def _mapped(self, function: ast.expr, source: Tree) -> Tree:
        if isinstance(function, ast.Lambda):
            self.value(ast.NamedExpr(ast.Name(name := f"the function {id(function)}"), function))
        elif (name := _label(function)) not in self.functions:
            return source if _UNCHANGED.fullmatch(name.rpartition(".")[2]) else unknown(f"{name}()")
        call = self.functions[name]
        found: Tree = (
            {key: call([key, value], {}) for key, value in source.items()}
            if isinstance(source, dict)
            else [call([item], {}) for item in items_of(source)]
        )
        if isinstance(function, ast.Lambda):
            del self.functions[name]
        return found


def _known_call(name: str, whole: str, owner: Tree, arguments: list[Tree], keywords: Fields) -> Tree:
    match name, arguments:
        case "getenv" | "get", [str(key), *default] if name == "getenv" or whole.endswith("environ.get"):
            return default[0] if default else unset(f"${key}")
        case "get", [key, *default] if isinstance(owner, dict):
            return _item(owner, key, default[0] if default else "") or ""
        case "items" | "values", [] if isinstance(owner, dict):
            return [[key, value] if name == "items" else value for key, value in owner.items()]
        case "dict", _:
            return combined(arguments[0] if arguments else {}, ast.BitOr(), keywords)
        case "format", _ if isinstance(owner, str) and owner:
            return _formatted(r"\{(\w*+)(?::[^{}]*+)?\}", owner, arguments, keywords)
        case "home", []:
            return "~"
        case "join", [list(words)] if isinstance(owner, str) and is_known(owner) and len(owner) < 10:
            return owner.join(map(text_of, words))
        case "concatStringsSep", [str(between), list(words)] if len(between) < 10:
            return between.join(map(text_of, words))
        case "join" | "escapeShellArgs", [list(words)]:
            return shlex.join(map(text_of, words))
        case "join" | "Path", [_, _, *_]:
            return posixpath.join(*map(text_of, arguments))
        case "quote" | "escapeShellArg", [str(word)]:
            return shlex.quote(word)
        case "split", [str(line)] if whole == "shlex.split":
            return line
        case "split", [] if isinstance(owner, str):
            return list[Tree](owner.split())
        case "optionals" | "optional" | "optionalString" | "optionalAttrs", [test, value] if _truth(test) is not None:
            return value if _truth(test) else "" if name == "optionalString" else []
        case "fetchurl", [{"url": str(url)}]:
            return url.partition("?")[0].rpartition("/")[2]
        case "mkOption", [option]:
            return option
        case "toString", [list(words)]:
            return " ".join(map(text_of, words))
        case _ if _UNCHANGED.fullmatch(name):
            return arguments[-1] if arguments else keywords or owner
    return None


def _formatted(field: str, template: str, values: list[Tree], named: Fields) -> str:
    places, table = count(), {str(number): value for number, value in enumerate(values)} | named
    if len(re.findall(field, template)) * max(map(len, map(text_of, table.values())), default=0) > _LONGEST_TEXT:
        return unknown("a text that is too long")
    return re.sub(field, lambda found: text_of(table.get(found[1] or str(next(places)), found[0])), template)


def combined(left: Tree, sign: ast.operator, right: Tree) -> Tree:
    if isinstance(sign, ast.Mod) and isinstance(left, str) and "%" in left:
        return _formatted(r"%(?:\((\w++)\))?[sdif]", left, items_of(right), right if isinstance(right, dict) else {})
    if isinstance(left, dict) or isinstance(right, dict):
        sides = (side if isinstance(side, dict) else {text_of(side): "true"} if side else {} for side in (left, right))
        return {key: value for side in sides for key, value in side.items()}
    if isinstance(left, list) or isinstance(right, list):
        return items_of(left) + items_of(right) if isinstance(sign, ast.Add) else unknown("a repeated list")
    one, other, symbol = text_of(left), text_of(right), _SIGNS.get(type(sign), "?")
    if symbol in "+/" and not (one.isdigit() and other.isdigit()):
        return one + other if symbol == "+" else f"{one}/{other}"
    if isinstance(sign, ast.Pow) and other.isdigit() and len(other) < 3:
        return calculated("*".join([one[:20]] * int(other)) or "1")
    return calculated(f"{one} {symbol} {other}")


def text_of(value: Tree) -> str:
    return value or "" if value is None or isinstance(value, str) else unknown("a list or a table")


def items_of(value: Tree) -> list[Tree]:
    return list(value) if isinstance(value, list | dict) else [value] if value else []


def _truth(value: Tree) -> bool | None:
    if not isinstance(value, str):
        return bool(value)
    return None if (text := condition_text(value)) is None else text not in ("", "0", "false")


def _item(owner: Tree, index: Tree, otherwise: Tree) -> Tree:
    if isinstance(owner, list):
        owner = {str(number): item for number, item in enumerate(owner)}
    return owner.get(text_of(index), otherwise) if isinstance(owner, dict) else otherwise


def _merge(table: Fields, more: Fields, budget: Budget) -> None:
    """Merge `more` into the table, since Nix spreads one over several lines, as in `a.b = 1; a.c = 2;`."""
    for key, value in more.items():
        if isinstance(value, dict) and isinstance(before := table.get(key), dict):
            budget.spend(8 * len(before) + 32 * len(value))
            _merge(before := dict(before), value, budget)
            value = before
        table[key] = value


def _label(node: ast.AST) -> str:
    """Return a short name for an expression, to tell the user what was not known."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(owner, name):
            return f"{_label(owner)}.{name}"
        case ast.Subscript(owner) | ast.Call(owner):
            return f"{_label(owner)}[…]" if isinstance(node, ast.Subscript) else f"{_label(owner)}()"
    return "a condition" if isinstance(node, ast.IfExp | ast.Compare) else "an expression"
