"""The router's `models.ini`, whose grammar has no quoting and no escapes."""

import re
from collections.abc import Collection

from llamadial.config import groups
from llamadial.config.argv import as_one_list, to_args
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS
from llamadial.errors import UserError

_HEADER = re.compile(r"\ufeff?[ \t]*\[([^\]\n]+)\]")
_LINE = re.compile(r"\ufeff?[ \t]*(?:\[[^\]]+\][ \t]*(?:[;#].*)?|[;#].*|[\w.-]+[ \t]*=.*|)\r?")
_FREE_TEXT = ("reasoning-budget-message", "chat-template", "grammar", "reverse-prompt", "dry-sequence-breaker")


def has_stray_quotes(flag: str, value: str) -> bool:
    """Return whether a value is in quotes by mistake. The router keeps them, which only free text can want."""
    return flag in OPTIONS and flag not in _FREE_TEXT and bool(re.fullmatch(r"\"[^\"]*\"|'[^']*'", value))


def section_name(name: str) -> str:
    """Return a name without the characters that a section cannot have. Clients ask the router for the model by it."""
    return " ".join(re.sub(r"[\[\]*]", " ", name).split()) or "default"


def section(name: str, config: Config, known: Collection[str] = ()) -> str:
    """Return one model's section. `known` holds the spellings that the build accepts."""
    if config.env:
        raise UserError(f"models.ini cannot set environment variables such as {next(iter(config.env))}.")
    if config.outranked():  # the router would put these flags first
        config = as_one_list(config)
    lines = [f"[{section_name(name)}]"]
    for flag, value in config.flags.items():
        if reason := _obstacle(flag, value):
            raise UserError(f"{to_args(Config({flag: value}))[0]} cannot go into models.ini: {reason}.")
        spellings = [f"--{flag}", *(OPTIONS[flag].flags if flag in OPTIONS else ())]
        key = next((spelling for spelling in spellings if spelling in known), spellings[0]).lstrip("-")
        lines.append(f"{key} = {value}")
    return "\n".join(lines) + "\n"


def is_ini(text: str) -> bool:
    """Return whether a text has only sections, keys and comments. A script that only sets variables has no section."""
    lines = text.split("\n")
    has_keys = any(re.match(r"\s*(?!version\b)[\w.-]+\s*=", line) for line in lines)
    return all(map(_LINE.fullmatch, lines)) and (not has_keys or any(map(_HEADER.match, lines)))


def merged(existing: str, new_section: str) -> str:
    """Return the file with the section added, or replacing one of the same name. All else stays, even line endings."""
    end = "\r\n" if "\r\n" in existing else "\n"
    new_section = new_section.replace("\n", end)
    existing += end if existing and not existing.endswith("\n") else ""
    name = new_section[1 : new_section.index("]")]
    lines: list[str] = []
    replacing = placed = False
    trailing: list[str] = []  # comments at the end of a section introduce the next one
    for line in existing.removesuffix("\n").split("\n") if existing else []:
        if header := _HEADER.match(line):
            lines += trailing
            trailing = []
            replacing = header[1].strip() == name
        if not replacing:
            lines.append(line)
        elif header and not placed:
            lines += [line, *new_section.split("\n")[1:-1]]
            placed = True
        elif not line.strip() or line.lstrip()[0] in ";#":
            trailing.append(line)
    text = "".join(f"{line}\n" for line in lines + trailing)
    return text if placed else text + (end if text.strip() and lines[-1].strip() else "") + new_section


def _obstacle(flag: str, value: str) -> str | None:
    option = OPTIONS.get(flag)
    if flag in (groups.CREDENTIALS | groups.ROUTER) - {"hf-token"}:
        return "the router ignores it there, so give it to the router itself"
    if option is None and (value == "=true" or not re.fullmatch(r"[A-Za-z_][\w.-]*", flag, re.ASCII)):
        return "a key there has no dashes and no type, so this unknown flag would not read back the same"
    if option and (option.kind == "pair" or (option.repeats == "words" and "\n" in value)):
        return "a key there has only one value"
    if re.search(r"[;#]", value):
        return "; and # start a comment there, even inside a value"
    if has_stray_quotes(flag, value):
        return "quotes around its value would read back as a mistake"
    if re.search(r"[\n\r]", value) or value != value.strip():
        return "a value there cannot hold a line break, or begin or end with a space"
    return None
