"""Tells which form a text is in, and hands it to that form's reader."""

import json
import re
import tomllib
from collections.abc import Callable
from functools import partial

from llamadial.errors import UserError
from llamadial.zoo.format import safe_yaml
from llamadial.zoo.format.preset import Preset, load_preset
from llamadial.zoo.format.wording import plain_command
from llamadial.zoo.importers.formats import (
    dockerfile,
    embedded,
    kubernetes,
    launchd,
    makefile,
    modelfile,
    models_ini,
    program,
    prose,
    services,
    systemd,
    tree,
)
from llamadial.zoo.importers.launches import launches
from llamadial.zoo.importers.scope import Scope
from llamadial.zoo.importers.shell import script

_BY_FILENAME = {
    "bash": r"\.(sh|bash|zsh|command)",
    "batch": r"\.(bat|cmd)",
    "powershell": r"\.psm?1",
    "systemd": r"\.(service|container)",
    "launchd": r"\.plist(\.\w+)?",
    "dockerfile": r"(docker|container)file(\.\w+)?",
    "yaml": r"\.ya?ml",
    "ini": r"\.ini",
    "json": r"\.(json|kcpps)",
    "toml": r"\.toml",
    "python": r"\.pyw?",
    "nix": r"\.nix",
    "makefile": r"\.mk|makefile(\.\w+)?",
    "modelfile": r"modelfile([.-][\w.-]+)?",
}
_BY_FIRST_LINE = {
    "powershell": r"#!.*pwsh|#requires|<#|param\s*\(",
    "python": r"#!.*(python|uv run)",
    "makefile": r"#!.*/make",
    "bash": r"#!/",
    "batch": r"@echo off",
    "launchd": r"<\?xml[^>]*+>\s*+<(!DOCTYPE )?plist",
    "modelfile": r"(#.*\n\s*+)*+FROM (\S++\s(?s:.*?)^(PARAMETER|TEMPLATE|SYSTEM) |\S*gguf\b)",
    "dockerfile": r"(?-i:(#.*\n\s*+|ARG .*\n\s*+)*+FROM \S++( (AS|as) \S++)?\n)",
}
_BY_SHAPE = {  # of a whole text or block with no name; if that gives no launch, it is read as a post
    "json": r'\A\s*+(//.*\s*+)*+[\[{][\s{]*+"',
    "nix": r"""\A(\s*+#.*)*+\s*+(\{[\w\s,.?@-]*+\}\s*+[:@]|let\s|\{?\s*+[\w".-]++\s*+=(?s:.*);\s*+\}?\s*+\Z)""",
    "python": r"^(import \w|from [\w.]++ import |def \w++\(|\w++ = \[|subprocess\.)",
    "modelfile": r"^PARAMETER \w++ ",
    "makefile": r"^\.PHONY:|^\w++[ \t]*+[:?]=|\A(?>(?s:.*?)^\w++[ \t]*+=)(?s:.*?)\$\([A-Z_]++\)",
    "toml": r"""^\[\[\w|^[a-z]++_[a-z_]++ = ["']""",
}
_JSON_COMMENTS_AND_COMMAS = re.compile(r'("(?:\\.|[^"\\\n])*+"?)|//.*|,(?=\s*+[}\]])')
_READERS: dict[str, Callable[[str, Scope], object]] = {
    "ini": models_ini.read,
    "json": lambda text, scope: kubernetes.read(
        [_data(json.loads, "JSON", _JSON_COMMENTS_AND_COMMAS.sub(r"\1", text))], scope
    ),
    "toml": lambda text, scope: tree.read(_data(tomllib.loads, "TOML", text), scope),
    "python": program.read_python,
    "nix": program.read_nix,
    "launchd": launchd.read,
    "makefile": makefile.read,
    "modelfile": modelfile.read,
}
_YAML_TOP_KEYS = "llamadial|apiVersion|services|models|macros"
_BY_CONTENT = {  # the first that is found anywhere in the text
    "launchd": r"\A\s*+<(?s:.*)<key>ProgramArguments</key>|\A\s*+<key>ProgramArguments</key>",
    "yaml": rf'^[ \t]*+"?({_YAML_TOP_KEYS}|cmd|command|image|entrypoint|environment)"?:(?!\S)',
    "systemd": r"^[ \t]*+(ExecStart[ \t]*+=|\[Container\])",
    "dockerfile": r"^((?-i:FROM) \S++( as \S++)?$|(?-i:CMD|ENTRYPOINT) )",
    "powershell": r"""(?<!\S)`[ \t]*+$|^[ \t]*+(\$[\w:]++[ \t]*+\+?=|& *["'$.]|Start-Process )|\$env:""",
    "batch": r'\^[ \t]*+$|^[ \t]*+(set (/[ap] )?"?\w++=|start ["/]|rem )|%[a-z_]\w++%|%~dp0',
    "windows": r"""(?<![^\s"'=])([A-Z]:|\.\.?)\\[^\s\\.]|\w\.exe\b|\w\\[\w.-]++(?<=\.gguf)""",
}


