"""Turns one launch into a configuration, and says what had to be repaired or left out."""

import re
from collections.abc import Collection
from itertools import islice

from llamadial.config import groups
from llamadial.config.argv import Parsed, known_spelling, parse
from llamadial.config.config import Config
from llamadial.config.groups import DEFAULT_PORT, SERVER_PORTS
from llamadial.config.options import BY_ENV, BY_SPELLING, OPTIONS, truth
from llamadial.config.paths import paths_in, with_paths
from llamadial.errors import UserError
from llamadial.zoo.importers.folders import is_absolute, joined
from llamadial.zoo.importers.json_values import JSON_FLAGS, whole_json, with_valid_json
from llamadial.zoo.importers.scope import FLAG, Invocation
from llamadial.zoo.importers.values import GAP, is_known, shown
from llamadial.zoo.trust import SAFE_VARIABLES

MAX_WORDS = 2000
_FOR_THE_SERVER = re.compile(r"LD_|DYLD_|GGML_|HF_|LLAMA_ARG_|LLAMA_CACHE|LLAMA_API_KEY")


def configuration(command: Invocation, used: Collection[str]) -> Parsed:
    """Return a launch's configuration. `used` names the script's own variables, which are not for the server."""
    if len(command.words) + len(command.env) > MAX_WORDS:
        raise UserError(f"A command has more than the limit of {MAX_WORDS:,} arguments and variables.")
    notes = Parsed(repairs=list(command.repairs), problems=list(command.unresolved))
    typed = _rejoined(command, notes)
    words, lost = _known_words(typed, notes)
    env = _known_variables(command.env, used, notes)
    parsed = parse(words)
    config = Config(parsed.config.flags, env).effective().with_flags(dict.fromkeys(lost))
    for name in config.env:
        if name.startswith("LLAMA_ARG_") and name in BY_ENV:
            notes.problems.append(f"--{BY_ENV[name]} cannot take “{config.env[name][:80]}”, the value of {name}.")
    config = _in_folder(config, command.folder, [*typed, *command.env.values()], notes)
    config = _outside_container(with_valid_json(config, notes), command, notes)
    return Parsed(config, _once(notes.repairs + parsed.repairs), _once(notes.problems + parsed.problems))


def _once(sentences: list[str]) -> list[str]:
    return list(dict.fromkeys(sentences))


def _name_of(word: str) -> str:
    """Return the canonical name of a known flag, or an empty string."""
    return BY_SPELLING.get(known_spelling(word) or "", "") if FLAG.match(word) else ""


def _kind_of(word: str) -> str | None:
    return OPTIONS[name].kind if (name := _name_of(word)) else None


def _rejoined(command: Invocation, notes: Parsed) -> list[str]:
    """Undo what posting does to a command: stray continuation marks, broken paths, and a sentence that runs on."""
    words: list[str] = []
    rest = command.words[::-1]
    while rest:
        word = rest.pop()
        kind = _kind_of(words[-1]) if words else None
        is_value = kind not in (None, "switch") or (bool(words) and kind is None and bool(FLAG.match(words[-1])))
        if word in ("\\", "^", "`", "") and not is_value:
            continue
        if kind == "path" and (count := _pieces_of_path(word, rest)):
            for _ in range(count):
                word += ("" if word.endswith(("/", "\\")) else " ") + rest.pop()
            notes.repairs.append(f"A path that had come apart was read as {shown(word)}.")
        elif words and _name_of(words[-1]) in JSON_FLAGS:
            word, piece = whole_json(word, rest), word
            notes.repairs += [f"The value of {words[-1]} had come apart at its spaces."] if word != piece else []
        elif command.in_prose and words and not is_value and _is_prose(word):
            notes.repairs.append(f"The command was taken to end before “{shown(' '.join([word, *rest[:-6:-1]]))}”.")
            break
        words.append(word)
    if command.in_prose and words and re.fullmatch(r"(.*\.gguf|[\w.-]*\w)[.,]", words[-1]):
        words[-1] = words[-1][:-1]
    return words


def _is_prose(word: str) -> bool:
    return word.rstrip(",.:").isalpha() and truth(word) is None


def _pieces_of_path(word: str, rest: list[str]) -> int:
    """Return how many more words it takes to reach `.gguf`, or 0 if a flag comes first."""
    if word.lower().endswith(".gguf") or word.endswith("\0"):
        return 0
    for count, piece in enumerate(rest[:-7:-1], 1):
        if FLAG.match(piece):
            break
        if piece.lower().endswith(".gguf"):
            return count
    return 0


