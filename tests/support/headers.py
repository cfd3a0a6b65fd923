"""Small GGUF files, whole and damaged."""

import io
import struct
import tempfile
from dataclasses import replace
from pathlib import Path

from llamadial.errors import UserError
from llamadial.fit.advice import advise
from llamadial.fit.estimate import estimate
from llamadial.fit.solver.goals import fastest_placement
from llamadial.fit.speed.decode import decode_speed
from llamadial.models.gguf import read_header
from llamadial.models.layout import layout_of
from tests.support.scenarios import flags, scenario_of
from tests.support.skeleton import MODELS

EXTREMES = [0, 1, 2, 3, 7, 255, 2**16, 2**31 - 1, 2**31, 2**32 - 1]
PC, CONFIG = scenario_of("RTX 4090", "RTX 3060", ram_mib=32768), flags("-np 2 -ncmoe 1 -ctk q8_0 -ctv q8_0")


def header_of(name):
    """A skeleton's header, without its vocabulary."""
    model = MODELS[name]()
    model.n_vocab = 0
    with tempfile.TemporaryDirectory() as folder:
        model.write(path := Path(folder, "model.gguf"))
        with path.open("rb") as file:
            return file.read(2**18).rstrip(b"\0") + bytes(8)


SMALL_HEADER = header_of("tiny-hybrid-moe-Q4_K_M")


def mutated(draw, content):
    """Half of the changes fall among the keys, at the start."""
    content = bytearray(content)
    for _ in range(draw.randint(1, 4)):
        at = draw.randrange(draw.choice([1200, len(content)]) - 4)
        if draw.random() < 0.5:
            content[at] = draw.randrange(256)
        else:
            content[at : at + 4] = struct.pack("<I", draw.choice(EXTREMES))
    return bytes(content)


def priced_header(content):
    """The verdict on a file, or `refused`."""
    try:
        scenario = replace(PC, model=layout_of([read_header(io.BytesIO(content), "model.gguf")], "model.gguf"))
    except UserError:
        return "refused"
    found = estimate(scenario, CONFIG)
    advise(scenario, CONFIG, found)
    decode_speed(scenario, CONFIG, found, 1000)
    fastest_placement(scenario, CONFIG)
    return found.verdict
