"""Finds the launches in a tree of values, whether YAML, JSON, TOML, Nix or Python spelled it.

Four things count, at any depth: a mapping that starts a command or a container, a table of settings that names a
model, a list of words that holds flags, and a text that holds a command.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from llamadial.zoo.format.safe_yaml import Tree
from llamadial.zoo.importers.formats import models_ini, services, settings
from llamadial.zoo.importers.formats.services import Fields
from llamadial.zoo.importers.launches import MODEL_FLAG, SERVER
from llamadial.zoo.importers.scope import FLAG, Invocation, Scope
from llamadial.zoo.importers.shell import script
from llamadial.zoo.importers.values import as_variables

_FOR_ALL = re.compile(r"(?i)^\*$|global|common|default|shared|^(base|server|sampling|llama.?(cpp|server))$")
_UNTITLED = re.compile(
    r"(?i)(model|llama.?(cpp|server)|server|llm)?[-_]?(settings|config|args|param(eter)?s|options|value)?"
)
_COMMAND = re.compile(rf"(?im){SERVER}[\"']?\s++[-\\]|{MODEL_FLAG}|^\s*+(model|hf-repo|hf)\s*+=")


def plain(data: object) -> Tree:
    """Return parsed data with every value as text, and without any NUL, which could pass for a gap."""
    if isinstance(data, dict):
        return {str(plain(key)): plain(value) for key, value in data.items()}
    if isinstance(data, list):
        return [plain(item) for item in data]
    if isinstance(data, int):
        return str(data).lower() if data.bit_length() < 100 else None
    return None if data is None else str(data).replace("\0", "").encode(errors="replace").decode()


def read(tree: Tree, outer: Scope) -> None:
    scope = Scope(outer.budget)
    scope.used, scope.documents = outer.used, outer.documents
    outer.commands += _found(tree, "", {}, {}, scope)


def _found(tree: Tree, name: str, inherited: Fields, macros: Fields, scope: Scope) -> Iterator[Invocation]:
    """Yield the commands in a tree. `inherited` has the settings that enclosing tables give to every model."""
    scope.budget.spend(64 + 8 * len(inherited))
    if isinstance(tree, dict):
        yield from _in_table(tree, name, inherited, macros, scope)
    elif isinstance(tree, str):
        yield from _in_text(tree, scope)
    elif tree and _is_command(words := _words_in(tree), scope):
        given = [word for word in words if not (FLAG.match(word) or word in ("", "\\"))]
        yield Invocation(["llama-server", *words] if FLAG.match(words[0]) and given else words, name=name)
    else:
        for item in tree or ():
            title = item.get("name") if isinstance(item, dict) else ""
            yield from _found(item, title if isinstance(title, str) else "", inherited, macros, scope)


def _in_table(table: Fields, name: str, inherited: Fields, macros: Fields, scope: Scope) -> Iterator[Invocation]:
    tables = {key: value for key, value in table.items() if isinstance(value, dict)}
    macros = macros | next((value for key, value in tables.items() if key.lower() == "macros"), {})
    has_model = settings.names_model(table) or settings.names_model(tables.get("model", {}))
    variants = [key for key, value in tables.items() if _is_menu(value)]
    if services.is_entry(table, has_model):
        yield services.command(name, table, macros, scope)
        return
    if has_model and not variants:
        yield settings.command(name, table, inherited, scope)
        return
    for key in filter(_FOR_ALL.search, tables):
        if not _holds_model(tables[key]):  # one that does passes on only its own settings, to its own models
            inherited = inherited | tables[key]
    inherited = inherited | {key: value for key, value in table.items() if settings.is_setting(key, value)}
    if has_model:
        for key in variants:
            for title, variant in tables[key].items():
                yield settings.command(title, variant if isinstance(variant, dict) else {}, inherited, scope)
        return
    env = {key: value for key, value in services.environment(table).items() if key.isupper()}
    # llama-swap and Compose both ignore other top-level keys, where people keep templates.
    listed = [value for key, value in tables.items() if key.lower() in ("models", "services")]
    entries = [entry for value in listed for entry in value.items()]
    if not any(isinstance(entry, dict) and services.is_entry(entry, False) for _, entry in entries):
        entries = [(key, value) for key, value in table.items() if key.lower() != "macros"]
    # NixOS keeps a service's variables with its systemd unit.
    for service, unit in services.fields_at(table, "systemd", "services").items():
        services.fields_at(table, "services", service).setdefault(
            "environment", services.fields_at(unit, "environment")
        )
    for key, value in entries:
        titled = isinstance(value, dict) and not _UNTITLED.fullmatch(key)
        is_part = key.lower() in ("args", "flags", "arguments")
        title = key if titled else name if is_part or isinstance(value, dict) else ""
        for command in _found(value, "" if title in ("services", "models") else title, inherited, macros, scope):
            yield replace(command, env=env | command.env)


def _words_in(items: list[Tree]) -> list[str]:
    """Return a list's words, with those of nested lists of flags unless several of these name a model."""
    parts = [words for item in items if isinstance(item, list) and FLAG.match("".join((words := _words_in(item))[:1]))]
    are_commands = sum(bool(re.search(MODEL_FLAG, " ".join(words))) for words in parts) > 1
    return [item for item in items if isinstance(item, str)] + ([] if are_commands else [*chain(*parts)])


def _holds_model(value: Tree) -> bool:
    return isinstance(value, dict) and (settings.names_model(value) or any(map(_holds_model, value.values())))


def _is_menu(table: Fields) -> bool:
    """Return whether a table holds alternatives that set the same keys, as profiles do."""
    rows = [value for value in table.values() if isinstance(value, dict)]
    return len(rows) == len(table) > 1 and any(
        settings.is_setting(*item) and item[0] in rows[1] for item in rows[0].items()
    )


def _is_command(words: list[str], scope: Scope) -> bool:
    line = " ".join(words)
    scope.budget.spend(len(line))
    return any(FLAG.match(word) for word in words) and bool(_COMMAND.search(line))


def _in_text(text: str, outer: Scope) -> list[Invocation]:
    outer.budget.spend(len(text))
    if not _COMMAND.search(text):
        return []
    if re.search(r"(?m)^\s*+(models:|services:|ExecStart=)", text):
        outer.documents.append(as_variables(text))
        return []
    scope = Scope(outer.budget)
    scope.used = outer.used
    shell = "batch" if services.is_for_windows(text) else "bash"
    script.read(shell, models_ini.read(text, scope, within_prose=True), scope)
    return scope.commands
