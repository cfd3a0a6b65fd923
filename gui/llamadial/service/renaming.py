"""Renaming one of the user's presets, along with everything that names it."""

from pathlib import Path

from llamadial.app.presets.sets import SETS
from llamadial.service.servers.routing import KEPT
from llamadial.zoo.format.listing import Entry
from llamadial.zoo.store import user_presets


def rename(path: Path, name: str) -> Entry:
    """It stays in the router's plan and in its sets, and goes on starting at login."""
    old, entry = user_presets.read(path).name, user_presets.rename(path, name)

    def renamed(one: str) -> str:
        return entry.preset.name if one == old else one

    if old in KEPT.load().plan.presets:
        with KEPT.edit() as kept:
            kept.plan.presets = list(map(renamed, kept.plan.presets))
            kept.plan.target = kept.plan.target and renamed(kept.plan.target)
    if (known := SETS.load()).at_login == old or any(old in members for members in known.sets.values()):
        with SETS.edit() as sets:
            sets.sets = {title: list(map(renamed, members)) for title, members in sets.sets.items()}
            sets.at_login = sets.at_login and renamed(sets.at_login)
    return entry
