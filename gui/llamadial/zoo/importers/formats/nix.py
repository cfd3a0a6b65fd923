"""Nix's syntax as Python's syntax tree, so that one evaluator serves both."""

import ast
import re

from llamadial.errors import UserError
from llamadial.zoo.importers.scope import Budget

_BLANK = re.compile(r"(?:\s++|#.*|/\*(?s:.*?)(?:\*/|\Z))*+")
_TOKEN = re.compile(
    r"[\w.~+-]{0,99}+(?:/[\w.+-]++)++|<[\w/-]++>|[0-9][0-9.]*+|[A-Za-z_][\w'-]*+|''|\$\{|\.\.\.|[-+/|&=!<>]{1,2}+(?<!=-)|.|\Z"
)
_STRING_PARTS = {
    '"': re.compile(r'\\(.)|(\$\{)|(")|([^\\$"]++|.)', re.DOTALL),
    "''": re.compile(r"''\\?((?<=\\).|[$'])|(\$\{)|('')|([^$']++|.)", re.DOTALL),
}
_PATTERN = re.compile(
    r"\s*+(?:#.*\s*+)*+(?:[\w'-]++\s*+[,?}]|\.\.\.|\}\s*+[:@])"
)  # what follows `{` in a function's head
_OPERATORS: dict[str, ast.operator] = {"+": ast.Add(), "++": ast.Add(), "//": ast.BitOr(), "*": ast.Mult()}
_OPERATORS |= {"-": ast.Sub(), "/": ast.Div()} | dict.fromkeys(
    ("&&", "||", "->", "|>", "?", "<", ">", "<=", ">="), ast.MatMult()
)
_ENDS = ("", ";", ",", ")", "]", "}", "=", "then", "else", "in", "==", "!=", "or", *_OPERATORS)
_CONSTANTS = {"true": True, "false": False, "null": None}


def parse(text: str, budget: Budget) -> ast.expr:
    """Parse a whole Nix file, or some bindings cut out of one, into a Python syntax tree."""
    is_cut = re.match(r"""[\w".-]++\s*+=""", text[_skip(text, 0) :])
    return _Parser(f"{{{text}\n}}" if is_cut else text, budget).expression()


