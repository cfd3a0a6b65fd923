"""The table of llama-server flags, from `resources/flags.yaml`."""

import math
import re
from collections.abc import Mapping
from typing import Literal

import msgspec

from llamadial.base.stored import resource
from llamadial.base.units import parse_tokens
from llamadial.errors import UserError

Role = Literal["tuning", "model", "prompt", "runs", "exposes", "secret", "writes", "reads", "downloads", "exits"]
FlagGroup = Literal[
    "model", "projector", "draft", "to-ram", "placement", "devices", "fitting", "cache", "cpu", "loading", "address",
    "credential", "router",
]  # fmt: skip
SHORT_COUNT = re.compile(r"[0-9]{1,7}(\.[0-9]{1,3})?[kKmM]|[0-9]{1,3}(,[0-9]{3}){1,3}")
_TRUE = {"true", "on", "enabled", "1", "yes"}
_FALSE = {"false", "off", "disabled", "0", "no"}


class Option(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    flags: tuple[str, ...]
    role: Role
    negated: tuple[str, ...] = ()
    kind: Literal["switch", "toggle", "int", "layers", "number", "path", "pair", "text"] = "switch"
    choices: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    repeats: Literal["commas", "words", "max"] | None = None
    tokens: bool = False
    fork: str | None = None
    group: FlagGroup | None = None
    within: tuple[int, int] = (-(2**31), 2**31 - 1)  # std::stoi's
    never: int | None = None


OPTIONS = resource("flags.yaml", dict[str, Option])
BY_SPELLING = {flag: name for name, option in OPTIONS.items() for flag in option.flags + option.negated}
BY_ENV = {variable: name for name, option in OPTIONS.items() for variable in option.env}


def spellings_of(name: str) -> tuple[str, ...]:
    """Return every spelling of a flag, also of one that the table lacks."""
    option = OPTIONS.get(name)
    return option.flags + option.negated if option else (name if name.startswith("-") else f"--{name}",)


def truth(text: str) -> bool | None:
    word = text.strip().lower()
    return True if word in _TRUE else False if word in _FALSE else None


def check_ranges(flags: Mapping[str, str]) -> None:
    """Raise `UserError` for a whole number that llama-server refuses (common/arg.cpp). A `Config` may hold one."""
    for name, value in flags.items():
        option = OPTIONS.get(name)
        if option and option.kind in ("int", "layers") and value not in ("auto", "all"):
            least, most = option.within
            if not least <= int(value) <= most:
                raise UserError(f"--{name} takes {least:,} to {most:,}, not {value}.")
            if int(value) == option.never:
                raise UserError(f"--{name} cannot be {value}.")


def checked(name: str, value: str) -> str:
    """Return the value in its canonical form, or raise `UserError` if the flag cannot take it."""
    option, word = OPTIONS.get(name), value.strip().lower()
    if "\0" in value:
        raise UserError(f"The value of --{name} holds a NUL character.")
    if option is None:
        return value
    state = truth(word)
    match option.kind:
        case "text" | "path":
            return value
        case "switch" if state is not None:
            return str(state).lower()
        case "toggle" if state is not None or word in ("auto", "-1"):
            return "auto" if state is None else "on" if state else "off"
        case "layers" if word in ("auto", "all"):
            return word
        case "int" | "layers" if re.fullmatch(r"[-+]?[0-9]{1,10}", word):
            return str(int(word))
        case "int" if option.tokens and SHORT_COUNT.fullmatch(word):
            return str(parse_tokens(word))
        case "number" if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?", word):
            if math.isfinite(float(word)):
                return word
        case "pair" if len(value.split()) == 2:
            return " ".join(value.split())
    wanted = {
        "switch": "true or false",
        "toggle": "on, off or auto",
        "int": "a whole number",
        "layers": "a whole number, auto or all",
        "number": "a number",
        "pair": "two values",
    }[option.kind]
    raise UserError(f"--{name} takes {wanted}, not “{value[:80]}”.")
