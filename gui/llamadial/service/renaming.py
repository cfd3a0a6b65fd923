"""Renaming a preset that may be running."""

from pathlib import Path

from llamadial.app.presets import renaming
from llamadial.link import client
from llamadial.service.servers.operations import retitle
from llamadial.zoo.format.listing import Entry
from llamadial.zoo.store import user_presets


def rename_preset(path: Path, name: str) -> Entry:
    """Rename a preset in its file, in its sets and among the running servers. This blocks."""
    old, entry = user_presets.read(path).name, renaming.rename(path, name)
    if link := client.running():
        link.ask(retitle, old, entry.preset.name)
    return entry
