"""Reads an Ollama Modelfile as a table of settings."""

import re

from llamadial.zoo.importers.formats import settings
from llamadial.zoo.importers.formats.services import Fields
from llamadial.zoo.importers.scope import Scope

_INSTRUCTION = re.compile(r'(?m)^[ \t]*+([A-Za-z]++)[ \t]++("""(?s:.*?)(?:"""|\Z)|"[^"]*+"|.*)')


def read(text: str, scope: Scope) -> None:
    table: Fields = {}
    unresolved = []
    for instruction, rest in _INSTRUCTION.findall(text):
        scope.budget.spend(len(rest))
        key, value = instruction.upper(), rest.strip().strip('"')
        if key == "PARAMETER":
            key, _, value = " ".join(value.split()).partition(" ")
            value = re.sub(" #.*", "", value).strip('"')
        elif key == "FROM" and not settings.names_model({key: value}):
            unresolved.append(f"“{value[:200]}” is a model in Ollama's own store, so choose a GGUF file for it.")
            continue
        elif key == "FROM" and key in table:
            key = "mmproj"
        table[key] = value
    command = settings.command("", table, {}, scope)
    command.unresolved += unresolved
    scope.commands.append(command)
