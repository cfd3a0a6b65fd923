"""This PC as the target of a launch. All of these functions block."""

import asyncio
from dataclasses import replace

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.machine import read_sample, this_machine
from llamadial.app.launch.command import Target
from llamadial.base.host import on_host
from llamadial.fit.neighbour import Neighbour
from llamadial.hardware.sample import Sample
from llamadial.server.builds.probe import Build


def target_here(build: Build | None, sample: Sample, neighbours: tuple[Neighbour, ...] = ()) -> Target:
    """Return this PC as a target.

    The sample must have been taken with the neighbours' process ids, or they count twice.
    """
    return Target(this_machine(build, sample), build, neighbours=neighbours, sample=sample)


@on_host
def detect_target() -> Target:
    """Return this PC with the default build, if there is one. Running servers count as other programs."""
    return target_here(asyncio.run(open_build()), read_sample())


def with_build(target: Target, build: Build | None) -> Target:
    """Return the target under another build, which may see other cards, or the same in another order."""
    if (
        target.sample is None
        or target.machine.hypothetical
        or (build and build.name) == (target.build and target.build.name)
    ):
        return replace(target, build=build)
    seen = this_machine(build, target.sample)
    machine = replace(target.machine, gpus=seen.gpus, backend=seen.backend, visible=seen.visible)
    return replace(target, machine=machine, build=build)
