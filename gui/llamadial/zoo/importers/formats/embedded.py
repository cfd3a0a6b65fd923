"""Finds Llamadial's own presets in a post, before anything is done to its text."""

import re

_START = re.compile(r"([ \t>]*+)llamadial: *+[0-9]++ *")
_PART = re.compile(r"[ \t\xa0#]|- |[a-z_]++:|$")


def presets_in(text: str) -> tuple[list[str], str]:
    """Return the YAML of each preset, whether fenced, indented, quoted or bare, and the rest of the text."""
    blocks: list[list[str]] = []
    rest: list[str] = []
    prefix = None
    for line in text.split("\n"):
        inner = line[len(prefix) :] if prefix is not None and line.startswith(prefix.rstrip()) else None
        if inner is not None and _PART.match(inner) and not inner.startswith("llamadial:"):
            blocks[-1].append(inner)
        elif (start := _START.fullmatch(line)) and not re.match(r"[a-z_]++: \S", "".join(rest[-1:])):
            prefix = start[1]
            blocks.append([line[len(prefix) :]])
        else:
            prefix = None
            rest.append(line)
    return ["\n".join(block) + "\n" for block in blocks], "\n".join(rest)
