"""A table of settings as llama-server's arguments, whichever program's names its keys have."""

import json
import re
from functools import cache

import msgspec

from llamadial.base.stored import resource
from llamadial.config.argv import to_args
from llamadial.config.config import Config
from llamadial.config.options import BY_SPELLING, OPTIONS, truth
from llamadial.zoo.format.safe_yaml import Tree
from llamadial.zoo.importers.formats.services import Fields, environment, split
from llamadial.zoo.importers.json_values import JSON_FLAGS
from llamadial.zoo.importers.scope import FLAG, Invocation, Scope
from llamadial.zoo.importers.values import is_known, shown, unknown

_TITLES = ("name", "title", "profilename", "displayname", "id")
_ABOUT_THE_TABLE = (*_TITLES, "description", "enable", "enabled", "package", "env", "environment")
_REPO = re.compile(r"(?i)(?:hf\.co/|huggingface\.co/)?(\w[\w.-]*/\w[\w.-]*[-_]gguf(?::[\w.-]+)?)")
_MAX_LISTED_KEYS = 60


class _Names(msgspec.Struct, forbid_unknown_fields=True):
    names: dict[str, list[str]]
    codes: dict[str, dict[str, str]]
    false_friends: list[str]


def is_setting(key: str, value: Tree) -> bool:
    return not isinstance(value, dict) and bool(_flags_for(key, value) or _is_arguments(value))


def names_model(table: Fields) -> bool:
    """Return whether a table names a GGUF file or repository, or has an unknown model among other settings."""
    for key, value in table.items():
        if isinstance(value, str) and {"model", "hf-repo", "hf-file"} & {*map(BY_SPELLING.get, _flags_for(key, value))}:
            is_open = not is_known(value) and sum(is_setting(*item) for item in table.items()) > 3
            if is_open or value.lower().endswith(".gguf") or _REPO.fullmatch(value) or _plain(key) == "hfrepo":
                return True
    return False


def command(name: str, table: Fields, inherited: Fields, scope: Scope) -> Invocation:
    """Return the command for a table of settings. Keys that stand for no flag are listed as unresolved."""
    flags: dict[str, list[str]] = {}
    extra, strange = list[str](), list[str]()
    for key, value in (*inherited.items(), *_flattened(table)):
        scope.budget.spend(len(key) + 64)
        if value in (None, "") and key in BY_SPELLING and OPTIONS[BY_SPELLING[key]].kind == "switch":
            extra.append(key)
        if value in (None, "", [], {}) or _plain(key) in _ABOUT_THE_TABLE:
            continue
        if spellings := _flags_for(key, value):
            flags |= {
                BY_SPELLING[flag]: words for flag in spellings if (words := _words(flag, _text(key, flag, value)))
            }
        elif _is_arguments(value) or (re.search("(args|flags)$", _plain(key)) and not is_known(_text(key, "", value))):
            lines = value if isinstance(value, list) else split(str(value), scope)
            extra += (word for line in lines for word in _arguments(line, scope))
        elif value not in ("false", "0"):
            strange.append(shown(key)[:40])
    if "hf-repo" in flags and "model" in flags and not re.search(r"[\\/]", flags["model"][1]):
        flags["hf-file"] = ["--hf-file", flags.pop("model")[1]]
    titles = (value for key, value in table.items() if _plain(key) in _TITLES and isinstance(value, str))
    words = ["llama-server", *(word for words in flags.values() for word in words), *extra]
    found = Invocation(words, environment(table), shown(next(titles, name)))
    if strange:
        listed = ", ".join(strange[:_MAX_LISTED_KEYS]) + " and more" * (len(strange) > _MAX_LISTED_KEYS)
        found.unresolved.append(
            f"No flag of llama-server is known for these settings, so they were left out: {listed}."
        )
    return found


