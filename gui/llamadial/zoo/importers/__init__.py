"""Reads configurations from text in the forms that people publish. Nothing is executed."""

import contextlib
import re
from collections import Counter
from dataclasses import dataclass, replace

from llamadial.base.files import UNREADABLE, decode
from llamadial.config.argv import Parsed
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS
from llamadial.errors import UserError
from llamadial.models.quants import stem_of
from llamadial.zoo.format.identity import FLAGS, base_name
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.importers import forms
from llamadial.zoo.importers.arguments import configuration
from llamadial.zoo.importers.launches import launches
from llamadial.zoo.importers.scope import Budget, Invocation, Scope
from llamadial.zoo.importers.shell.batch import encoding_of
from llamadial.zoo.importers.values import shown
from llamadial.zoo.trust import Held, screen

MAX_CHARACTERS = 2**20
MAX_CONFIGS = 1000
_MAX_BRANCHES = 50


@dataclass(frozen=True)
class Imported:
    name: str
    config: Config  # the part that is safe
    held_back: tuple[Held, ...] = ()
    unresolved: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    preset: Preset | None = None  # when the text was one of our own


class NoConfiguration(UserError):
    """The text could be read, and starts no llama-server."""


def decoded(data: bytes, filename: str) -> str:
    return decode(data, encoding_of(data, filename))


def read_configs(text: str, filename: str = "") -> list[Imported]:
    """Return every configuration in the text, in order. Raises `UserError` if there is none."""
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters. Paste only the command.")
    if "\0" in text.rstrip("\0"):
        raise UserError("This is not text, so it holds no configuration. If it is UTF-16, save it as UTF-8.")
    text = re.sub(r"\r\n?", "\n", text.strip("\0\ufeff").removesuffix("\x1a"))
    scope = Scope(Budget(lines=text.count("\n")))
    try:
        presets = forms.read(text, filename, scope)
        found = _by_branch(text, filename, scope, _launches(scope)) or _indirect_launches(scope)
    except RecursionError:
        raise UserError("The text is nested too deeply to be a configuration.") from None
    imported = [
        *map(_from_preset, presets),
        *_named(_configurations(_with_decoding_problems(found), mentions=not presets)),
    ]
    if not imported:
        raise NoConfiguration(" ".join(["No llama-server configuration was found.", *_hints(scope, found)]))
    return imported


Found = list[tuple[Invocation, Parsed]]


def _with_decoding_problems(found: Found) -> Found:
    """Add a problem for each value that has a character which could not be decoded."""
    for _, parsed in found:
        for name, value in {**parsed.config.flags, **parsed.config.env}.items():
            if UNREADABLE in value:
                parsed.problems.append(
                    f"The value of {name} has a character that is not UTF-8, shown as {UNREADABLE}. "
                    "Correct it, or save the file as UTF-8 and import it again."
                )
    return found


def _launches(scope: Scope) -> Found:
    commands = [launch for command in scope.commands for launch in launches(command, scope)]
    if len(commands) > MAX_CONFIGS:
        raise UserError(f"The text holds more than the limit of {MAX_CONFIGS:,} configurations.")
    for command in commands:
        scope.budget.spend(32 * (len(command.words) + len(command.env)) + sum(map(len, command.env.values())))
    found = [(command, configuration(command, scope.used)) for command in commands]
    return [(command, parsed) for command, parsed in found if _is_launch(command, parsed)]


def _by_branch(text: str, filename: str, scope: Scope, found: Found) -> Found:
    """Return the launches of each branch if a menu or a profile left the model open, and otherwise `found`."""
    if not 0 < scope.models <= _MAX_BRANCHES or all(parsed.config.names_model for _, parsed in found):
        return found
    with contextlib.suppress(UserError):  # past the budget, the first reading still names what is open
        branches: Found = []
        for pick in range(scope.models):
            branch = Scope(scope.budget, pick=pick)
            forms.read(text, filename, branch)
            branches += _launches(branch)
        for _, parsed in branches:
            parsed.repairs.append("The script chooses between models, so each of its branches was read by itself.")
        return branches if len(branches) <= MAX_CONFIGS else found
    return found


def _is_launch(command: Invocation, parsed: Parsed) -> bool:
    roles = {OPTIONS[name].role for name in parsed.config.flags if name in OPTIONS}
    if command.is_fragment:
        return (
            "model" in roles
            or sum(name in OPTIONS for name in parsed.config.flags) > 1
            or (bool(roles) and not parsed.problems and not parsed.repairs)
        )
    is_open = bool(parsed.problems) and any("\0" in word for word in command.words)
    return "exits" not in roles and (bool(roles) or is_open or (command.from_router and bool(command.name)))