class _Parser:
    def __init__(self, text: str, budget: Budget) -> None:
        self._text, self._budget, self._at = text, budget, 0

    def expression(self) -> ast.expr:
        if self._take("let"):
            bindings = self._bindings("in")
            return _after(bindings, self.expression())
        if self._take("with", "assert"):
            self._until(";")
            return self.expression()
        if self._take("if"):
            test, body = self._until("then"), self._until("else")
            is_check = self._peek() in ("throw", "abort")
            choice = ast.IfExp(test, body, self.expression())
            return body if is_check else choice
        if (parameters := self._parameters()) is not None:
            body = self.expression()
            if isinstance(body, ast.Lambda) and parameters.args and body.args.args:
                parameters.args, body = parameters.args + body.args.args, body.body
            return ast.Lambda(parameters, body)
        left = self._application()
        while sign := self._take(*_OPERATORS):
            left = ast.BinOp(left, _OPERATORS[sign], self._application())
        if sign := self._take("==", "!="):
            return ast.Compare(left, [ast.Eq() if sign == "==" else ast.NotEq()], [self.expression()])
        return left

    def _parameters(self) -> ast.arguments | None:
        parameters = ast.arguments([], [], None, [], [], None, [])
        start, first = self._at, self._take()
        if re.fullmatch(r"[\w'-]+", first) and self._take(":"):
            parameters.args.append(ast.arg(first))
            return parameters
        first = self._take() if self._take("@") else first
        if first != "{" or not _PATTERN.match(self._text, self._at):
            self._at = start
            return None
        while (name := self._take()) not in ("}", ""):
            if name not in (",", "..."):
                parameters.kwonlyargs.append(ast.arg(name))
                parameters.kw_defaults.append(self.expression() if self._take("?") else None)
        if self._take("@"):
            self._take()
        self._expect(":")
        return parameters

    def _application(self) -> ast.expr:
        if sign := self._take("!", "-"):
            return ast.UnaryOp(ast.Not() if sign == "!" else ast.USub(), self._application())
        function, arguments = self._selection(), []
        while self._peek() not in _ENDS:
            arguments.append(self._selection())
        return ast.Call(function, arguments, []) if arguments else function

    def _selection(self) -> ast.expr:
        node = self._atom()
        while self._take("."):
            key = self._key()
            node = ast.Attribute(node, str(key.value)) if isinstance(key, ast.Constant) else ast.Subscript(node, key)
        if self._take("or"):
            owner = node.value if isinstance(node, ast.Attribute) else node
            key = ast.Constant(node.attr if isinstance(node, ast.Attribute) else "")
            return ast.Call(ast.Attribute(owner, "get"), [key, self._selection()], [])
        return node

    def _atom(self) -> ast.expr:
        match token := self._take():
            case '"' | "''":
                return self._string(token)
            case "(" | "${":
                return self._until(")" if token == "(" else "}")
            case "[":
                elements = []
                while not self._take("]"):
                    elements.append(self._selection())
                return ast.List(elements)
            case "{" | "rec":
                is_recursive = self._take("{") if token == "rec" else ""
                bindings = self._bindings("}")
                table = ast.Dict(
                    [path[0] for path, _ in bindings], [_nested(path[1:], value) for path, value in bindings]
                )
                return _after(bindings, table) if is_recursive else table
        if not re.match(r"[\w.~/<]", token):
            raise self._broken()
        if token in _CONSTANTS or not re.fullmatch(r"[A-Za-z_][\w'-]*", token):
            return ast.Constant(_CONSTANTS.get(token, token))
        return ast.Name(token)

    def _bindings(self, end: str) -> list[tuple[list[ast.expr], ast.expr]]:
        found: list[tuple[list[ast.expr], ast.expr]] = []
        while not self._take(end):
            if self._take("inherit"):
                owner = self._atom() if self._peek() == "(" else None
                while (name := self._take()) not in (";", ""):
                    found.append(([ast.Constant(name)], ast.Attribute(owner, name) if owner else ast.Name(name)))
                continue
            path = [self._key()]
            while self._take("."):
                path.append(self._key())
            self._expect("=")
            found.append((path, self._until(";")))
        return found

    def _key(self) -> ast.expr:
        is_computed, node = self._peek() == "${", self._atom()
        return ast.Constant(node.id) if isinstance(node, ast.Name) and not is_computed else node

    def _string(self, quote: str) -> ast.expr:
        parts: list[ast.expr] = []
        while part := _STRING_PARTS[quote].match(self._text, self._at):
            self._budget.spend()
            self._at = part.end()
            if part[3]:
                return ast.JoinedStr(parts)
            text = part[4] or {"n": "\n", "t": "\t"}.get(part[1], part[1])
            parts.append(self._until("}") if part[2] else ast.Constant(text))
        raise self._broken()

    def _until(self, end: str) -> ast.expr:
        node = self.expression()
        self._expect(end)
        return node

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._broken()

    def _peek(self) -> str:
        self._at = _skip(self._text, self._at)
        token = found[0] if (found := _TOKEN.match(self._text, self._at)) else ""
        self._budget.spend(len(token))
        return token

    def _take(self, *wanted: str) -> str:
        token = self._peek()
        if wanted and token not in wanted:
            return ""
        self._at += len(token)
        return token

    def _broken(self) -> UserError:
        return UserError(f"The Nix cannot be parsed on line {self._text.count(chr(10), 0, self._at) + 1}.")


def _skip(text: str, position: int) -> int:
    return blank.end() if (blank := _BLANK.match(text, position)) else position


def _nested(path: list[ast.expr], value: ast.expr) -> ast.expr:
    return ast.Dict([path[0]], [_nested(path[1:], value)]) if path else value


def _after(bindings: list[tuple[list[ast.expr], ast.expr]], body: ast.expr) -> ast.expr:
    """Return the body preceded by its bindings, each after those that it uses, since Nix allows any order."""
    named = {
        str(path[0].value): _nested(path[1:], value) for path, value in bindings if isinstance(path[0], ast.Constant)
    }
    steps: list[ast.expr] = []

    def bind(name: str) -> None:
        if (value := named.pop(name, None)) is not None:
            for used in [node.id for node in ast.walk(value) if isinstance(node, ast.Name)]:
                bind(used)
            steps.append(ast.NamedExpr(ast.Name(name), value))

    for name in list(named):
        bind(name)
    return ast.Subscript(ast.List([*steps, body]), ast.Constant(len(steps)))
