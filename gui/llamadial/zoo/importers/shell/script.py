"""Reads a script in any of the shells, after quoting the values that its separators would cut."""

import re

from llamadial.config.options import BY_SPELLING, OPTIONS
from llamadial.zoo.importers.folders import is_absolute
from llamadial.zoo.importers.scope import Invocation, Scope
from llamadial.zoo.importers.shell import bash, batch, powershell
from llamadial.zoo.importers.values import unknown

READERS = {"bash": bash.read, "batch": batch.read, "powershell": powershell.read}

_PROTECTED = {  # escapes, comments and quoted text
    "bash": r"""\\(?s:.)|(?<!\S)#.*|"(?:\\(?s:.)|[^"\\])*+"?|\$'(?:\\(?s:.)|[^'\\])*+'?|'[^']*+'?""",
    "batch": r'\^(?s:.)|"[^"\n]*+"?',
    "powershell": r"""`(?s:.)|<#(?s:.*?)(?:#>|\Z)|(?<!\S)#.*|"(?:`(?s:.)|[^"`])*+"?|'[^']*+'?""",
}
_SEPARATOR = {"bash": r"(?<!\\)[;|&]|(?<![\\$])\(", "batch": r"(?<!\^)[|&)]", "powershell": r"(?<!`)[;|&]|(?<![`$])\("}
_BARE_VALUE = r"""(?<![^\s=(])(--?[A-Za-z][\w-]{0,40}+)(=|[ \t]++)(?!-)([^\s"'`]{1,2000}+)"""
_SAMPLER = r"(?:penalties|dry|xtc|infill|temp(?:erature)?|nucleus|typ(?:ical)?|(?:top|min|typ|tfs|adaptive)[-_]\w++)"
_WHOLE_VALUES = {  # by the flag's name, the shapes that show where a value really ends
    "override-tensor": r"(?:[^=]++=(?:\w++|\$\{?\w++\}?|%\w++%))(?:,[^=]++=\w++)*+",
    "samplers": rf"{_SAMPLER}(?:;{_SAMPLER})++",
    "-url": r"https?://[^&;|()]++(?:&\w++=[^&;|()]*+)++",
}
_NEXT_COMMAND = (
    r"(?i)(?:tee|grep|findstr|echo|cat|less|more|exit|pause|sleep|wait|then|do|done|fi|\S*llama.server)(?![\w=;|])"
)
_OWN_FOLDER = re.compile(r"(?i)%~dp0|%cd%|\$\{?(?:pwd|psscriptroot)\b|get-location")


def read(shell: str, text: str, scope: Scope) -> None:
    kept: list[tuple[str, str]] = []
    cut: list[tuple[str, str, str]] = []

    def mended(found: re.Match[str]) -> str:
        flag, gap, value = found.groups("")
        scope.budget.spend(len(value))
        name = BY_SPELLING.get(flag.replace("_", "-"))
        if not name or OPTIONS[name].kind == "switch" or not re.search(_SEPARATOR[shell], value):
            return found[0]
        whole = next((re.match(shape, value) for part, shape in _WHOLE_VALUES.items() if part in name), None)
        if whole and re.search(_SEPARATOR[shell], whole[0]):
            kept.append((flag, whole[0]))
            return f'{flag}{gap}"{whole[0]}"{value[whole.end() :]}'
        parts = re.fullmatch(r"([^;|&()<>]*+)([;|&(])([^;|&)}].*)", value)
        if parts and (parts[1] or shell == "bash") and re.search(_SEPARATOR[shell], parts[1] + parts[2]):
            rest = parts[2] + parts[3] + text[found.end() : found.end() + 200].partition("\n")[0]
            cut.extend([] if re.match(_NEXT_COMMAND, rest[1:]) else [(flag, parts[1], rest[:200])])
        return found[0]

    first = len(scope.commands)
    READERS[shell](re.sub(f"{_PROTECTED[shell]}|{_BARE_VALUE}", mended, text), scope)
    commands = scope.commands[first:]
    for flag, value in kept:
        for command in _commands_given(flag, value, commands, scope):
            command.repairs.append(f"{flag} {value[:80]} is not in quotes; it was read as one value.")
    for flag, value, rest in cut:
        for command in _commands_given(flag, value, commands, scope):
            command.unresolved.append(f"The value of {flag} is not in quotes, so the shell cuts off “{rest}”.")
    if _OWN_FOLDER.search(text):  # which is read as “.”, so a relative path may not depend on any cd
        for command in commands:
            command.folder = unknown(command.folder) if is_absolute(command.folder) else command.folder


def _commands_given(flag: str, value: str, commands: list[Invocation], scope: Scope) -> list[Invocation]:
    """Return the commands that were given this value, comparing it up to its first variable or escape."""
    start = re.split(r"[$%!\\^]", value)[0]
    lines = [" ".join(command.words) for command in commands]
    scope.budget.spend(sum(len(line) + 32 for line in lines))
    wanted = re.compile(rf"(?<!\S){re.escape(flag)}" + (f"[ =]{re.escape(start)}" if value else "=?$"))
    return [command for command, line in zip(commands, lines, strict=True) if wanted.search(line)]
