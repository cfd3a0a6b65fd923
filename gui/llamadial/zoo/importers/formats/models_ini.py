"""Reads the router's `models.ini`, by llama.cpp's rules, forgiving the slips that would stop it."""

import re
from dataclasses import dataclass, field

from llamadial.config import groups
from llamadial.config.argv import known_spelling, to_args
from llamadial.config.config import Config
from llamadial.config.options import BY_ENV, BY_SPELLING, OPTIONS, truth
from llamadial.zoo.exporters.models_ini import has_stray_quotes
from llamadial.zoo.importers.formats import settings
from llamadial.zoo.importers.scope import Invocation, Scope
from llamadial.zoo.importers.shell.batch import split_windows

_HEADER = re.compile(r"\s*+\[([^\]]{1,300}+)\]\s*+([;#].*)?")
_SETTING = re.compile(r'\s*+(-{0,2}[A-Za-z_][\w.-]*+)\s*+(?:=((?:"[^"]*+"|[^;#])*+))?([;#].*)?')
_ROUTER_KEYS = ("version", "load-on-startup", "stop-timeout", "dedup-cache-models")


@dataclass
class _Section:
    name: str
    lines: list[int] = field(default_factory=list)
    flags: dict[str, list[str]] = field(default_factory=dict)  # the words for each flag, by its canonical name
    repairs: list[str] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)


def read(text: str, scope: Scope, within_prose: bool = False) -> str:
    """Add a command to the scope for each section, and return the lines that were not part of one."""
    lines = text.split("\n")
    sections = [section for section in _sections(lines, within_prose, scope) if _counts(section, within_prose)]
    by_name = {section.name: section for section in sections if section.name or section.flags}  # the last one counts
    shared = by_name.pop("*", _Section(""))
    if len(by_name) > 1 and "" in by_name and groups.MODEL.isdisjoint(by_name[""].flags):
        note = "The keys above the first section were left out, as the router does; those for all models go under [*]."
        shared.repairs.append(note)
        del by_name[""]
    for section in by_name.values() or [_Section("")] * bool(shared.flags):
        flags = shared.flags | section.flags
        scope.budget.spend(32 * len(flags))
        order = sorted(flags, key=lambda name: name == "override-tensor" and any(map(flags.get, groups.TO_RAM)))
        words = ["llama-server", *(word for name in order for word in flags[name])]
        notes = shared.repairs + section.repairs, shared.unresolved + section.unresolved
        scope.commands.append(Invocation(words, {}, section.name, *notes, from_router=True))
    taken = {number for section in sections for number in section.lines}
    return "\n".join(line for number, line in enumerate(lines) if number not in taken)


def _counts(section: _Section, within_prose: bool) -> bool:
    known = section.flags.keys() & OPTIONS
    if within_prose and not section.name:  # `m = mean(speeds)` is some other language
        return len(known - {"model"}) > 1 or "".join(section.flags.get("model", ())).lower().endswith(".gguf")
    return bool(known) or not (within_prose or section.flags)


def _sections(lines: list[str], within_prose: bool, scope: Scope) -> list[_Section]:
    sections = [_Section("")]
    keys = [found[1] for line in lines if (found := _SETTING.fullmatch(line)) and found[2] and found[1][1:]]
    in_capitals = any(not key.startswith("LLAMA_") for key in keys) and all(map(str.isupper, keys))
    for number, line in enumerate(lines):
        scope.budget.spend()
        setting, section = _SETTING.fullmatch(line), sections[-1]
        if header := _HEADER.fullmatch(line):
            sections.append(_Section(header[1].strip(), [number]))
        elif setting and _is_setting(setting, bool(section.name) or not within_prose):
            section.lines.append(number)
            _add(section, setting[1], setting[2], in_capitals)
        elif line.strip()[:1] in ";#":
            continue
        elif not within_prose:
            section.unresolved.append(f"Line {number + 1}, “{line.strip()[:80]}”, is not a key and a value.")
        elif section.lines:
            sections.append(_Section(""))
    return sections


def _is_setting(setting: re.Match[str], in_section: bool) -> bool:
    if setting[2] is None:
        flag = _spelling(setting[1])
        return in_section and flag is not None and OPTIONS[BY_SPELLING[flag]].kind == "switch"
    return in_section or " = " in setting[0]  # `key=value` alone is a shell's


def _spelling(key: str) -> str | None:
    """Return the flag for a key, which is any spelling of a flag without dashes, or its environment variable."""
    if name := BY_ENV.get(key.upper()):
        return OPTIONS[name].flags[0]
    if key.upper().startswith("LLAMA_ARG_NO_") and (name := BY_ENV.get(key.upper().replace("_NO_", "_", 1))):
        return next(iter(OPTIONS[name].negated), None)
    bare = key.lstrip("-")
    exact = next((flag for flag in (f"--{bare}", f"-{bare}") if flag in BY_SPELLING), None)
    return exact or known_spelling(f"-{bare.lower()}")


def _add(section: _Section, key: str, typed: str | None, in_capitals: bool) -> None:
    """Add one setting to the section. If all the file's keys are `in_capitals`, C means -c and not -C."""
    value, flag = "true" if typed is None else typed.strip(), _spelling(key.lower() if in_capitals else key)
    if key.lower() in _ROUTER_KEYS:
        return
    if flag is None and value.partition(" ")[0] in BY_SPELLING:  # a launcher's key for further arguments
        section.flags[key] = split_windows(value)
        return
    flag = flag or settings.spelling_for(key, value)
    if flag is None and not key.islower():  # a launcher's own, since no flag has capitals
        section.unresolved.append(f"{key} is no flag of llama-server, so it was left out.")
        return
    if flag is None:
        section.flags[key] = [f"--{key.lstrip('-')}", *([] if value == "true" else [value])]
        return
    name = BY_SPELLING[flag]
    if not key.startswith("LLAMA_ARG_") and key not in BY_ENV and key != flag.lstrip("-"):
        section.repairs.append(f"{key} is not a key; it was read as {flag.lstrip('-')}.")
    if re.search("[;#]", value):
        section.repairs.append(f"The router would cut the value of {key} at ; or #; the quoted text was read whole.")
    if OPTIONS[name].kind != "switch":
        section.flags[name] = [flag, _unquoted(key, name, value, section)]
    elif (state := truth(value.strip("\"'"))) is None:
        section.unresolved.append(f"{key} takes true or false, not “{value[:80]}”.")
    else:
        if not state and value not in ("false", "off", "disabled", "0"):
            section.repairs.append(f"The router takes “{key} = {value}” as true; it was read as false.")
        section.flags[name] = to_args(Config({name: str(state != (flag in OPTIONS[name].negated)).lower()}))


def _unquoted(key: str, name: str, value: str, section: _Section) -> str:
    if not has_stray_quotes(name, value):
        return value
    section.repairs.append(f"The router would keep the quotes around the value of {key}; they were taken off.")
    return value[1:-1]