def _flattened(table: Fields) -> list[tuple[str, Tree]]:
    """Return the settings of a table and of those nested in it.

    A nested table that is disabled, or is about another model, stays whole and so is listed as left out.
    """
    rows: list[tuple[str, Tree]] = []
    for key, value in table.items():
        is_json = any(BY_SPELLING[flag] in JSON_FLAGS for flag in _flags_for(key, ""))
        if is_json or _plain(key) in _ABOUT_THE_TABLE:
            rows.append((key, value))
        elif wrapped := _wrapped(key, value):
            rows += [(name, row.get("value", "true")) for name, row in wrapped if row.get("enabled") != "false"]
        elif not isinstance(value, dict):
            rows.append((key, value))
        elif re.search("draft|spec|proj|vision|lora", key.lower()) or value.get("enabled") == "false":
            rows.append((f"{key} (a table)", value))
        else:
            rows += _flattened(value)
    return rows


def _wrapped(key: str, value: Tree) -> list[tuple[str, Fields]]:
    """Return the settings that are written as `{value, enabled}`, under their name or in a list of named rows."""
    if isinstance(value, dict):
        return [(key, value)] * ("value" in value)
    rows = [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []
    named = [(name, row) for row in rows if isinstance(name := row.get("flag") or row.get("name"), str)]
    return named if any(_flags_for(name, "") for name, _ in named) else []


def spelling_for(key: str, value: str) -> str | None:
    """Return the flag that another program's name for a setting stands for, if there is exactly one."""
    return flags[0] if len(flags := _flags_for(key, value)) == 1 else None


def _flags_for(key: str, value: Tree) -> list[str]:
    """Return the spellings of the flags that a key sets."""
    plain, text = _plain(key), value if isinstance(value, str) else ""
    flags = _spellings().get(plain, [])
    if (
        text.lower().endswith(".gguf")
        and not flags
        and re.fullmatch(r"(model|local)?(name|path|file(name)?)|weights|from", plain)
    ):
        return ["--model"]
    if (flags == ["--model"] or plain == "from") and _REPO.fullmatch(text):
        return ["--hf-repo"]
    return [] if flags == ["--device"] and text.isalpha() and text != "none" else flags  # `cuda` is no device's name


@cache
def _spellings() -> dict[str, list[str]]:
    """Return the flags for each key, in lower case and without separators. The key `c` means -c and not -C."""
    table, found = _names(), dict[str, list[str]]()
    for flag, name in sorted(BY_SPELLING.items()):
        option = OPTIONS[name]
        if option.role != "exits" and name not in table.false_friends:
            meant = flag if flag in option.negated else f"--{name}" if f"--{name}" in option.flags else flag
            found |= {_plain(key): [meant] for key in (flag, *(() if flag in option.negated else option.env))}
    others: dict[str, list[str]] = {}
    for name, keys in table.names.items():
        for key in keys:
            others.setdefault(_plain(key), []).extend(found[_plain(OPTIONS[name].flags[0])])
    return others | found


@cache
def _names() -> _Names:
    return resource("setting-names.yaml", _Names)


def _plain(key: str) -> str:
    return re.sub(r"[-_ ]", "", key).lower()


def _text(key: str, flag: str, value: Tree) -> str:
    if isinstance(value, list):
        return ",".join(_text(key, flag, item) for item in value)
    if isinstance(value, dict):
        text = re.sub(r'"(true|false|-?[0-9]+(?:\.[0-9]+)?)"(?!:)', r"\1", json.dumps(value, ensure_ascii=False))
        return unknown(key) if "\\u0000" in text else text
    if flag == "--hf-repo" and (repo := _REPO.fullmatch(value or "")):
        return repo[1]
    return _names().codes.get(key.lower(), {}).get(value or "", value or "")


def _words(flag: str, text: str) -> list[str]:
    name = BY_SPELLING[flag]
    if OPTIONS[name].kind != "switch":
        text = text.removesuffix(".0") if OPTIONS[name].kind in ("int", "layers") else text
        return [] if not text or (text == "false" and OPTIONS[name].kind != "toggle") else [flag, text]
    if (state := truth(text)) is None:
        return [f"{flag}={text}"]
    if flag in OPTIONS[name].negated:
        return [flag] * state
    return to_args(Config({name: str(state).lower()}))


def _is_arguments(value: Tree) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, str) and bool(FLAG.match(first.lstrip()))


def _arguments(item: Tree, scope: Scope) -> list[str]:
    """Return a list item as one word, or as several if it is a flag and its value."""
    text = item if isinstance(item, str) else unknown("a list within the list")
    return split(text, scope) if FLAG.match(text) and " " in text.partition("=")[0] else [text]
