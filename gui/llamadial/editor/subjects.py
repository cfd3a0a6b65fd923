"""What the window offers to measure: what is being tuned, its variations, and the user's presets."""

import asyncio
from pathlib import Path

from llamadial.app.host.kept import StartRequest
from llamadial.app.host.qualities import unaltered
from llamadial.app.presets import library
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.editor.controller import Controller
from llamadial.models.quants import stem_of

Subjects = dict[str, StartRequest]  # by the text that is shown for each


def tuned_subject(app: Controller) -> Subjects:
    """Return what is set in Tune, if its model has been downloaded."""
    document = app.tuner.document
    if document.variant.where != "disk":
        return {}
    return {f"In Tune: {document.title}": StartRequest(document.title, document.config, _build(app))}


def references(app: Controller) -> Subjects:
    """Return each downloaded quant of the tuned model with an f16 cache and no YaRN, the largest first."""
    document, found = app.tuner.document, Subjects()
    plain = unaltered(document.config)
    for variant in sorted(document.variants, key=lambda one: -one.layout.size_bytes):
        if variant.where == "disk" and (config := plain.with_flags(variant.flags)) != document.config:
            config = config if variant is document.variant else config.without(groups.PLACEMENT)
            found[f"{variant.layout.name}, unaltered"] = StartRequest(variant.layout.name, config, _build(app))
    return found


async def preset_subjects() -> Subjects:
    return {f"Preset: {one.name}": StartRequest(one.name) for one in await asyncio.to_thread(library.own_presets)}


def _build(app: Controller) -> str | None:
    return app.computer.build.name if app.computer.build else None


def file_subject(path: Path) -> Subjects:
    return {f"File: {path.name}": StartRequest(stem_of(path.name), Config({"model": str(path)}))}
