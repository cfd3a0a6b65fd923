"""The window driving a box through a real sshd, with 50 ms added to each round trip."""

import asyncio
import compileall
import os
import statistics
import time
from dataclasses import replace
from pathlib import Path

import psutil

import llamadial
from tests.benchmark.common import FOLDER, TINY, duration, model, open_on_tune, report, until

_DELAY_SECONDS, _MODELS, _IDLE_SECONDS = 0.05, 500, 15


def driving_a_box():
    from llamadial.link.hosts import add_host
    from tests.support.box import gpu_box
    from tests.support.services import llamadial as llamadial_command

    compileall.compile_dir(llamadial.__path__[0], quiet=1)  # as an installation has it
    with gpu_box(Path(os.environ[FOLDER], "box"), _DELAY_SECONDS) as box:
        os.environ["LLAMADIAL_SSH"] = box.ssh
        add_host("box", "box", str(box.program))
        for words in ("engine",), ("service", "stop"):  # a build is asked for its help once, and not at each login
            llamadial_command("--on", "box", *words)

        async def drive(application):
            await application.workspace.app.open_model({"model": str(model())})
            here = await _slider_step(application)
            await _connect(application)
            await application.workspace.app.open_model({"model": str(box.put(model()))})
            there = await _slider_step(application)
            report("A slider's step", f"{duration(there)}; here {duration(here)}", "as here", there <= 1.25 * here)
            await _idle(application, box)
            await _list_models(application, box)

        _in_changing_window(drive)


def _in_changing_window(body):
    """Like `in_window`, for a body that must outlast the tasks of the first window."""
    from llamadial.ui.application import Application
    from llamadial.ui.start import start

    begin, tasks = Application.begin, []

    async def begin_once(application, file):
        Application.begin = begin
        await begin(application, file)
        application.window.resize(1280, 720)
        tasks.append(asyncio.ensure_future(body(application)))
        tasks[0].add_done_callback(lambda _: application.finished.set())

    open_on_tune()
    Application.begin = begin_once
    start(None)
    tasks[0].result()


async def _connect(application):
    """From the click until the Tune page prices the box's card. The box's service is not running yet."""
    from llamadial.ui.models.machine_menu import log_in

    before, start, spent = application.workspace, time.perf_counter(), _cpu_seconds()
    log_in(before, "box", application.window)
    await until(lambda: application.workspace is not before)
    application.window.show_page("Tune")
    await until(
        lambda: application.workspace.computer.machine.gpus and not application.workspace.tuner.hypothetical_machine
    )
    taken = time.perf_counter() - start
    report(
        "Connecting to a usable window",
        f"{duration(taken)}; {duration(_cpu_seconds() - spent)} of CPU time",
        "3 s",
        taken <= 3,
    )
    await until(lambda: not application.window.restoring)


def _cpu_seconds():
    """Return the CPU time of this process and of the box's, which here share one machine."""
    family = psutil.Process(), *psutil.Process().children(recursive=True)
    return sum(sum(process.cpu_times()[:4]) for process in family)


async def _slider_step(application):
    """Return the median time of a step of the context, repainted, for the same described PC on either host."""
    from llamadial.app.host.models.sample import SAMPLE_MACHINE

    application.workspace.tuner.tune_for(replace(SAMPLE_MACHINE))
    await application.workspace.tuner.start_fitted()
    page, steps = application.window.page("Tune"), []
    await until(lambda: not application.workspace.tasks.busy())
    slider = page.dials.context.slider
    for value in [*range(slider.minimum(), slider.maximum(), max(1, slider.maximum() // 30))] * 2:
        start = time.perf_counter()
        slider.setValue(value)
        page.repaint()
        steps.append(time.perf_counter() - start)
        await asyncio.sleep(0.02)
    return statistics.median(steps)


async def _idle(application, box):
    from llamadial.config.config import Config

    config = Config({"model": str(box.put(model(TINY))), "ctx-size": "512", "port": "0"})
    assert await (await application.workspace.app.start(config, "Tiny")).wait_ready()
    await asyncio.sleep(2)
    before = box.network.passed
    await asyncio.sleep(_IDLE_SECONDS)
    rate = (box.network.passed - before) / _IDLE_SECONDS / 1000
    report("Idle, showing a server", f"{rate:.1f} kB/s", "20 kB/s", rate < 20)


async def _list_models(application, box):
    from llamadial.models.gguf import load_header

    for number in range(_MODELS):
        (box.disk / ".lmstudio/models" / f"Model{number}-Q4_K_M.gguf").symlink_to(model())
    before, start = box.network.passed, time.perf_counter()
    application.window.show_page("Models")
    page = application.window.page("Models")
    page.tabs.setCurrentWidget(page.local)
    await until(lambda: len(page.local.rows) >= _MODELS)
    listed = time.perf_counter() - start
    await until(lambda: all(row.result for row in page.local.rows))
    sent, header = (
        box.network.passed - before,
        model().stat().st_size - sum(t.size for t in load_header(model()).tensors),
    )
    figure = f"listed in {duration(listed)}, judged in {duration(time.perf_counter() - start)}, {sent / 1e6:.1f} MB"
    report(f"{_MODELS} models", figure, f"less than one header, {header / 1e6:.1f} MB", sent < header)