def _indirect_launches(scope: Scope) -> Found:
    """Return the launches in the files that a script writes, or else the one that its LLAMA_ARG_ variables imply."""
    scope.commands = []
    for document in scope.documents[:20]:
        forms.read(document, "", scope)
    variables = {name: value for name, value in scope.variables.items() if name.startswith("LLAMA_ARG_")}
    only_variables = Invocation(
        ["llama-server"], {name: text for name, text in variables.items() if isinstance(text, str)}
    )
    scope.commands = scope.commands or [only_variables]
    return _launches(scope)


def _configurations(found: Found, mentions: bool) -> Found:
    """Drop routers, repeats, and commands that a post only mentions.

    With `mentions`, the mentioned ones are kept if there is nothing else.
    """
    routers = [parsed for _, parsed in found if parsed.config.flags.keys() & {"models-preset", "models-dir"}]
    overrides = _for_every_model(routers[0].config) if len(routers) == 1 else {}
    kept: dict[object, tuple[Invocation, Parsed]] = {}
    for command, parsed in found:
        if any(parsed is router for router in routers):
            if not _for_every_model(parsed.config) or any(other.from_router for other, _ in found):
                continue
            parsed.problems.append(_where_models_are(parsed.config))
        elif command.from_router and overrides:
            parsed.config = parsed.config.with_flags(overrides)
            parsed.repairs.append(f"The router's own flags override the section: --{', --'.join(overrides)}.")
        kept.setdefault((parsed.config, command.name), (command, parsed))
    whole = [entry for entry in kept.values() if not _is_mention(*entry)]
    if whole:
        _note_stray_flags(list(kept.values()), whole[0][1])
    return list(kept.values()) if mentions and not whole else whole


def _note_stray_flags(found: Found, nearest: Parsed) -> None:
    """List flags that stand by themselves in a post as problems of the configuration before them."""
    for command, parsed in found:
        if not _is_mention(command, parsed):
            nearest = parsed
        elif command.is_fragment and not parsed.config.flags.items() <= nearest.config.flags.items():
            flags = shown(" ".join(command.words))[:200]
            nearest.problems.append(f"“{flags}” stands apart from the command, so it was left out.")


def _for_every_model(router: Config) -> dict[str, str]:
    tuning = (name for name in router.flags if name in OPTIONS and OPTIONS[name].role == "tuning")
    return {
        name: router.flags[name] for name in tuning if not re.match("port|alias|models-|ui|metrics|log-|verbos", name)
    }


def _is_mention(command: Invocation, parsed: Parsed) -> bool:
    has_model = parsed.config.names_model or {"-m", "--model", "-hf"} & set(command.words)
    return (
        not has_model
        and not command.name
        and (command.in_prose or bool(command.heading) or len(parsed.config.flags) < 3)
    )


def _named(found: Found) -> list[Imported]:
    imported = [_from_command(command, parsed) for command, parsed in found]
    counts, seen = Counter(one.name for one in imported), Counter[str]()
    for index, (one, (command, _)) in enumerate(zip(imported, found, strict=True)):
        name = f"{one.name}, {command.heading}" if counts[one.name] > 1 and command.heading else one.name
        seen[name] += 1
        imported[index] = replace(one, name=name if seen[name] == 1 else f"{name} ({seen[name]})")
    return imported


def _from_command(command: Invocation, parsed: Parsed) -> Imported:
    config, held = screen(parsed.config)
    file = config.get("hf-file") or config.get("model")
    model = stem_of(base_name(file)) if file else re.sub(r"(?i)^.*/|-GGUF", "", config.get("hf-repo")).replace(":", "-")
    name = command.name or model or config.get("alias")
    name = " ".join("".join(filter(str.isprintable, name)).split())[:100]
    if command.from_router and not parsed.config.names_model and command.name:
        parsed.problems.append("The section names no model: the router finds one by the section's name.")
    return Imported(name or "Imported settings", config, tuple(held), tuple(parsed.problems), tuple(parsed.repairs))


def _from_preset(preset: Preset) -> Imported:
    config, held = screen(preset.config)
    files = {}
    for role, file in preset.files.items():
        path, *hub = FLAGS[role]
        if file.repo and hub:
            files[hub[0]] = file.repo + (f":{file.quant}" if file.quant else "")
        if file.file:
            files[path] = file.file
    return Imported(preset.name, Config({**files, **config.flags}, config.env), tuple(held), preset=preset)


def _hints(scope: Scope, found: Found) -> list[str]:
    return [_where_models_are(found[0][1].config)] if found else scope.failures[:1]


def _where_models_are(router: Config) -> str:
    if folder := router.get("models-dir") if not router.get("models-preset") else "":
        return f"The command starts a router for the models in {folder[:300]}, with no models.ini to import."
    file = router.get("models-preset", "its models.ini")[:300]
    return f"The command starts a router, whose settings are in {file}: import that file."
