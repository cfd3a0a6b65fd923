"""A preset's launch with its own build, for pricing and exporting. All of these functions block.

The service picks the same build when it starts the preset, since both ask `library.build_of`.
"""

import asyncio

from llamadial.app.launch import Launch, Target, assemble
from llamadial.app.launch.target import with_build
from llamadial.app.presets import library
from llamadial.base.host import on_host
from llamadial.zoo.format.preset import Preset


def target_of(preset: Preset, target: Target) -> Target:
    """Return the target with the preset's own build. A hypothetical machine or build is left as it is."""
    return with_build(target, asyncio.run(library.build_of(preset))) if target.build else target


@on_host
def launch_of(preset: Preset, target: Target, port: int | None = None) -> Launch:
    """Return a preset's launch, even if its files are not on this PC. `port` replaces the preset's own."""
    config = library.config_for_tuning(preset)
    return assemble(config.with_flags({"port": port}) if port else config, target_of(preset, target))
