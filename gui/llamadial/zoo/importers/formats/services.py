"""The commands of Compose's services and llama-swap's models."""

import re
import shlex
from collections.abc import Iterator

from llamadial.zoo.format.safe_yaml import Tree
from llamadial.zoo.importers.docker import Container
from llamadial.zoo.importers.scope import QUOTED, Invocation, Scope
from llamadial.zoo.importers.shell.bash_words import interpolated
from llamadial.zoo.importers.shell.batch import split_windows
from llamadial.zoo.importers.values import shown, unknown, unset

Fields = dict[str, Tree]
_MACRO = re.compile(r"\$\{([\w.-]++)\}")
_COMMENT = re.compile(r"""("[^"\n]*+"|'[^'\n]*+')|(?<!\S)#.*""")


def with_quotes_kept(text: str, repairs: list[str]) -> str:
    """Return the YAML with a command as a block wherever `: ` or ` #` inside its quotes would end a plain value."""

    def as_block(line: re.Match[str]) -> str:
        command = _COMMENT.sub(lambda found: found[1] or "", line[3])
        if not re.search(r"(?<!\S)--?[A-Za-z]", command) or not re.search(": | #", "".join(QUOTED.findall(command))):
            return line[0]
        repairs.append(f"YAML would cut the value of {line[2]} at “: ” or “ #”; the quoted text was read whole.")
        return f"{line[1]}{line[2]}: >-\n{' ' * len(line[1])} {command}"

    return re.sub(r"""(?m)^([ -]*+)([\w"'.-]++): ++(?![\"'|>\[{&*#])(.*["'].*)""", as_block, text)


def is_entry(table: Fields, has_model: bool) -> bool:
    """Return whether a mapping starts a program. A model or a service may itself be called `image` or `cmd`."""
    given = {key for key, value in _lowered(table).items() if isinstance(value, str | list) and value}
    is_configured = any(name.startswith("LLAMA_ARG_") for name in variables(_lowered(table).get("environment")))
    return "cmd" in given or (not has_model and (is_configured or bool(given & {"image", "command", "entrypoint"})))


def command(name: str, table: Fields, macros: Fields, scope: Scope) -> Invocation:
    fields = _lowered(table)
    return _swap_model(name, fields, macros, scope) if fields.get("cmd") else _container(name, fields, scope).command()


def _container(name: str, fields: Fields, scope: Scope) -> Container:
    def words(key: str) -> list[str]:
        if isinstance(line := fields.get(key), str):
            return split(interpolated(re.sub(r"(?m)^[ \t]*+#.*", "", text_of(line)), scope), scope)
        return [interpolated(word, scope) for word in texts_of(line)]

    def rows(key: str, *parts: str) -> list[str]:
        """Return ports or volumes as `a:b`, whether they have that short syntax or the long one."""
        listed = entries if isinstance(entries := fields.get(key), list) else []
        joined = (text_of(row) or ":".join(texts_of([fields_at(row).get(part) for part in parts])) for row in listed)
        return [interpolated(row, scope) for row in joined]

    env = environment(fields)
    return Container(
        image=interpolated(text_of(fields.get("image")), scope),
        entrypoint=words("command" if "args" in fields else "entrypoint"),
        arguments=words("args" if "args" in fields else "command"),
        env={key: interpolated(value, scope) for key, value in env.items()},
        name=name,
        ports=rows("ports", "host_ip", "published", "target"),
        volumes=rows("volumes", "source", "target"),
        env_files=texts_of(fields.get("env_file")),
        folder=interpolated(text_of(fields.get("working_dir") or fields.get("workingdir")), scope),
        devices=[interpolated(device, scope) for device in _devices(fields)],
    )


def _devices(fields: Fields) -> Iterator[str]:
    """Yield the GPUs that a service is given, in the syntax of `docker run`."""
    yield from texts_of(fields.get("devices"))
    reserved = fields_at(fields, "deploy", "resources", "reservations").get("devices")
    for requests in reserved, fields.get("gpus"):
        for request in map(fields_at, requests if isinstance(requests, list) else []):
            if cards := texts_of(request.get("device_ids")):
                yield from (card if "=" in card else f"device={card}" for card in cards)
            elif count := text_of(request.get("count")):
                yield f"count={count}"


def _swap_model(name: str, fields: Fields, macros: Fields, scope: Scope) -> Invocation:
    port = text_of(fields_at(fields.get("metadata")).get("port"))
    macros = {"MODEL_ID": name, "env.HOME": "~", "env.USERPROFILE": "~"} | macros
    scope.budget.spend(len(macros))

    def filled(text: str, within: tuple[str, ...] = ()) -> str:
        def macro(found: re.Match[str]) -> str:
            if found[1] in within or found[1] not in macros:
                return port if found[1] == "PORT" and port.isdigit() else unset(found[0])
            return filled(text_of(macros[found[1]]), (*within, found[1]))

        scope.budget.enter(len(text))
        return _MACRO.sub(macro, text)

    env = {key: filled(value) for key, value in variables(fields.get("env")).items()}
    line = filled("\n".join(texts_of(fields["cmd"])))
    words = split(_COMMENT.sub(lambda found: found[1] or "", line), scope)
    if "--port" in words[:-1] and words[(index := words.index("--port")) + 1] == unset("${PORT}"):
        del words[index : index + 2]  # llama-swap picks one for each start
    if env.get("LLAMA_ARG_PORT") == unset("${PORT}"):
        del env["LLAMA_ARG_PORT"]
    return Invocation(words or [""], env, shown(name), is_service=True)


def split(line: str, scope: Scope) -> list[str]:
    scope.budget.spend(len(line) ** 2 // 1000)  # as shlex does on one long word
    line = re.sub(r"(?m)(?<!\S)[\\^`][ \t]*$", " ", line)
    if is_for_windows(line):
        return split_windows(line)
    words: list[str] = []
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words += iter(lexer.get_token, None)
    except ValueError:
        words.append(unknown("the text after an unclosed quote"))
    return words


def is_for_windows(line: str) -> bool:
    return bool(
        re.match(r"""\s*+("[^"\n]*|\S*)\.exe\b""", line) or re.search(r"(?m)^[^'\n]*?(?<![^\s])[A-Za-z]:\\", line)
    )


def environment(table: Fields) -> dict[str, str]:
    fields = _lowered(table)
    return variables(fields.get("environment") or fields.get("env"))


def variables(tree: Tree) -> dict[str, str]:
    if isinstance(tree, dict):
        return {name: text_of(value) for name, value in tree.items() if value is not None}
    rows = tree if isinstance(tree, list) else []
    named = {
        text_of(row.get("name")): text_of(row["value"]) for row in rows if isinstance(row, dict) and "value" in row
    }
    return named | {name: value for name, equals, value in (text_of(row).partition("=") for row in rows) if equals}


def fields_at(tree: Tree, *path: str) -> Fields:
    """Return the mapping that the keys of `path` lead to, or an empty one."""
    table = tree if isinstance(tree, dict) else {}
    return fields_at(table.get(path[0]), *path[1:]) if path else table


def _lowered(tree: Tree) -> Fields:
    return {key.lower(): value for key, value in fields_at(tree).items()}


def text_of(tree: Tree) -> str:
    return tree if isinstance(tree, str) else ""


def texts_of(tree: Tree) -> list[str]:
    return [text_of(item) for item in (tree if isinstance(tree, list) else [tree]) if isinstance(item, str)]
