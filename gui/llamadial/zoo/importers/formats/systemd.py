"""Finds what a systemd service, or a Podman Quadlet, starts."""

import re

from llamadial.zoo.importers.docker import Container, as_volume
from llamadial.zoo.importers.scope import Invocation, Scope
from llamadial.zoo.importers.shell.bash_words import unescaped
from llamadial.zoo.importers.values import items, unknown, unset

_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|[^ \t"'\\])++""")
_QUOTED = re.compile(r"""(\\.)|"((?:\\.|[^"\\])*+)"?|'((?:\\.|[^'\\])*+)'?""")


def read(text: str, outer: Scope) -> None:
    text = re.sub(r"\\[ \t]*+\n", " ", re.sub(r"(?m)^[ \t]*+[#;].*\n?", "", text))
    for unit in re.split(r"(?im)^[ \t]*+\[Unit\]", text):
        settings: dict[str, list[str]] = {}
        for key, value in re.findall(r"(?m)^[ \t]*+([A-Za-z]++)[ \t]*+=[ \t]*+(.*)", unit):
            settings.setdefault(key.lower(), []).append(value)
            if not value:  # an empty setting undoes the earlier ones
                del settings[key.lower()]
        outer.budget.spend(32 * len(unit))
        outer.commands += _commands(settings, outer)


def _commands(settings: dict[str, list[str]], outer: Scope) -> list[Invocation]:
    def words(key: str) -> list[str]:
        return [word for line in settings.get(key, []) for word in _words(line)]

    env = {name: value for name, _, value in (word.partition("=") for word in words("environment"))}
    scope = Scope(outer.budget, env)
    scope.used = outer.used
    files = [file.removeprefix("-") for file in words("environmentfile")]
    name = "".join(settings.get("description", [])[-1:]).strip()
    if image := words("image"):
        container = Container(image[-1], words("entrypoint"), words("exec"), env, name, env_files=files)
        container.ports, container.volumes = words("publishport"), [*words("volume"), *map(as_volume, words("mount"))]
        container.folder, container.devices = "".join(words("workingdir")[-1:]), words("adddevice")
        return [container.command()]
    for file in files:
        scope.includes(file)
    lines = [_words(line.lstrip("-+!:")) for line in settings.get("execstart", [])]
    filled = [[field for word in line for field in _filled(word, scope)] for line in lines]
    folder = " ".join(_words("".join(settings.get("workingdirectory", [])[-1:]))).removeprefix("-")
    return [
        Invocation(line, env, name, unresolved=list(scope.unresolved), folder=folder, is_service=True)
        for line in filled
        if line
    ]


def _split(line: str) -> list[str]:
    return [_QUOTED.sub(lambda part: part[1] or part[2] or part[3] or "", word) for word in _WORD.findall(line)]


def _words(line: str) -> list[str]:
    def specifier(found: re.Match[str]) -> str:
        return {"%": "%", "h": "~"}.get(found[1]) or unknown(found[0])

    return [re.sub(r"%([%A-Za-z])", specifier, unescaped(word)) for word in _split(line)]


def _filled(word: str, scope: Scope) -> list[str]:
    """Expand a word's variables. `$NAME` by itself gives several words, and `${NAME}` gives part of one."""

    def value(name: str) -> str:
        found = scope.get(name)
        return items(found)[0] if found is not None else "~" if name == "HOME" else unset(f"${name}")

    if whole := re.fullmatch(r"\$([A-Za-z_]\w*)", word):
        return _split(value(whole[1]))
    return [re.sub(r"\$\$|\$\{(\w+)\}", lambda found: value(found[1]) if found[1] else "$", word)]