def read(text: str, filename: str, scope: Scope) -> list[Preset]:
    """Add the text's commands to the scope, and return any Llamadial presets that it holds."""
    start = text.lstrip()[:2000]
    form = next((form for form, pattern in _BY_FIRST_LINE.items() if re.match(pattern, start, re.I | re.M)), None)
    form = form or next((form for form, name in _BY_FILENAME.items() if re.search(rf"(?i){name}$", filename)), None)
    if form and not re.search(r"(?m)^```", text):
        return _read_as(form, text, scope, [])
    if not re.search(r"(?m)^```", text) and _read_by_shape(text, scope):
        return []
    if not re.search(r"(?m)^```", text) and re.match(rf"(?i)(\s*+(#.*|---)\n)*+\s*+({_YAML_TOP_KEYS}):", text):
        try:
            return _read_as("yaml", text, scope, [])
        except UserError:
            if re.search(r"(?im)^llamadial:", text) and not _read_prose(text, Scope(scope.budget)):
                raise
    return _read_prose(text, scope)


def _read_by_shape(text: str, scope: Scope) -> bool:
    """Read the text as each language that it resembles, and return whether one of them gave a launch."""
    if re.search(r"""(?im)^[ \t{]*+"?llamadial"?:""", text):
        return False
    likely = (form for form, shape in _BY_SHAPE.items() if re.search(shape, text[:20_000], re.MULTILINE))
    return any(_holds_launch(form, text, scope) for form in likely)


def _holds_launch(form: str, text: str, scope: Scope) -> bool:
    trial = Scope(scope.budget)
    trial.used, trial.documents = scope.used, scope.documents
    try:
        _read_as(form, text, trial, [])
    except UserError as error:
        scope.budget.spend()
        scope.failures.append(str(error))
    found = bool(trial.documents) or any(any(launches(command, trial)) for command in trial.commands)
    if found:
        scope.commands += trial.commands
        scope.documents += trial.documents
    return found


def _data(load: Callable[[str], object], language: str, text: str) -> safe_yaml.Tree:
    try:
        return tree.plain(load(text))
    except ValueError as error:
        raise UserError(f"The {language} is broken: {error}.") from error


def _read_prose(text: str, scope: Scope) -> list[Preset]:
    blocks, text = embedded.presets_in(text)
    scope.budget.spend(10_000 * len(blocks))
    presets = list(map(load_preset, blocks))
    for line in filter(None, map(plain_command, presets)):  # a shared post says it again, for other readers
        text = text.replace(line, "")
    pieces = [piece for piece in prose.pieces(text, scope.budget) if piece.lines]
    manifests = [piece for piece in pieces if kubernetes.MANIFEST.search(piece.text)]
    for later in manifests[1:]:  # a guide shows a Deployment and its ConfigMap in separate blocks
        manifests[0].lines += "---", later.text
        later.lines = []
    for piece in pieces:
        if not (code := piece.text).strip() or (piece.fenced and _read_by_shape(code, scope)):
            continue
        first = len(scope.commands)
        found = (
            form for form, pattern in _BY_CONTENT.items() if re.search(pattern, code, re.IGNORECASE | re.MULTILINE)
        )
        form = "bash" if code.lstrip().startswith("#!/") else next(found, "bash")
        if form == "windows":  # only PowerShell has single quotes, and only cmd lacks them
            form = "powershell" if re.search(r"(?<!\S)['‘]", code) else "batch"
        if form in script.READERS:
            code = models_ini.read(code, scope, within_prose=True)
        try:
            presets += _read_as(form, code, scope, piece.repairs)
        except UserError as error:
            if form not in ("yaml", "launchd") or re.search(r"(?im)^llamadial:", code):
                raise
            scope.budget.spend()
            scope.failures.append(str(error))
            _read_as("bash", re.sub(r"(?im)^[ \t]*+(cmd|command):( [|>]-?)?", "", code), scope, piece.repairs)
        for command in scope.commands[first:]:
            command.in_prose, command.heading = not piece.fenced and form in script.READERS, piece.heading
    return presets


def _read_as(form: str, text: str, scope: Scope, repairs: list[str]) -> list[Preset]:
    first, scope.last = len(scope.commands), None
    if form == "yaml":
        if re.search(r"(?im)^[\"']?llamadial[\"']?[ \t]*:", text):
            return [load_preset(text)]
        text = services.with_quotes_kept(kubernetes.without_helm(text), repairs)
        documents = re.split(r"(?m)^---[ \t]*+(?:#.*)?$", text)
        kubernetes.read([tree.plain(safe_yaml.load(document)) for document in documents], scope)
    elif form in _READERS:
        _READERS[form](text, scope)
    else:
        reader = {"systemd": systemd.read, "dockerfile": dockerfile.read}.get(form, partial(script.read, form))
        as_typed = form == "powershell" and "\xa0" not in re.sub(r"'[^']*+'", "", text)
        reader(text if as_typed else prose.with_plain_quotes(text, repairs), scope)
    for command in scope.commands[first:]:
        command.repairs = [*dict.fromkeys(repairs), *command.repairs]
    return []
