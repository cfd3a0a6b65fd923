"""The bundled zoo has an answer for each common machine, and each preset fits the machine that it names."""

import math

import pytest

from llamadial.app.presets.filters import Filter
from llamadial.app.presets.rating import Judge
from llamadial.fit.engine import Engine
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import DEVICE_PREFIX, Machine
from llamadial.zoo.format.listing import bundled
from llamadial.zoo.format.preset import CardUsed, Hardware

DESKTOP_MIB, DESKTOP_RAM_MIB = 800, 4096
ENTRIES = bundled().entries


def with_a_desktop(used):
    """RAM that a report does not state is taken as 32 GB, or 128 GB where it is unified."""
    ram = used.ram_mib or (32768 if used.vram_mib or not used.gpus else 131072)
    gpus = (gpu_named(one.name, one.vram_mib or ram * 0.75, DESKTOP_MIB * (not n)) for n, one in enumerate(used.gpus))
    backend = used.backend if used.backend in DEVICE_PREFIX else "cuda"
    windows = "Windows" in (used.os or "")
    return Machine(tuple(gpus), backend, ram, DESKTOP_RAM_MIB, windows=windows, hypothetical=True)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.path.stem)
def test_a_preset_fits_the_machine_that_it_names_with_a_desktop_running(entry):
    judge = Judge(with_a_desktop(entry.preset.hardware), {"": Engine(fork=entry.preset.build.fork)})
    assert judge.rate(entry).verdict == "fits"


@pytest.mark.parametrize("sizes", [(6,), (8,), (12,), (16,), (24,), (32,), (16, 16), (None,), ()], ids=str)
def test_a_common_machine_has_a_report_of_its_own_and_an_answer_for_each_use_without_a_fork(sizes):
    def sizes_of(preset):
        return tuple(card.vram_mib and round(card.vram_mib / 1024) for card in preset.hardware.gpus)

    own = next(
        preset.hardware
        for preset in (entry.preset for entry in ENTRIES)
        if sizes_of(preset) == sizes and preset.hardware.backend and not preset.build.fork
    )
    ratings = Judge(with_a_desktop(own), {"": Engine()}).ranked(ENTRIES)
    for purpose in "chat", "coding", "vision", "embedding":
        assert [one for one in Filter(purpose=purpose, fitting=True).apply(ratings) if not one.missing_fork], purpose


def test_the_very_title_comes_first_and_the_orders_follow_their_figures():
    card = Hardware(gpus=(CardUsed(name="RTX 3090", vram_mib=24576),), ram_mib=65536)
    ratings = Judge(with_a_desktop(card), {"": Engine()}).ranked(ENTRIES)
    for rating in ratings:
        assert Filter(rating.preset.name.upper(), order="turn").apply(ratings)[0] is rating
    seconds = [one.seconds["agent"] for one in Filter(purpose="coding", fitting=True, order="turn").apply(ratings)]
    by_loss = Filter(purpose="chat", fitting=True, order="quality").apply(ratings)
    losses = [one.quality.loss if one.quality else math.inf for one in by_loss]  # of a quant that is not known
    assert len(set(seconds)) > 5 and seconds == sorted(seconds)
    assert len(set(losses)) > 5 and losses == sorted(losses)
