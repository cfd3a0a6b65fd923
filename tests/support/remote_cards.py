"""Scenarios with workers, which are called `box1:1`, `box2:1` and so on."""

from dataclasses import replace

from llamadial.fit.engine import Engine
from llamadial.fit.scenario import Scenario
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Link, Machine
from llamadial.hardware.remote import remote_gpu, with_remotes
from tests.fit.memory_accuracy import layout


def scenario_of(model, cards, workers, projector=""):
    """`cards` are the MiB of this PC's, and `workers` those of each worker's."""
    remotes = [
        (Link(f"box{number}:1"), [remote_gpu(f"box{number}:1", index, None, mib) for index, mib in enumerate(sizes)])
        for number, sizes in enumerate(workers, 1)
    ]
    machine = with_remotes(Machine(tuple(gpu_named("RTX 4060", mib) for mib in cards), windows=False), remotes)
    return Scenario(layout(model), machine, Engine(11434), layout(projector))


def over(scenario, **link):
    """With these fields in each link."""
    links = tuple(replace(one, **link) for one in scenario.machine.links)
    return replace(scenario, machine=replace(scenario.machine, links=links))
