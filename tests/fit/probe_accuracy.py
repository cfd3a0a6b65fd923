"""Compares the probe with whole models on the CPU.

    python -m tests.fit.probe_accuracy [--cpu-time] [--flags=FLAGS] LLAMA_SERVER MODEL[@TOKENS]...
    python -m tests.fit.probe_accuracy --loads LLAMA_SERVER [MODEL...]

A MODEL is a file, a skeleton's name, or NAME:QUANT from the catalogue. One that is not a file is written whole, with
the weights that a slice has, and needs its size in RAM. TOKENS is the micro-batch and the prompt (default: 512).
--cpu-time times one thread by the server's CPU time, for a machine that other programs share.
--loads only tells which slices load and answer, by default for every family of the catalogue and every skeleton.
"""

import argparse
import asyncio
import contextlib
import math
import os
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import psutil

from llamadial.app.host.calibration.slice_file import write_slice
from llamadial.app.host.machine import this_machine
from llamadial.app.launch import Target, prepare
from llamadial.base.scratch import scratch_file
from llamadial.config.argv import from_args
from llamadial.errors import UserError
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.slices import slice_of, stand_in_slice
from llamadial.hardware.monitor import Monitor
from llamadial.models import catalogue
from llamadial.models.layout import load_layout
from llamadial.server.builds.probe import probe as open_build
from llamadial.service.measure import probe as probing
from llamadial.service.measure import slice_timing
from llamadial.service.measure.slice_timing import SliceServer, slice_server
from tests.support import further_skeletons, skeleton

SKELETONS = skeleton.MODELS | further_skeletons.MODELS
WRITTEN = 8
_by_the_clock = SliceServer.run


async def _by_cpu_time(server, read, written):
    async def timed(*request):
        before = sum(psutil.Process(server.pid).cpu_times()[:2])
        run = await _by_the_clock(server, *request)
        return run, sum(psutil.Process(server.pid).cpu_times()[:2]) - before

    (run, reading), (_, writing) = await timed(read, 1), await timed(1, written)
    token = max(writing, 0.01) / (written + 1)
    return run._replace(
        reading_seconds=max(reading - token, 0.01), written=written, token_seconds=token, disturbed=False
    )


def layout_of(name):
    if name in SKELETONS:
        return SKELETONS[name]().layout(name)
    if Path(name).is_file():
        return load_layout(Path(name))
    return catalogue.match(name).layout(name.partition(":")[2] or None)


@contextlib.contextmanager
def written(layout):
    with scratch_file() as (file, path):
        write_slice(layout, file, lambda _: None)
        yield path


def launch_of(path, layout, target, words):
    words = ["-m", str(path), "-np", "1", "--port", "0", "--no-warmup", "--ctx-checkpoints", "0", *words]
    return prepare(Scenario(layout, target.machine, target.engine), from_args(words), target.build)


async def compare(target, name, flags):
    """Return the probed, the unprobed and the true speeds of reading and of writing, and the probe's seconds."""
    name, _, tokens = name.partition("@")
    tokens, model = int(tokens or 512), layout_of(name)
    words = ["-c", str(tokens + 256), "-b", str(tokens), "-ub", str(tokens), "-dev", "none", *flags]
    with contextlib.ExitStack() as stack:
        if not (path := Path(name)).is_file():
            model = slice_of(model, math.inf, model.n_blocks - model.n_mtp)
            path = stack.enter_context(written(model))
        result = await probing.probe(from_args(["-m", str(path), *words]), target)
        async with slice_server(launch_of(path, model, target, words)) as server:
            await server.run(4, 2)
            reading, writings = await server.run(tokens, 1), [await server.run(4, WRITTEN) for _ in range(3)]
    writing = sorted(writings, key=lambda run: run.token_seconds)[1]
    if reading.disturbed or writing.disturbed or not result.calibration:
        print("  (other programs disturbed the next line)")
    prefill = result.prefill_tps.mid, result.unprobed_prefill_tps.mid, tokens / reading.reading_seconds
    return prefill, (result.decode_tps.mid, result.unprobed_decode_tps.mid, 1 / writing.token_seconds), result.seconds


async def accuracy(target, names, flags):
    rows = []
    for name in names:
        *phases, seconds = await compare(target, name, flags)
        rows.append(phases)
        texts = ("{2:.3g}, probed {0:.3g}, unprobed {1:.3g}".format(*speeds) for speeds in phases)
        print(f"{Path(name).name}: reads {next(texts)}; writes {next(texts)}; the probe took {seconds} s", flush=True)
    for phase, speeds in zip(("Prefill", "Decode"), zip(*rows, strict=True), strict=True):
        probed, unprobed = (statistics.median(abs(one[which] / one[2] - 1) for one in speeds) for which in (0, 1))
        print(f"{phase}: median error {probed:.0%}, and {unprobed:.0%} without the probe")


async def loads(target, names):
    for name in names or [*{entry.family: entry.name for entry in catalogue.entries()}.values(), *SKELETONS]:
        model = layout_of(name)
        if model.is_projector or model.is_sidecar or not model.rules.cache:
            continue
        for cut in slice_of, stand_in_slice:
            try:
                with written(piece := cut(model, 2**28)) as path:
                    async with slice_server(launch_of(path, piece, target, ["-c", "512"])) as server:
                        await server.run(4, 2)
                print(f"{name}: {cut.__name__} loads, with {piece.n_blocks} blocks", flush=True)
                break
            except UserError as error:
                print(f"{name}: {cut.__name__} FAILS. {error}", flush=True)


async def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--cpu-time", action="store_true")
    parser.add_argument("--loads", action="store_true")
    parser.add_argument("--flags", type=str.split, default=[])
    parser.add_argument("server")
    parser.add_argument("models", nargs="*")
    args = parser.parse_args()
    build = await open_build("probed", args.server)
    machine = this_machine(build, Monitor().sample())
    if args.loads:
        await loads(Target(machine, build), args.models)
    elif args.cpu_time:
        with patch.object(SliceServer, "run", _by_cpu_time):
            await accuracy(Target(replace(machine, cores=1), build), args.models, ["-t", "1", *args.flags])
    else:
        await accuracy(Target(machine, build), args.models, args.flags)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["LLAMADIAL_HOME"]:
        slice_timing._RUN_SECONDS = 3600  # a whole model on a slow build
        asyncio.run(main())
