"""This PC as the target of a launch."""

import asyncio

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.machine import this_machine
from llamadial.app.launch.command import Target
from llamadial.hardware.monitor import Monitor


def detect_target() -> Target:
    """This PC with the default build, if there is one. Blocks."""
    build = asyncio.run(open_build())
    return Target(this_machine(build, Monitor().sample()), build)
