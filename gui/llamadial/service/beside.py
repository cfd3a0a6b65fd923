"""This PC with its running servers as neighbours, for pricing something beside them."""

import asyncio

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.launch import Target
from llamadial.app.launch.target import detect_target, target_here
from llamadial.link import client
from llamadial.service.servers.operations import surroundings


def detect_beside_running() -> Target:
    """Ask the service if one is running, and start none. Blocks."""
    link = client.running()
    return target_here(asyncio.run(open_build()), *link.ask(surroundings)) if link else detect_target()
