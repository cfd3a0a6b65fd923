"""Describes this PC with its running servers, for estimating a launch beside them."""

import asyncio

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.launch import Target
from llamadial.app.launch.target import detect_target, target_here
from llamadial.link import client
from llamadial.service.servers.operations import surroundings


def detect_beside_running() -> Target:
    """Return this PC as a target, with the service's servers as neighbours.

    This blocks, and never starts the service.
    """
    link = client.running()
    return target_here(asyncio.run(open_build()), *link.ask(surroundings)) if link else detect_target()
