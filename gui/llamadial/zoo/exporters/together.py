"""One file that runs several servers at once, from the file that each would have alone."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import yaml

from llamadial.errors import UserError
from llamadial.zoo.exporters.yaml_text import as_yaml

FORMS = {"llama-swap": "models", "compose": "services"}  # each with the key that lists its servers


def together(form: str, name: str | None, texts: Mapping[str, str]) -> str:
    """Merge the exports in `texts`, which are by preset. Without a `name`, llama-swap swaps between them."""
    key, owners, whole = FORMS[form], dict[str, str](), dict[str, Any]()
    for preset, text in texts.items():
        tree = yaml.safe_load(text)
        (entry,) = tree[key]
        if owners.setdefault(entry, preset) != preset:
            raise UserError(f"“{owners[entry]}” and “{preset}” would both be called “{entry}”. Rename one of them.")
        for field, value in tree.items():  # the times to load add up, since the servers share a disk
            whole[field] = whole.get(field, {}) | value if isinstance(value, dict) else whole.get(field, 0) + value
    # llama-swap runs one model at a time unless they are in a group that does not swap
    if form == "llama-swap" and name:
        whole["groups"] = {name: {"swap": False, "members": list(owners)}}
    comments = (takewhile(lambda line: line.startswith("#"), text.splitlines(keepends=True)) for text in texts.values())
    return "".join(dict.fromkeys(line for lines in comments for line in lines)) + as_yaml(whole)
