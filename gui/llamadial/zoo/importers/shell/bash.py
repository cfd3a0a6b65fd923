"""Finds the commands of a bash, zsh or POSIX shell script."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial

from llamadial.zoo.importers.scope import FOLDERS, Scope, always
from llamadial.zoo.importers.shell.bash_tokens import HERE_DOCUMENT, OPERATORS, tokens_of
from llamadial.zoo.importers.shell.bash_words import arithmetic, expanded, fields, listed
from llamadial.zoo.importers.values import (
    all_true,
    any_true,
    compared,
    condition_text,
    is_known,
    items,
    negated,
    shown,
    unknown,
)

Step = Callable[[], bool | None]  # reads one command, and gives whether it would succeed

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^]]*\])?(\+?)=(.*)", re.DOTALL | re.ASCII)
_DECLARERS = ("export", "local", "declare", "readonly", "typeset")
_STATUS = dict.fromkeys((":", "true", "cd", "pushd", "echo", "printf", "mkdir", "set", "sleep"), True)
_STATUS |= {"false": False, "getopts": False}


def read(text: str, scope: Scope) -> None:
    script = _Script(tokens_of(text, scope.budget), scope)
    script.block()()
    for name in list(script.functions):  # as in a .bashrc
        if name not in script.called:
            scope.maybe(False, partial(script.call, name, []))


class _Script:
    """Each parsing method takes one construct off the tokens, and returns the step that reads it."""

    def __init__(self, tokens: list[str], scope: Scope) -> None:
        self._tokens = tokens[::-1]
        self._scope = scope
        self.functions: dict[str, Step] = {}
        self.called: set[str] = set()

    def block(self, *ends: str) -> Step:
        steps = []
        while self._tokens and self._tokens[-1] not in ends:
            if self._tokens[-1] in OPERATORS - {"("}:
                self._tokens.pop()
            else:
                steps.append(self._chain())
        return lambda: [True, *(step() for step in steps)][-1]

    def call(self, name: str, arguments: list[str]) -> None:
        body, scope = self.functions.pop(name), self._scope  # taken out, so that it cannot call itself
        outer, scope.variables["@"] = scope.variables.get("@", []), arguments
        scope.until("return", body)
        scope.variables["@"], self.functions[name] = outer, body
        self.called.add(name)

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens and (not wanted or self._tokens[-1] in wanted) else ""

    def _words(self, *ends: str) -> list[str]:
        words = []
        while self._tokens and self._tokens[-1] not in (ends or OPERATORS):
            words.append(self._tokens.pop())
        return words

    def _enclosed(self, end: str) -> Step:
        body = self.block(end)
        self._take()
        return body

    def _skip_lines(self) -> None:
        while self._take("\n", ";"):
            pass

    def _chain(self) -> Step:
        first, links = self._command(), []
        while operator := self._take("&&", "||", "|"):
            self._skip_lines()
            links.append((operator, self._command()))

        def run() -> bool | None:
            status = first()
            for operator, step in links:
                status = self._linked(status, operator, step)
            return status

        return run

    def _linked(self, status: bool | None, operator: str, step: Step) -> bool | None:
        if operator == "|":
            return step()
        both = [status]
        self._scope.maybe(status if operator == "&&" else negated(status), lambda: both.append(step()))
        return all_true(both) if operator == "&&" else any_true(both)

    def _command(self) -> Step:
        match self._take("if", "case", "for", "select", "while", "until", "{", "(", "[[", "!", "function"):
            case "if":
                return self._if()
            case "case":
                return self._case()
            case "for" | "select" as keyword:
                return self._for(keyword)
            case "while" | "until" as keyword:
                condition, body = self._enclosed("do"), self._enclosed("done")
                rounds = partial(self._scope.until, "break", partial(self._scope.until, "continue", body))
                return lambda: self._scope.maybe(False if condition() is (keyword == "until") else None, rounds)
            case "{":
                return self._enclosed("}")
            case "(":
                return partial(self._subshell, self._enclosed(")"))
            case "[[":
                words = [word for word in self._words("]]") if word != "\n"]
                self._take()
                return lambda: _test([expanded(word, self._scope) for word in words])
            case "!":
                step = self._command()
                return lambda: negated(step())
            case "function":
                return self._function()
        if self._tokens[-3:-1] == [")", "("] and not self._tokens[-1].endswith("="):
            return self._function()
        return self._simple()

    def _subshell(self, body: Step) -> bool | None:
        folders = self._scope.variables.get(FOLDERS, "")
        status = body()
        self._scope.variables[FOLDERS] = folders
        return status

    def _if(self) -> Step:
        branches: list[tuple[Step, Step]] = []
        keyword = "if"
        while keyword in ("if", "elif", "else"):
            branches.append((always if keyword == "else" else self._enclosed("then"), self.block("elif", "else", "fi")))
            keyword = self._take()
        return lambda: self._scope.choose(branches)

    def _case(self) -> Step:
        subject, branches = self._take(), list[tuple[Step, Step]]()

        def matches(patterns: list[str]) -> bool | None:
            text = expanded(subject, self._scope)
            return any_true([_matches(text, expanded(pattern, self._scope)) for pattern in patterns])

        self._take("in")
        self._skip_lines()
        while self._tokens and not self._take("esac"):
            patterns = [word for word in self._words(")") if word not in OPERATORS]
            branches.append((always if patterns == ["*"] else partial(matches, patterns), self.block(";;", "esac")))
            self._take(";;")
            self._skip_lines()
        return lambda: self._scope.choose(branches)

    def _for(self, keyword: str) -> Step:
        name, scope = self._take(), self._scope
        words = self._words() if self._take("in") else ['"$@"']
        self._skip_lines()
        self._take("do")
        body = self._enclosed("done")

        def rounds(values: list[str]) -> None:
            for value in values:
                scope.variables[name] = value
                scope.until("continue", body)

        def run() -> None:
            values = listed(words, scope)
            if keyword == "for" and name.isidentifier() and not any(re.search("[\0*?{]", v) for v in values):
                scope.until("break", partial(rounds, values))
            else:
                scope.maybe(None, lambda: scope.until("break", partial(rounds, [unknown(f"${name}")])))

        return run

    def _function(self) -> Step:
        name = self._take()
        if self._take("("):
            self._take(")")
        self._skip_lines()
        body = self._command()
        return lambda: self.functions.update({name: body})

    def _simple(self) -> Step:
        words = self._words()
        if words and words[-1].endswith("=") and self._take("("):
            elements = [word for word in self._words(")") if word not in OPERATORS]
            self._take()
            return partial(self._assign, words[-1], elements)
        return partial(self._run, words)

    def _assign(self, word: str, elements: list[str] | None = None) -> bool:
        scope = self._scope
        if parts := _ASSIGNMENT.fullmatch(word):
            name, index, adds, text = parts.groups("")
            before = items(scope.get(name) or []) if adds or index else []
            if elements is not None:
                scope.variables[name] = before + listed(elements, scope)
            elif index:
                scope.variables[name] = [unknown(f"${name}")]
            else:
                scope.variables[name] = "".join(before[:1]) + expanded(text, scope)
        return True

    def _run(self, words: list[str]) -> bool | None:
        scope = self._scope
        for word in words:
            if word.startswith(HERE_DOCUMENT):
                scope.documents.append(word[3:] if word[2] == "'" else expanded(word[3:], scope, quoted=True))
        count = next((index for index, word in enumerate(words) if not _ASSIGNMENT.fullmatch(word)), len(words))
        if count == len(words) or words[0] in _DECLARERS:
            for word in words:
                self._assign(word)
                if words[0] == "export" or "-x" in words[:2]:
                    scope.export(word.partition("=")[0], word.partition("=")[0])
            return None if any(re.search(r"\$\(|`", word) for word in words) else True
        if words[0].startswith("$(("):
            return _arithmetic_test(words[0][3:-2], scope)
        env = {word.partition("=")[0]: expanded(word.partition("=")[2], scope) for word in words[:count]}
        arguments = [
            field for word in words[count:] if not word.startswith(HERE_DOCUMENT) for field in fields(word, scope)
        ]
        return self._perform(arguments, env) if arguments else True

    def _perform(self, words: list[str], env: dict[str, str]) -> bool | None:
        scope = self._scope
        match words:
            case [name, *arguments] if name in self.functions:
                self.call(name, arguments)
            case ["[", *condition, "]"] | ["test", *condition]:
                return _test(condition)
            case ["return" | "break" | "continue" as jump, *_]:
                scope.leave(jump)
            case ["exit", *_]:
                scope.stop()
            case ["shift", *count]:
                scope.variables["@"] = items(scope.get("@") or [])[2 if count == ["2"] else 1 :]
            case ["set", "--", *arguments]:
                scope.variables["@"] = arguments
            case ["unset", *names]:
                for name in names:
                    scope.variables.pop(name, None)
            case ["read" | "mapfile" | "readarray", *names] | ["printf", "-v", *names]:
                scope.variables |= {name: unknown(f"${name}") for name in names if name.isidentifier()}
            case ["source" | ".", file, *_] if re.search(r"[\0/]|\.\w", file) and not re.search(
                "setvars|activate", file
            ):
                scope.includes(shown(file))
            case ["exec", _, *_]:
                scope.start(words, env)
                scope.stop()
            case _:
                scope.start(words, env)
        return _STATUS.get(words[0])


def _matches(text: str, pattern: str) -> bool | None:
    subject = condition_text(text)
    if subject is None or not is_known(pattern) or len(subject) + len(pattern) > 1000:
        return None
    return fnmatchcase(subject, pattern) if "[" not in pattern or len(pattern) < 50 else None


def _test(words: list[str]) -> bool | None:
    for joiner, combine in ("||", any_true), ("-o", any_true), ("&&", all_true), ("-a", all_true):
        if joiner in words[1:] and "(" not in words:
            middle = words.index(joiner, 1)
            return combine([_test(words[:middle]), _test(words[middle + 1 :])])
    match words:
        case ["!", *rest] if rest:
            return negated(_test(rest))
        case ["-z", text]:
            return compared(condition_text(text), "eq", "")
        case ["-n", text] | [text]:
            return compared(condition_text(text), "ne", "")
        case ["-f" | "-e" | "-d", text] if condition_text(text) == "":
            return False
        case [left, "=" | "==" | "!=" as sign, right]:
            return negated(_matches(left, right)) if sign == "!=" else _matches(left, right)
        case [left, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" as sign, right]:
            return compared(condition_text(left), sign[1:], condition_text(right))
    return None


def _arithmetic_test(expression: str, scope: Scope) -> bool | None:
    signs = {"==": "eq", "!=": "ne", "<=": "le", ">=": "ge", "<": "lt", ">": "gt"}
    left, sign, right = [*re.split(f"({'|'.join(signs)})", expression, maxsplit=1), "!=", "0"][:3]
    if changed := re.match(r"\s*(\w+)\s*(\+\+|--|[-+*/]?=)", left):
        scope.variables[changed[1]] = unknown(f"(({expression}))")
    return compared(condition_text(arithmetic(left, scope)), signs[sign], condition_text(arithmetic(right, scope)))
