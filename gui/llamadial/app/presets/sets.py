"""The user's sets, each a list of their own presets by name, and what starts at login."""

from collections.abc import Sequence

import msgspec

from llamadial.base.stored import StoredFile
from llamadial.errors import UserError
from llamadial.zoo.store import user_presets

MOST_MEMBERS = 16


class Sets(msgspec.Struct):
    sets: dict[str, list[str]] = {}  # presets in the order in which they start and take their ports
    at_login: str | None = None  # a set, or else a preset

    def named(self, name: str) -> str | None:
        """A set's name as it was saved, given it in any letter case."""
        return next((known for known in self.sets if known.casefold() == name.strip().casefold()), None)


SETS = StoredFile("sets.json", Sets)


def find_set(name: str) -> tuple[str, list[str]]:
    kept = SETS.load()
    if (known := kept.named(name)) is None:
        raise UserError(f"There is no set named “{name}”. “llamadial set list” shows them.")
    return known, kept.sets[known]


def presets_in(name: str) -> list[str]:
    """Those of the set of this name. Any other name stands for itself, as does one that a preset has too."""
    kept = SETS.load()
    return kept.sets[known] if (known := kept.named(name)) and not user_presets.find(name) else [name]


def save_set(name: str, presets: Sequence[str], replace: bool = True) -> str:
    """Gives the name as it was saved."""
    if not name.strip():
        raise UserError("A set needs a name.")
    name, members = user_presets.clean_name(name), list(dict.fromkeys(map(own_name, presets)))
    if not 0 < len(members) <= MOST_MEMBERS:
        raise UserError(f"A set takes from 1 to {MOST_MEMBERS} presets.")
    if user_presets.find(name):
        raise UserError(f"“{name}” is the name of a preset. Give the set another.")
    with SETS.edit() as kept:
        if (known := kept.named(name)) and not replace:
            raise UserError(f"There is already a set named “{known}”.")
        kept.sets[known or name] = members
    return known or name


def remove_set(name: str) -> None:
    name = find_set(name)[0]
    with SETS.edit() as kept:
        kept.sets.pop(name, None)


def own_name(preset: str) -> str:
    if (entry := user_presets.find(preset.strip())) is None:
        raise UserError(f"You have no preset named “{preset}”. Save or re-fit it first.")
    return entry.preset.name
