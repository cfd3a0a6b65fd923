"""The one way from a preset to a launch, for pricing, exporting and starting alike. All of it blocks."""

import asyncio

from llamadial.app.launch import Launch, Target, assemble
from llamadial.app.launch.target import with_build
from llamadial.app.presets import library
from llamadial.base.host import on_host
from llamadial.zoo.format.preset import Preset


def target_of(preset: Preset, target: Target) -> Target:
    """Return the target with the preset's own build. A described machine or build stays as it was described."""
    return with_build(target, asyncio.run(library.build_of(preset))) if target.build else target


@on_host
def launch_of(preset: Preset, target: Target, port: int | None = None) -> Launch:
    """Price a preset, also one whose files are not on this PC. `port` replaces its own."""
    config = library.draft_of(preset)
    return assemble(config.with_flags({"port": port}) if port else config, target_of(preset, target))