def _known_words(words: list[str], notes: Parsed) -> tuple[list[str], set[str]]:
    """Return the words that have no gaps, and the names of the flags whose last value had one."""
    kept: list[str] = []
    lost: set[str] = set()
    for word in words:
        if is_known(word):
            lost.discard(_name_of(word.partition("=")[0]))
            kept.append(word)
            continue
        flag, equals, value = word.partition("=")
        if not (equals and FLAG.match(flag) and is_known(flag)):
            takes_it = kept and FLAG.match(kept[-1]) and "=" not in kept[-1] and _kind_of(kept[-1]) != "switch"
            flag, value = kept.pop() if takes_it else "", word
        name = _name_of(flag)
        if file := _file_in(flag, name, value, notes):
            kept += flag, file
        elif flag:
            notes.problems.append(f"{flag} was left out, because the text does not settle {_gaps(value)}.")
            lost |= {name} if name and not OPTIONS[name].repeats else set()
        else:
            notes.problems.append(f"There may be more arguments: the text does not settle {_gaps(value)}.")
    return kept, lost


def _known_variables(env: dict[str, str], used: Collection[str], notes: Parsed) -> dict[str, str]:
    kept = {}
    for name, value in env.items():
        meant = name in SAFE_VARIABLES or name in BY_ENV or _FOR_THE_SERVER.match(name)
        if not is_known(name) or not name or (name in used and not meant):
            continue
        if is_known(value):
            kept[name] = value
        elif file := _file_in(name, BY_ENV.get(name, ""), value, notes):
            kept[name] = file
        elif meant:
            notes.problems.append(f"{name} was left out, because the text does not settle {_gaps(value)}.")
    return kept


def _file_in(owner: str, name: str, path: str, notes: Parsed) -> str | None:
    """Return a model's file name if only its folder is unknown, and note that the folder was left out."""
    file = re.fullmatch(r"(?i)[\\/]+(.+\.gguf)", path.rpartition("\0")[2])
    if not file or name not in groups.FILES & groups.PATHS:
        return None
    notes.problems.append(f"The folder of {owner} was left out, because the text does not settle {_gaps(path)}.")
    return file[1]


def _gaps(text: str) -> str:
    return " or ".join(dict.fromkeys(shown(gap[0]) for gap in GAP.finditer(text)))[:300]


def _in_folder(config: Config, folder: str, typed: list[str], notes: Parsed) -> Config:
    """Join relative paths to the folder that the server starts in."""
    if folder.rstrip("/\\") == "." or not folder:
        return config
    whole = "\n".join(filter(is_known, typed))  # not the file names that lost a folder of their own
    named = islice(paths_in(config), 200)
    relative = {(name, path) for name, path in named if not is_absolute(path) and path in whole}
    settled = is_absolute(folder) and is_known(folder) and len(folder) < 1000
    moved = with_paths(
        config, lambda name, path: joined(folder, path) if settled and (name, path) in relative else path
    )
    for name, value in config.only({name for name, _ in relative}).flags.items():
        if settled:
            notes.repairs.append(f"The server starts in {folder}, so --{name} {value} is {moved.get(name)}.")
        else:
            notes.problems.append(f"--{name} {value} was left relative; the server starts in {shown(folder)[:200]}.")
    return moved


def _outside_container(config: Config, command: Invocation, notes: Parsed) -> Config:
    """Replace a container's paths and port by those of its host."""
    flags = dict(with_paths(config, lambda _, path: _unmounted(path, command.mounts)).flags)
    for name, path in list(flags.items()):
        if not is_known(path):  # it is in a volume whose place on the host the text does not give
            words, _ = _known_words([OPTIONS[name].flags[0], flags.pop(name)], notes)
            flags |= {name: words[1]} if words else {}
    for published in command.ports:
        parts = re.fullmatch(r"(?:\[?([0-9a-f.:]{2,45}?)\]?:)?([0-9]{1,5}):([0-9]{1,5})(?:/tcp)?", published)
        if parts and parts[3] in ([config.get("port")] if config.get("port") else map(str, SERVER_PORTS)):
            flags |= {"host": parts[1]} if parts[1] else {}
            flags |= {"port": str(int(parts[2]))} if parts[2] != config.get("port", str(DEFAULT_PORT)) else {}
            break
    for name, value in flags.items():
        if value != config.get(name, value):
            notes.repairs.append(f"--{name} is {config.get(name)} in the container; outside, that is {value}.")
    return Config(flags, config.env)


def _unmounted(path: str, mounts: dict[str, str]) -> str:
    target = max((target for target in mounts if f"{path}/".startswith(f"{target}/")), key=len, default=None)
    if target is None:
        return path
    source, rest = mounts[target], path[len(target) :]
    if source == ".":
        return rest[1:] or "."
    return source.rstrip("\\") + rest.replace("/", "\\") if "\\" in source else source.rstrip("/") + rest
