"""Finds what a Dockerfile's image starts."""

import json
import re

from llamadial.zoo.importers.docker import Container
from llamadial.zoo.importers.folders import joined
from llamadial.zoo.importers.scope import Scope
from llamadial.zoo.importers.shell import bash
from llamadial.zoo.importers.shell.bash_words import interpolated, interpolated_words


def read(text: str, outer: Scope) -> None:
    text = re.sub(r"\\[ \t]*+\n\n*", " ", re.sub(r"(?m)^[ \t]*+#.*\n?", "", text))
    scope, container = Scope(outer.budget), Container()
    for instruction, rest in re.findall(r"(?m)^[ \t]*+([A-Za-z]++)[ \t]++(.*)", text):
        match instruction.upper():
            case "FROM":
                container = Container(interpolated(rest, scope))
                scope.exported.clear()
            case "ARG":
                bash.read(rest if "=" in rest else "", scope)
            case "ENV":
                bash.read("export " + re.sub(r'^(\w++)[ \t]++"?(.*?)"?$', r'\1="\2"', rest), scope)
            case "WORKDIR":
                container.folder = joined(container.folder, interpolated(rest.strip(' "'), scope))
            case "ENTRYPOINT":
                container.entrypoint = _words(rest, scope)
            case "CMD":
                container.arguments = _words(rest, scope)
    container.env = scope.environment()
    outer.used |= scope.used
    outer.commands.append(container.command())


def _words(text: str, scope: Scope) -> list[str]:
    try:
        words = json.loads(text)
    except ValueError:
        words = None
    if not isinstance(words, list):
        return ["sh", "-c", re.sub(r"^(?=-)", "llama-server ", text)]
    return interpolated_words([str(word).replace("\0", "") for word in words], scope)
