"""What docs/cli.md names. The `cli` fixture holds all JSON that any test sees against it."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/cli.md").read_text(encoding="utf-8")
_FIELDS = set(re.findall(r"`(\w+)`", PAGE.partition("\n## JSON\n")[2]))
_KEYED_BY_DATA = {"flags", "env", "turn_seconds"}
_OF_A_PRESET = {"model", "hardware", "source", "measurements"}  # docs/presets.md has their fields


def unlisted_fields(value, under=""):
    if isinstance(value, list):
        return set().union(*(unlisted_fields(item, under) for item in value))
    if not isinstance(value, dict) or under in _KEYED_BY_DATA | _OF_A_PRESET:
        return set()
    names = set() if under == "models" and "name" not in value else value.keys() - _FIELDS  # a router's, by id
    return names.union(*(unlisted_fields(inner, name) for name, inner in value.items()))
