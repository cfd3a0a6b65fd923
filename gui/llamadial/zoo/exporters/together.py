"""One file that runs several servers at once, from the file that each would have alone."""

from collections.abc import Mapping

import yaml

from llamadial.errors import UserError

FORMS = {"llama-swap": "models", "compose": "services"}  # each with the key that lists its servers


def together(form: str, name: str, texts: Mapping[str, str]) -> str:
    """`texts` are by preset. llama-swap runs one model at a time unless they are in a group that does not swap."""
    key, owners = FORMS[form], dict[str, str]()
    for preset, text in texts.items():
        (entry,) = yaml.safe_load(text)[key]
        if owners.setdefault(entry, preset) != preset:
            raise UserError(f"“{owners[entry]}” and “{preset}” would both be called “{entry}”. Rename one of them.")
    joined = f"{key}:\n" + "".join(text.removeprefix(f"{key}:\n") for text in texts.values())
    group = {"groups": {name: {"swap": False, "members": list(owners)}}}
    return joined + (yaml.safe_dump(group, sort_keys=False, allow_unicode=True) if form == "llama-swap" else "")
