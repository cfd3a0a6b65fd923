"""Choosing a model: on an empty cache and after it, with ten times the catalogue, and in the window."""

import asyncio
import multiprocessing
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import msgspec

from llamadial import paths
from llamadial.app.advise.recommend import recommend
from llamadial.app.advise.survey import survey
from llamadial.fit.engine import Engine
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine, with_ram
from llamadial.models.scores import bundled_reports
from tests.benchmark.common import duration, in_window, report

MACHINES = {
    "no card": ((), 16),
    "RTX 4060 Ti": ((gpu_named("RTX 4060 Ti", 16380, 600),), 64),
    "RTX 3090": ((gpu_named("RTX 3090", 24576, 600),), 64),
    "2 × RTX 3090": ((gpu_named("RTX 3090", 24576, 600), gpu_named("RTX 3090", 24576)), 64),
}


def choosing():
    """Each figure is the processor time of a process that has done nothing but its imports."""

    def fresh(*arguments, cold=True):
        if cold:
            shutil.rmtree(paths.cache(), ignore_errors=True)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(_seconds, *arguments).result()

    for name in MACHINES:
        picks, every, again = fresh(name, False), fresh(name, True), fresh(name, True, cold=False)
        report(f"Three picks, {name}", duration(picks), "1 s", picks <= 1)
        report(f"Every model, {name}", duration(every), "3 s", every <= 3)
        report(f"Every model again, {name}", duration(again), "0.3 s", again <= 0.3)
    one, ten = fresh("RTX 3090", True), fresh("RTX 3090", True, 10)
    report("Ten times the catalogue", f"{duration(ten)}: {ten / one:.1f}×", "10×", ten <= 10 * one)
    in_window(_watched)


def _seconds(name, every, copies=1):
    gpus, ram_gib = MACHINES[name]
    start = time.process_time()
    pc = survey(with_ram(Machine(gpus, hypothetical=True), ram_gib * 1024), Engine())
    taken = time.process_time() - start
    for number in range(1, copies):
        pc = _with_copy(pc, f"Copy{number}x")
    start = time.process_time()
    assert recommend(pc, "agent", every=every).picks
    return taken + time.process_time() - start


def _with_copy(pc, prefix):
    """Add every bundled model again under another name, with the same scores."""
    rename = msgspec.structs.replace
    rows = [rename(row, name=prefix + row.name, stem=None, source=prefix) for row in pc.rows if not row.source]
    reports = [
        rename(one, scores={test: {prefix + name: x for name, x in of.items()} for test, of in one.scores.items()})
        for one in bundled_reports()
    ]
    return replace(pc, rows=(*pc.rows, *rows), added_reports=(*pc.added_reports, *reports))


async def _watched(application):
    advisor, stall = application.workspace.advisor, 0
    application.window.show_page("Models")
    for use in "agent", "documents":
        advisor.ask(use, None)
        beat = time.perf_counter()
        while not (advisor.advice and advisor.advice.others):
            await asyncio.sleep(0.005)
            stall, beat = max(stall, time.perf_counter() - beat), time.perf_counter()
    report("The window's longest stall meanwhile", duration(stall), "100 ms", stall <= 0.1)
