"""Picks out the commands that start llama-server, looking through wrappers, shells and containers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from llamadial.config.argv import known_spelling
from llamadial.config.options import BY_SPELLING, OPTIONS
from llamadial.zoo.importers.docker import docker_run
from llamadial.zoo.importers.folders import is_absolute, joined
from llamadial.zoo.importers.scope import FLAG, Invocation, Scope
from llamadial.zoo.importers.shell import script
from llamadial.zoo.importers.values import is_known, shown

SERVER = r"(?:[a-z]{1,12}[-_.])?llama(?:[-_.]?cpp)?[-_]?server(?:[-_.][\w.-]{1,40})?"
MODEL_FLAG = r"""(?<!\S)(?:(?:-m|--model)[\s=]++["']?(?:\0|.{0,300}?\.gguf)|(?:-hfr?|--hf-repo)[\s=]++["']?[\w\0])"""
_NOT_PROGRAMS = (".log", ".service", ".txt", ".pid", ".gguf", ".md", ".yml", ".yaml", ".json", ".conf", ".env")
_WRAPPERS = re.compile(
    r"exec|sudo|doas|nohup|env|time|timeout|nice|ionice|chrt|taskset|numactl|setsid|stdbuf|caffeinate|command|start|call"
    r"|screen|tmux|systemd-run|systemd-inhibit|toolbox|distrobox(-enter)?|prime-run|gamemoderun|wsl|ssh|su|runuser|tini"
    r"|(ba|z|da|a)?sh|eval|alias|cmd|powershell|pwsh"
)
_NOT_LAUNCHERS = re.compile(
    r"echo[.:(]?.*|printf|write-\w+|title|log\w*|info|warn\w*|die|p?grep|pkill|cat|python[0-9.]*"
)
_OTHER_TOOLS = re.compile(  # which take the same flags
    r"(?i).*llama[-_]?(cli|run|bench|batched|sweep|completion|perplexity|imatrix|quantize|embedding|tokenize|mtmd|llava"
    r"|speculative|lookup|parallel|simple|fit|tts|gguf|export|eval|diffusion|finetune|cvector|retrieval|swap|dial)"
    r"|llama_cpp\.|(main|vllm|kobold(cpp)?|whisper|sd|llava|llamadial)(?![a-z])"
)
_ONLY_OTHER_TOOLS = {"-p", "--prompt", "-f", "--file", "-i", "--interactive", "-cnv", "-no-cnv", "--image", "-o"}
_TAKE_THE_REST = ("eval", "powershell", "pwsh")
_VARIABLE = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


def launches(command: Invocation, scope: Scope) -> Iterator[Invocation]:
    """Yield each launch of llama-server within the command, with only the server's own arguments as its words."""
    yield from list(_by_words(command, scope)) or _by_variables(command)


def _by_variables(command: Invocation) -> Iterator[Invocation]:
    """Yield a service that is given LLAMA_ARG_ variables: its program is a wrapper around llama-server."""
    words = command.words
    if not command.is_service or _docker_arguments(words) or any(_OTHER_TOOLS.match(_name(word)) for word in words[:4]):
        return
    env = _env_before(words, command)
    if any(name.startswith("LLAMA_ARG_") for name in env):
        flags = (
            index
            for index, (before, word) in enumerate(pairwise(words), 1)
            if FLAG.match(word)
            and known_spelling(word)
            and not re.fullmatch(r"python[0-9.]*", _name(before))
            and not _WRAPPERS.fullmatch(_name(before))
        )
        start = next(flags, len(words))
        wrapper = shown(" ".join(words[:start]))[:80] or "The container"
        note = f"“{wrapper}” was taken to start llama-server, by its variables. It may add flags of its own."
        yield replace(command, words=words[start:], env=env, repairs=[*command.repairs, note])


def _by_words(command: Invocation, scope: Scope) -> Iterator[Invocation]:
    words = command.words
    scope.budget.spend(8 * len(words))
    program = _name(words[0])
    if _NOT_LAUNCHERS.fullmatch(program) and program != "llama-server":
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
        taken = (
            []
            if _is_server(words[start - 1]) or not _name(words[start - 1]) or _is_unified(words, start - 2)
            else [words[start - 1]]
        )
        repairs = command.repairs + [
            f"“{shown(word)[-80:]}” was taken for llama-server, by its flags." for word in taken
        ]
        yield replace(command, words=words[start:], env=_env_before(words[:start], command), repairs=repairs)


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
    """Return the index of the word that is, or begins, a whole script, as after `sh -c`; or 0."""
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
    model = next((index for index in range(1, len(words)) if _names_model(*[*words[index : index + 2], ""][:2])), 0)
    before = words[: model or len(words)]
    named = [
        index
        for index, word in enumerate(before)
        if (_is_server(word) and words[index - 1] not in ("-a", "--alias")) or _is_unified(words, index - 1)
    ]
    if named and (model or program == "llama" or _WRAPPERS.fullmatch(program)):
        return named[-1] + 1
    return _start_by_flags(words, model) if model else None


def _is_unified(words: list[str], index: int) -> bool:
    return index >= 0 and _name(words[index]) == "llama" and words[index + 1 : index + 2] in (["serve"], ["server"])


def _start_by_flags(words: list[str], model: int) -> int | None:
    """Return where the arguments start if a program of another name has a model and mostly llama-server's flags."""
    start = model
    for index in range(model - 1, 0, -1):  # back to the last word that is neither a flag nor a flag's value
        if FLAG.match(words[index]):
            start = index
        elif is_known(words[index]) and not _takes_value(words[index - 1]):
            break
    while (
        start > 1
        and not is_known(words[start - 1])
        and not _name(words[start - 1])
        and not FLAG.match(words[start - 2])
    ):
        start -= 1  # a gap after the program may hold more arguments
    flags = [word.partition("=")[0] for word in words[start:] if FLAG.match(word)]
    is_tool = any(_OTHER_TOOLS.match(_name(word)) for word in words[:start]) or _name(words[0]) == "llama"
    if is_tool or _ONLY_OTHER_TOOLS.intersection(flags):
        return None
    program, known = words[start - 1], sum(map(bool, map(known_spelling, flags)))
    is_likely = not _name(program) or re.search("llama|serv", _name(program))
    return start if (is_likely or known > 1) and 2 * known >= len(flags) else None


def _takes_value(word: str) -> bool:
    name = BY_SPELLING.get(known_spelling(word) or "")
    return bool(FLAG.match(word)) and "=" not in word and not (name and OPTIONS[name].kind == "switch")


def _names_model(flag: str, value: str) -> bool:
    if "=" in flag:
        flag, _, value = flag.partition("=")
    name = BY_SPELLING.get(known_spelling(flag) or "") if FLAG.match(flag) else None
    return name == "hf-repo" or (name == "model" and (value.lower().endswith(".gguf") or value.endswith("\0")))


def _env_before(words: list[str], command: Invocation) -> dict[str, str]:
    """Return the command's environment, with the `NAME=value` words that `env` and `sudo` add."""
    if words and _name(words[0]) == "alias":
        return command.env
    return command.env | {found[1]: found[2] for found in map(_VARIABLE.fullmatch, words) if found}


def _within(outer: Invocation, inner: Invocation) -> Invocation:
    return replace(
        outer,
        words=inner.words,
        is_service=inner.is_service,
        env=inner.env,
        repairs=outer.repairs + inner.repairs,
        unresolved=outer.unresolved + inner.unresolved,
        folder=joined(outer.folder, inner.folder) if inner.folder else outer.folder,
        ports=outer.ports + inner.ports,
        mounts=outer.mounts | inner.mounts,
    )
