"""The estimate, the solver, the header reader and the command line, against llama.cpp's own tools."""

import asyncio
import statistics
import subprocess
import sys
from dataclasses import replace
from functools import partial
from itertools import product

from llamadial.app.advise.plan import plan
from llamadial.app.host.models.quants import all_variants, variant_in
from llamadial.app.launch import assemble
from llamadial.app.launch.target import detect_target
from llamadial.config.config import Config
from llamadial.fit.estimate import estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.goals import fastest_placement
from llamadial.fit.solver.request import PlanRequest
from llamadial.fit.speed.turn import USES
from llamadial.hardware.cards import gpu_named
from llamadial.models.layout import load_layout
from tests.benchmark.common import SERVER, compare, duration, median_seconds, model, report, seconds


def fit_params(*flags):
    command = [SERVER.with_name("llama-fit-params"), "-m", model(), "-c", "65536", *flags]
    return median_seconds(lambda: subprocess.run(command, check=True, capture_output=True), 3)


def estimating():
    """Every configuration differs from all before it, in context and in placement."""
    scenario = Scenario(load_layout(model()), detect_target().machine)
    configs = [Config().with_flags({"ctx-size": 4096 + 256 * step, "n-cpu-moe": step % 41}) for step in range(1000)]
    ours = statistics.mean(seconds(partial(estimate, scenario, config)) for config in configs)
    compare("One estimate", ours, "llama-fit-params -fitp on", fit_params("-fitp", "on"), 1000)


def solving():
    """Each on a fresh copy of the layout, so that nothing is remembered from the last."""
    layout, machine, config = load_layout(model()), detect_target().machine, Config({"ctx-size": "65536"})
    scenarios = [Scenario(replace(layout), machine) for _ in range(9)]
    ours = statistics.median(seconds(partial(fastest_placement, scenario, config)) for scenario in scenarios)
    compare("Solving a placement", ours, "llama-fit-params", fit_params(), 100)


def planning():
    """The whole of a first plan, with every usual quant, on the benchmark's card and with one and two more.

    The dense model, which is the catalogue's, overfills all three, so that every cache and both ways to RAM are tried.
    """
    target = detect_target()
    cards = *target.machine.gpus, gpu_named("RTX 3060", 12288), gpu_named("RTX 4060", 8188)
    for (kind, path), count in product((("a MoE", model()), ("a dense model", "gemma-4-31B-Q4_K_M.gguf")), (1, 2, 3)):
        config = Config({"model": str(path)})
        given = replace(first := variant_in(config), layout=replace(first.layout))
        machine = replace(target.machine, gpus=cards[:count], ram_mib=65536, ram_busy_mib=0)
        launch, variants = assemble(config, replace(target, machine=machine), given.layout), [*all_variants(given)][-1]
        taken = seconds(partial(asyncio.run, plan(launch, PlanRequest(USES["agent"], 262144), variants)))
        report(f"A plan for {kind} on {count} card{'s' * (count > 1)}", duration(taken), "0.5 s", taken < 0.5)


def reading():
    import gguf

    first, again = seconds(partial(load_layout, model())), median_seconds(partial(load_layout, model()), 9)
    compare("Reading a header", first, "gguf.GGUFReader", seconds(partial(gguf.GGUFReader, model())), 50)
    report("Reading it again", duration(again), "cached", again < first / 50)


def command_line():
    command = [sys.executable, "-X", "importtime", "-m", "llamadial", "fit", "--", "-m", model()]
    imports = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    taken = median_seconds(lambda: subprocess.run(command[:1] + command[3:], check=True, capture_output=True), 3)
    loaded = sum("PySide6" in line for line in imports.splitlines())
    report("llamadial fit", f"{duration(taken)}, {loaded} Qt modules", "no Qt", not loaded)
