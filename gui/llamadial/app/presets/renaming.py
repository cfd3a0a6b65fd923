"""Renaming one of the user's presets, along with everything that names it."""

from pathlib import Path

from msgspec.structs import replace

from llamadial.app.host.kept import KEPT
from llamadial.app.presets.sets import SETS, edit_sets, load_sets
from llamadial.base.files import locked
from llamadial.base.host import on_host
from llamadial.errors import UserError
from llamadial.zoo.format.listing import Entry
from llamadial.zoo.store import user_presets


@on_host
def rename(path: Path, name: str) -> Entry:
    """Rename a preset, along with the sets and the kept servers that name it.

    The rename is first recorded in the sets' file, so that they find the preset even if this process is killed midway.
    """
    old, new = user_presets.read(path).name, user_presets.clean_name(name)
    with locked(SETS.path):
        finish_rename()
        with edit_sets() as sets:
            if taken := sets.named(new):
                raise UserError(f"“{taken}” is the name of a set. Give the preset another.")
            sets.renaming = old, new
        try:
            return user_presets.rename(path, new)
        finally:
            finish_rename()


def finish_rename() -> None:
    """Complete a recorded rename by writing the preset's new name into the sets and the kept servers."""
    if not load_sets().renaming:
        return
    with edit_sets() as sets:
        if KEPT.load().servers:
            with KEPT.edit() as kept:
                kept.servers = [
                    replace(one, request=replace(one.request, name=sets.renamed(one.request.name)))
                    for one in kept.servers
                ]
        sets.renaming = None
