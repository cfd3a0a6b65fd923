"""Picks out the commands that start llama-server, looking through wrappers, shells and containers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from llamadial.config.argv import known_spelling
from llamadial.config.options import BY_SPELLING
from llamadial.zoo.importers.docker import docker_run
from llamadial.zoo.importers.folders import is_absolute, joined
from llamadial.zoo.importers.scope import FLAG, Invocation, Scope
from llamadial.zoo.importers.shell import script
from llamadial.zoo.importers.values import is_known

SERVER = r"llama[-_]server(?:[-_.][\w.-]{1,40})?"
_NOT_PROGRAMS = (".log", ".service", ".txt", ".pid", ".gguf", ".md", ".yml", ".yaml", ".json", ".conf", ".env")
_WRAPPERS = re.compile(
    r"exec|sudo|doas|nohup|env|time|timeout|nice|ionice|chrt|taskset|numactl|setsid|stdbuf|caffeinate|command|start|call"
    r"|screen|tmux|systemd-run|systemd-inhibit|toolbox|distrobox(-enter)?|prime-run|gamemoderun|wsl|ssh|su|runuser|tini"
    r"|(ba|z|da|a)?sh|eval|alias|cmd|powershell|pwsh"
)
_BYSTANDERS = re.compile(r"echo[.:(]?.*|printf|write-\w+|title|log\w*|info|warn\w*|die|p?grep|pkill|cat|python[0-9.]*")
_OTHER_TOOLS = re.compile(r"(?i)llama[-_](?!server)|(?<![a-z])(main|vllm|koboldcpp|whisper|sd)(?![a-z])")
_TAKE_THE_REST = ("eval", "powershell", "pwsh")
_VARIABLE = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


def launches(command: Invocation, scope: Scope) -> Iterator[Invocation]:
    """Each launch within the command, its words cut down to llama-server's own arguments."""
    words = command.words
    scope.budget.spend(8 * len(words))
    program = _name(words[0])
    if _BYSTANDERS.fullmatch(program) and program != "llama-server":
        return
    if FLAG.match(words[0]):
        yield replace(command, in_prose=True, is_fragment=True)
    elif (run := _docker_arguments(words)) is not None:
        inner = docker_run(run, command.env).command()
        if is_absolute(command.folder):
            inner.mounts = {target: joined(command.folder, source) for target, source in inner.mounts.items()}
        yield from launches(_within(replace(command, folder=""), inner), scope)
    elif _WRAPPERS.fullmatch(program) and (index := _script_index(program, words)):
        inner_scope = Scope(scope.budget, _env_before(words[:index], command))
        inner_scope.used = scope.used
        inner_scope.variables["@"] = handed = [] if program in _TAKE_THE_REST else words[index + 2 :]
        shell = {"cmd": "batch", "powershell": "powershell", "pwsh": "powershell"}.get(program, "bash")
        text = " ".join(words[index:]) if program in _TAKE_THE_REST else words[index]
        script.read(shell, text.partition("=")[2] if program == "alias" else text, inner_scope)
        found = [(inner, one) for inner in inner_scope.commands for one in launches(_within(command, inner), scope)]
        best = max((inner.likelihood for inner, _ in found), default=0)
        # A wrapper that is handed the flags is one configuration, however many ways it has of passing them on.
        yield from (one for inner, one in found if inner.likelihood == best or not handed)
    elif (start := _arguments_start(words, program)) is not None:
        yield replace(command, words=words[start:], env=_env_before(words[:start], command))


def _name(word: str) -> str:
    return re.split(r"[\\/\0]", word[-300:])[-1].lower().removesuffix(".exe")


def _is_server(word: str) -> bool:
    return bool(re.fullmatch(SERVER, _name(word))) and not word.endswith(_NOT_PROGRAMS) and "=" not in word


def _docker_arguments(words: list[str]) -> list[str] | None:
    for index, word in enumerate(words[:8]):
        if _name(word) in ("docker", "podman", "nerdctl") and "run" in words[index + 1 : index + 3]:
            return None if words[index + 1] == "compose" else words[words.index("run", index) + 1 :]
    return None


def _script_index(program: str, words: list[str]) -> int:
    """Which word is, or begins, a whole script, as after `sh -c`; 0 if none is."""
    if program in ("powershell", "pwsh"):
        return next((index + 1 for index, word in enumerate(words[:-1]) if word.lower() in ("-command", "-c")), 0)
    if program == "eval":
        return 1 if words[1:] else 0
    for index, word in enumerate(words[1:], 1):
        if _is_server(word) and " -" not in word and not re.fullmatch("-[sStn]", words[index - 1]):
            break
        follows_shell = (
            re.fullmatch(r"-[a-z]{0,3}c", words[index - 1]) and index > 1 and _name(words[index - 2]).endswith("sh")
        )
        if follows_shell or re.search(rf"(?i){SERVER}[\"']?\s", word):
            return index
    return 0


def _arguments_start(words: list[str], program: str) -> int | None:
    if _is_server(words[0]):
        return 1
    if program == "llama" and words[1:2] in (["serve"], ["server"]):
        return 2
    model = next((index for index in range(1, len(words) - 1) if _names_model(words[index], words[index + 1])), 0)
    before = words[: model or len(words)]
    named = [
        index for index, word in enumerate(before) if _is_server(word) and words[index - 1] not in ("-a", "--alias")
    ]
    if named and (model or _WRAPPERS.fullmatch(program)):
        return named[-1] + 1
    # A program that the text does not name, or that has the server's old name, is known by its model.
    unnamed = [index for index, word in enumerate(before) if _may_be_server(word, words[index - 1] if index else "")]
    if model and unnamed and not any(_OTHER_TOOLS.match(_name(word)) for word in before[: unnamed[0] + 1]):
        return unnamed[0] + 1
    return None


def _may_be_server(word: str, previous: str) -> bool:
    return not FLAG.match(previous) and (_name(word) == "server" or (not is_known(word) and not _name(word)))


def _names_model(flag: str, value: str) -> bool:
    name = BY_SPELLING.get(known_spelling(flag) or "") if FLAG.match(flag) else None
    return name == "hf-repo" or (name == "model" and (value.lower().endswith(".gguf") or value.endswith("\0")))


def _env_before(words: list[str], command: Invocation) -> dict[str, str]:
    """With what `env` and `sudo` add."""
    if words and _name(words[0]) == "alias":
        return command.env
    return command.env | {found[1]: found[2] for found in map(_VARIABLE.fullmatch, words) if found}


def _within(outer: Invocation, inner: Invocation) -> Invocation:
    return replace(
        outer,
        words=inner.words,
        env=inner.env,
        repairs=outer.repairs + inner.repairs,
        unresolved=outer.unresolved + inner.unresolved,
        folder=joined(outer.folder, inner.folder) if inner.folder else outer.folder,
        ports=outer.ports + inner.ports,
        mounts=outer.mounts | inner.mounts,
    )
