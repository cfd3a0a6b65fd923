"""Text in which some parts, called gaps, are unknown: `$(nproc)`, for example, or a variable that is never set.

A gap is written into the text itself, in a form that no quoting or splitting disturbs, so it arrives in whichever flag
depends on it and can be named there. Real text cannot hold a NUL, so it cannot forge one.
"""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

Value = str | list[str] | dict[str, "Value"]

GAP = re.compile("\0([ux])([0-9a-f]*)\0")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
}


def unknown(what: str) -> str:
    """Return a gap for a value that only running the script would tell."""
    return _gap("x", what)


def unset(name: str) -> str:
    """Return a gap for a variable or argument that is never set. Defaults and conditions take it as empty."""
    return _gap("u", name)


def is_known(text: str) -> bool:
    return "\0" not in text


def condition_text(text: str) -> str | None:
    """Return the text as a condition sees it when the script has no arguments, or None if that is unknown."""
    text = GAP.sub(lambda gap: "" if gap[1] == "u" else gap[0], text)
    return text if is_known(text) else None


def shown(text: str) -> str:
    """Return the text for a message, with each gap replaced by its name."""
    return GAP.sub(lambda gap: bytes.fromhex(gap[2]).decode(errors="replace"), text).replace("\0", "")


def as_variables(text: str) -> str:
    """Return the text with each gap as `${NAME}`, for a parser that refuses NUL."""
    return GAP.sub(lambda gap: "${" + re.sub(r"\W", "_", shown(gap[0]).strip("${}")) + "}", text)


def items(value: Value) -> list[str]:
    return value if isinstance(value, list) else [value if isinstance(value, str) else unknown("a table")]


def merged_value(name: str, values: Sequence[Value]) -> Value:
    """Return the value of a variable that has one of several: the words that all begin with, and then a gap."""
    if all(value == values[0] for value in values):
        return values[0]
    is_list = any(isinstance(value, list) for value in values)
    rows = [items(value) if is_list else items(value)[0].split(" ") for value in values]
    shared = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*rows, strict=False))]
    rests = dict.fromkeys(shown(" ".join(row[len(shared) :])) or "nothing" for row in rows)
    choices = "" if any("by a condition" in rest for rest in rests) else f"{' or '.join(rests)}, "
    words = [*shared, unknown(f"{name} ({choices}by a condition)")]
    return words if is_list else " ".join(words)


def calculated(expression: str) -> str:
    """Return the result of integer arithmetic with + - * / % and brackets, or a gap for anything else."""
    if re.fullmatch(r"[0-9\s()+*/%-]{1,200}", expression):
        try:
            return str(_number(ast.parse(" ".join(expression.split()), mode="eval").body))
        except (SyntaxError, KeyError, ZeroDivisionError):
            pass
    return unknown(expression)


def compared(left: str | None, comparison: str, right: str | None) -> bool | None:
    """Compare two values by `eq`, `ne`, `lt`, `le`, `gt` or `ge`. Return None if the result is unknown."""
    if left is None or right is None:
        return None
    if all(re.fullmatch(r"-?[0-9]{1,18}", side) for side in (left, right)):
        return bool(getattr(operator, comparison)(int(left), int(right)))
    return (left == right) == (comparison == "eq") if comparison in ("eq", "ne") else None


def negated(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def any_true(truths: Sequence[bool | None]) -> bool | None:
    return True if True in truths else None if None in truths else False


def all_true(truths: Sequence[bool | None]) -> bool | None:
    return False if False in truths else None if None in truths else True


def _gap(kind: str, what: str) -> str:
    words = " ".join(shown(what[:2000]).split())
    return f"\0{kind}{(words if len(words) <= 120 else words[:119] + '…').encode(errors='replace').hex()}\0"


def _number(node: ast.expr) -> int:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.BinOp(left, sign, right):
            return int(_OPERATORS[type(sign)](_number(left), _number(right)))
        case ast.UnaryOp(sign, operand):
            return int(_OPERATORS[type(sign)](_number(operand)))
    raise SyntaxError
