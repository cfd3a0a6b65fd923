"""Mends the JSON that a shell has stripped of its quotes, or split at its spaces."""

import json
import re

from llamadial.config.argv import Parsed
from llamadial.config.config import Config
from llamadial.zoo.importers.scope import FLAG

JSON_FLAGS = ("chat-template-kwargs", "json-schema", "mcp-servers-json", "ui-config")
_START = re.compile(r"""'?\{[\s\\"']*+[\w$]{3}[\w-]*+[\s\\"']*+:""")  # an object with its first key
_TOKEN = re.compile(r"""("(?:\\.|[^"\\])*+")|'([^']*+)'|([^\s{}\[\]:,"'\\][^{}\[\]:,"'\\]*+)""")


def whole_json(word: str, rest: list[str]) -> str:
    """Return `word` joined to as many words, popped from `rest`, as it takes to close its braces."""
    pieces = [word]
    is_open = _START.match(" ".join([word, *rest[:-3:-1]])) and not _is_json(word)
    depth = word.count("{") - word.count("}") if is_open else 0
    while depth > 0 and rest and not FLAG.match(rest[-1]):
        pieces.append(rest.pop())
        depth += pieces[-1].count("{") - pieces[-1].count("}")
    return " ".join(pieces)


def with_valid_json(config: Config, notes: Parsed) -> Config:
    for name in JSON_FLAGS:
        value = config.get(name)
        if not _START.match(value) or _is_json(value):
            continue
        mended = _TOKEN.sub(_quoted, value.strip("'").replace('\\"', '"'))
        if _is_json(mended):
            notes.repairs.append(f"--{name} {value[:200]} is not JSON; it was read as {mended[:200]}.")
            config = config.with_flags({name: mended})
        else:
            notes.problems.append(f"--{name} was left out, because “{value[:200]}” is not JSON.")
            config = config.with_flags({name: None})
    return config


def _quoted(token: re.Match[str]) -> str:
    if token[3] is None:
        return token[1] or json.dumps(token[2], ensure_ascii=False)
    bare = token[3].rstrip()
    if bare.lower() in ("true", "false", "null"):
        return bare.lower()
    return bare if _is_json(bare) else json.dumps(bare, ensure_ascii=False)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
