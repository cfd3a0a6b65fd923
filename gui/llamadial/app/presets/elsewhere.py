"""The user's presets on PCs other than the host. All of these functions block.

Presets are copied between PCs without their paths, keys and consents.
"""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from llamadial import paths
from llamadial.base import host
from llamadial.base.files import is_file, write_atomic
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.link.hosts import FOLDER, known_hosts
from llamadial.zoo.format.listing import Entry, Listing, preset_files, read_folder, read_stranger
from llamadial.zoo.format.preset import Preset, dump_preset
from llamadial.zoo.store import user_presets

THIS_PC = "This PC"


def listings(job: Job | None = None, without: Listing | None = None) -> dict[str, Listing]:
    """Return the presets of each PC other than the host. Those of a remote PC are as they were last seen.

    Those that are the same as one of `without` are left out.
    """
    found = {}
    if host.other():
        with host.here():
            own = user_presets.listing(job)
        found[THIS_PC] = Listing([Entry(_portable(one), THIS_PC) for one in own.entries], own.problems)
    for name in (one.name for one in known_hosts() if one.name != host.name()):
        found[f"On {name}"] = read_folder(_folder(name), f"On {name}", read_stranger, job)
    present = {one.preset.name: one for one in without.entries} if without and found else {}
    for part in found.values():
        part.entries = [
            one
            for one in part.entries
            if not ((twin := present.get(one.preset.name)) and _portable(twin) == one.preset)
        ]
    return found


def note_presets_of_host(own: Listing | None = None) -> None:
    """Cache a remote host's presets, so that they can be listed while it is not the host."""
    if not (chosen := host.other()):
        return
    folder = _folder(chosen.name)
    with contextlib.suppress(UserError, OSError):  # they are copied again next time
        presets = map(_portable, (own or user_presets.listing()).entries)
        texts = {folder / f"{user_presets.slug(one.name)}.yaml": dump_preset(one).encode() for one in presets}
        for path in set(preset_files(folder)) - texts.keys():
            path.unlink()
        for path, text in texts.items():
            if not (is_file(path) and path.read_bytes() == text):
                write_atomic(path, text)


def preset_names() -> list[str]:
    """Return the names of the host's own presets, and then of those that `bring_over` could add."""
    names: dict[str, str] = {}
    for part in user_presets.listing(), *listings().values():
        for entry in part.entries:
            names.setdefault(entry.preset.name.casefold(), entry.preset.name)
    return list(names.values())


def bring_over(names: Sequence[str]) -> None:
    """Copy to the host those of these presets that only another PC has, since the host's service must find them by
    itself.
    """
    if wanted := {name.strip().casefold() for name in names if not user_presets.find(name.strip())}:
        entries = [entry for part in listings().values() for entry in part.entries]
        found = {one.preset.name.casefold(): one.preset for one in reversed(entries)}
        if presets := [found[name] for name in sorted(wanted & found.keys())]:
            user_presets.add(presets)


def _portable(entry: Entry) -> Preset:
    return replace(entry.preset, local=None)


def _folder(name: str) -> Path:
    return paths.home() / FOLDER / name / "presets"
