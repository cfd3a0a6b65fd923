"""A preset's YAML: read as people type it, and written so that any YAML reader agrees on what it says."""

import json
import re
from typing import Any, TypeGuard, TypeVar

import msgspec
import yaml

from llamadial.config.argv import Parsed, known_spelling
from llamadial.config.config import Config
from llamadial.config.options import BY_SPELLING, OPTIONS, truth
from llamadial.errors import UserError
from llamadial.zoo.format import safe_yaml
from llamadial.zoo.format.identity import FLAGS, base_name, portable, split_models

T = TypeVar("T")
MAX_BYTES = 2**20
MAX_FLAGS = 1000
_TYPE_WORDS = {"int": "a whole number", "float": "a number", "str": "text", "array": "a list", "object": "fields"}


class _Bare(str):
    """A value without quotes, which may mean a number or a truth value."""


def is_preset(tree: safe_yaml.Tree) -> TypeGuard[dict[str, Any]]:
    return isinstance(tree, dict) and any(key.strip().lower() == "llamadial" for key in tree)


def read_fields(text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise UserError(f"The preset is larger than the limit of {MAX_BYTES // 2**20} MiB.")
    tree = safe_yaml.load(text, _Bare)
    if not is_preset(tree):
        raise UserError("This is not a Llamadial preset: it lacks the line “llamadial: 1”.")
    return _fields(tree)


def version_of(fields: dict[str, Any]) -> int:
    """Remove the format's version from the fields, and return it."""
    typed = fields.pop("llamadial")
    if not (match := isinstance(typed, str) and re.fullmatch(r"([1-9][0-9]{0,8})(\.0)?", typed.strip())):
        raise UserError("“llamadial:” takes the version of the preset format, such as 1.")
    return int(match[1])


def normalised(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields in the schema's form, from any of the forms that people type."""
    config, named = split_models(Config(_flags(_mapping(fields, "flags")), _env(_mapping(fields, "env"))))
    fields = _normalised_tree(fields)
    for role in FLAGS:
        if role in named and role in fields:
            raise UserError(f"The preset names its {role} twice: under “{role}” and among the flags.")
        if role in named:
            fields[role] = portable(role, named[role])
        elif isinstance(typed := fields.get(role), str):
            fields[role] = _shorthand(typed)
        elif isinstance(typed, dict) and isinstance(typed.get("file"), str):
            typed["file"] = base_name(typed["file"])
    if isinstance(fields.get("name"), str):
        fields["name"] = " ".join(fields["name"].split())
    return {**fields, "flags": config.flags, "env": config.env}


def converted(fields: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        what, _, where = str(error).partition(" - at `$.")
        what = re.sub(r"Object (contains|missing required) (unknown )?field `(.*)`", _field_problem, what, flags=re.S)
        what = re.sub(r"Expected `(\w+)[^`]*`(, got `\w+`)?", lambda m: f"expected {_TYPE_WORDS.get(m[1], m[1])}", what)
        if "regex" in what:
            what = "write it as owner/name" if where.endswith("repo`") else "expected an address starting with https://"
        place = f" at “{where.rstrip('`')}”" if where else ""
        raise UserError(f"The preset is wrong{place}: {what[:1].lower()}{what[1:200]}.") from error


def written(fields: dict[str, Any]) -> str:
    shown = {key: value for key, value in fields.items() if value != {} or key in ("projector", "draft")}
    for key in shown.keys() & {"flags", "env"}:
        shown[key] = {name: _typed(value) for name, value in shown[key].items()}
    return yaml.dump(shown, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**20)


def _field_problem(match: re.Match[str]) -> str:
    return f"“{match[3][:80]}” is {'not a field of this format' if match[2] else 'missing'}"


def _fields(tree: dict[str, Any]) -> dict[str, Any]:
    fields = {key.strip().lower().replace("-", "_"): value for key, value in tree.items()}
    if len(fields) < len(tree):
        raise UserError("The preset gives a field twice, in different spellings.")
    return fields


def _normalised_tree(tree: Any, key: str = "") -> Any:
    if isinstance(tree, dict):
        return {name: _normalised_tree(value, name) for name, value in _fields(tree).items() if value is not None}
    if isinstance(tree, list):
        return [_normalised_tree(item) for item in tree]
    return None if tree is None else tree.lower() if key in ("backend", "kind", "fork") else str(tree)


def _shorthand(text: str) -> dict[str, str]:
    if text.lower().endswith(".gguf"):
        return {"file": base_name(text)}
    return portable("model", {"hf-repo": text}) if "/" in text else {"name": text}


def _mapping(fields: dict[str, Any], key: str) -> dict[str, Any]:
    """Remove the flags or the variables from the fields, and return them."""
    found = fields.pop(key, None) or {}
    if not isinstance(found, dict):
        raise UserError(f"“{key}” takes one “name: value” on each line.")
    if len(found) > MAX_FLAGS:
        raise UserError(f"“{key}” has more than the limit of {MAX_FLAGS:,} entries.")
    return found


def _flags(typed: dict[str, Any]) -> dict[str, str]:
    parsed = Parsed()
    flags: dict[str, str] = {}
    for key, value in typed.items():
        name, negated = _flag_named(key)
        if name in flags:
            raise UserError(f"The preset sets --{name} twice.")
        if value is None or value == []:
            raise UserError(f"The flag “{key}” has no value. Write true for a switch, and quote text like ~ or #.")
        for one in _values(name, value):
            parsed.add(name, str(not truth(one)) if negated and truth(one) is not None else one)
        if parsed.problems:
            raise UserError(parsed.problems[0])
        flags[name], parsed = parsed.config.flags[name], Parsed()
    return flags


def _flag_named(key: str) -> tuple[str, bool]:
    """Return the canonical name for any spelling of a flag, and whether that spelling turns a switch off."""
    if key in OPTIONS:
        return key, False
    if flag := known_spelling(key if key.startswith("-") or len(key) > 1 else f"-{key}"):
        return BY_SPELLING[flag], flag in OPTIONS[BY_SPELLING[flag]].negated
    if not re.fullmatch(r"-{0,2}[A-Za-z][\w.-]*", key):
        raise UserError(f"“{key[:80]}” is not the name of a flag. Between braces, quote a value that has commas.")
    return key.removeprefix("--"), False


def _values(name: str, value: Any) -> list[str]:
    """Return one value for each time that the flag is given."""
    option = OPTIONS.get(name)
    repeated = option is not None and option.repeats == "words"
    if isinstance(value, dict):
        return [json.dumps(_json(value), ensure_ascii=False, separators=(",", ":"))]
    if isinstance(value, list):
        if not all(isinstance(item, str) for item in value):
            raise UserError(f"The list under “{name}” may hold only text and numbers.")
        return list(map(str, value)) if repeated else [(" " if option and option.kind == "pair" else ",").join(value)]
    if option is None and isinstance(value, _Bare) and value.lower() == "true":
        return ["true"]
    return value.split("\n") if repeated else [str(value)]


def _json(tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _json(value) for key, value in tree.items()}
    if isinstance(tree, list):
        return [_json(item) for item in tree]
    if isinstance(tree, _Bare) and re.fullmatch(r"(?i:true|false)|-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,17})?", tree):
        return json.loads(tree.lower())
    return tree


def _env(typed: dict[str, Any]) -> dict[str, str]:
    for name, value in typed.items():
        if not re.fullmatch(r"[^=\0\s]+", name) or not isinstance(value, str) or "\0" in value:
            raise UserError(f'The variable “{name[:80]}” needs a plain name and one value; write "" for an empty one.')
    return {name: str(value) for name, value in typed.items()}


def _typed(value: str) -> str | int | float | bool:
    """Return a value as a number or a boolean, so that it is written without quotes, if that keeps its exact text."""
    if value in ("true", "false"):
        return value == "true"
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", value):
        return int(value)
    return float(value) if re.fullmatch(r"-?[0-9]+\.[0-9]+", value) and repr(float(value)) == value else value


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def _text(self, text: str) -> yaml.Node:
        plain = text.replace("\n", "").isprintable()  # tabs and no-break spaces must not be mistaken for indentation
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if not plain else "|" if "\n" in text else None)

    def _row(self, items: tuple[object, ...]) -> yaml.Node:
        inline = all(isinstance(item, int | float) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=inline)


_Dumper.add_representer(str, _Dumper._text)
_Dumper.add_representer(tuple, _Dumper._row)
