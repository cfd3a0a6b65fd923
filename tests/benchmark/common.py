"""What the parts of the benchmark share."""

import asyncio
import os
import statistics
import time
from pathlib import Path

FOLDER = "LLAMADIAL_BENCHMARK_FOLDER"
LARGE, TINY = "Qwen3.5-35B-A3B-Q4_K_M", "tiny-dense-Q8_0"
SERVER = Path(__file__).parents[2] / ".cache/llama/bin/llama-server"
missed = []


def model(name=LARGE):
    return Path(os.environ[FOLDER], f"{name}.gguf")


def report(what, figure, target, met):
    print(f"{'ok  ' if met else 'MISS'}  {what:<38} {figure}  [target: {target}]", flush=True)
    if not met:
        missed.append(what)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, repeats):
    return statistics.median(seconds(work) for _ in range(repeats))


def duration(value):
    return f"{value:.2f} s" if value >= 1 else f"{value * 1e3:.1f} ms" if value >= 1e-3 else f"{value * 1e6:.0f} µs"


def compare(what, ours, baseline, theirs, times):
    figure = f"{duration(ours)}; {baseline} {duration(theirs)}: {theirs / ours:,.0f}×"
    report(what, figure, f"{times:,}×", theirs / ours >= times)


def open_on_tune():
    """Make the installation one that has been used, since a new one opens on the picks."""
    from llamadial.editor.last_state import LAST_STATE

    with LAST_STATE.edit() as last:
        last.page = last.page or "Tune"


def in_window(body):
    """Run `await body(application)` in the real window, set up as the `llamadial` command does it."""
    from llamadial.ui.application import Application
    from llamadial.ui.start import start

    begin = Application.begin
    open_on_tune()

    async def begin_then_measure(application, file):
        try:
            await begin(application, file)
            application.window.resize(1280, 720)
            await body(application)
        except Exception:
            missed.append(body.__name__)
            raise
        finally:
            application.finished.set()

    Application.begin = begin_then_measure
    start(None)


async def until(reached):
    while not reached():
        await asyncio.sleep(0.002)
