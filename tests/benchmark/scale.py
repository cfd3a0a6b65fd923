"""Many presets, models and log lines, at a tenth of the size and then at all of it."""

import asyncio
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil

from llamadial import paths
from llamadial.base.files import read_text
from llamadial.zoo.store import user_presets
from tests.benchmark.common import FOLDER, TINY, duration, in_window, missed, model, report, until
from tests.support.window import ask


def measure(what, size, prepare, use, cpu_seconds=None):
    """`prepare(application, count)` is not timed; `use(application, count)` is, with a heartbeat on the Qt thread.

    With `cpu_seconds`, the full size may also take no more CPU time than that.
    """

    async def body(application):
        results = []
        await until(lambda: not application.workspace.tasks.busy())
        for count in size // 10, size:
            await prepare(application, count)
            start = beat = time.perf_counter()
            cpu_before = time.process_time()
            work, stall = asyncio.ensure_future(use(application, count)), 0
            while not work.done():
                await asyncio.sleep(0.005)
                stall, beat = max(stall, time.perf_counter() - beat), time.perf_counter()
            work.result()
            cpu = time.process_time() - cpu_before
            results.append((beat - start, stall, psutil.Process().memory_info().rss / 1e6))
        (small, small_stall, small_memory), (large, stall, memory) = results
        stall = max(stall, small_stall)
        figure = (
            f"longest stall {duration(stall)}; {duration(large)} and {memory:.0f} MB, "
            f"a tenth {duration(small)} and {small_memory:.0f} MB"
        )
        report(f"{size:,} {what}", figure, "100 ms, linear", stall <= 0.1 and large <= 12 * small)
        if cpu_seconds:
            report(f"{size:,} {what}, CPU time", duration(cpu), f"{cpu_seconds} s", cpu <= cpu_seconds)

    in_window(body)


async def visit(window, name):
    """Make a page while it is empty, and leave it."""
    window.show_page(name)
    await asyncio.sleep(1)
    window.show_page("Tune")
    await asyncio.sleep(0.5)


def presets():
    """Variations of the bundled ones, each with its own context and so its own verdict."""

    async def prepare(application, count):
        texts = [read_text(path) for path in sorted(paths.BUNDLED_PRESETS.glob("*.yaml"))]
        texts = [text for text in texts if "ctx-size:" in text]
        await visit(application.window, "Zoo")
        for old in user_presets.folder().glob("*.yaml"):
            old.unlink()
        user_presets.folder().mkdir(parents=True, exist_ok=True)
        for number in range(count):
            text = re.sub(r"ctx-size: \d+", f"ctx-size: {random.randrange(8, 1024) * 256}", texts[number % len(texts)])
            text = re.sub(r"(?m)^name: .*", f"name: Preset {number} of {count}", text)
            (user_presets.folder() / f"{count}-{number}.yaml").write_text(text, encoding="utf-8")

    async def use(application, count):
        page = application.window.page("Zoo")
        application.window.show_page("Zoo")
        await until(lambda: len(page.table.rows) >= count and not page.tasks.busy())
        for typed in "q", "qw", "qwen 1", "":
            page.filters.search.setText(typed)
            await asyncio.sleep(0.02)

    random.seed(1)
    measure("presets", 5000, prepare, use)


def models():
    """Links to the 35B skeleton, so each has a full-size header to read. The list is scrolled meanwhile."""

    async def prepare(application, count):
        application.window.page("Models").tabs.setCurrentIndex(1)
        await visit(application.window, "Models")
        folder = Path(os.environ[FOLDER], f"library-{count}")
        for number in range(count):
            (folder / str(number)).mkdir(parents=True)
            (folder / str(number) / f"model{number}-Q4_K_M.gguf").hardlink_to(model())
        await application.workspace.computer.change_settings(model_folders=[str(folder)])

    async def use(application, count):
        tab = application.window.page("Models").local
        application.window.page("Models").tabs.setCurrentWidget(tab)
        application.window.show_page("Models")
        while not (len(tab.rows) == count and all(row.result for row in tab.rows[::-1])):
            tab.table.verticalScrollBar().setValue(random.randrange(1000))
            await asyncio.sleep(0.2)

    if "RESTARTED" not in os.environ:
        measure("models", 500, prepare, use, cpu_seconds=15)
        if subprocess.call([sys.executable, "-m", __package__, "models"], env=os.environ | {"RESTARTED": "1"}):
            missed.append("models after a restart")
        return

    start = time.perf_counter()  # before the window opens, because it begins to judge them by itself

    async def again(application):
        await use(application, 500)
        taken = time.perf_counter() - start
        report("500 models after a restart", duration(taken), "5 s", taken <= 5)

    in_window(again)


def log_lines():
    """The real server's own log, repeated into a file that the window follows with its Log tab open."""
    lines = []

    async def prepare(application, count):
        workspace = application.workspace
        if not lines:
            await workspace.app.open_model({"model": str(model(TINY))})
            workspace.tuner.edit({"port": 0})
            await workspace.app.start_tuned()
            assert await workspace.session.wait_ready()
            await ask(workspace.session, "/completion", {"prompt": "hello", "n_predict": 4})
            await until(lambda: workspace.session.facts.requests)
            lines.extend(workspace.session.log.since(0))
        path = Path(os.environ[FOLDER], f"{count}.log")
        path.write_text("\n".join([*lines, ""]), encoding="utf-8")
        await workspace.pool.watch("", None, str(path))
        application.window.page("Server").tabs.setCurrentIndex(1)
        await asyncio.sleep(1)

    async def use(application, count):
        busy = [line for line in lines if " slot " in line or " srv " in line][-20:]
        block = "\n".join([*(busy * 50), ""])

        def write():
            with Path(os.environ[FOLDER], f"{count}.log").open("a", encoding="utf-8") as file:
                for _ in range(count // 1000):
                    file.write(block)

        await asyncio.to_thread(write)
        await until(lambda: application.workspace.session.log.total >= count)

    measure("log lines", 1_000_000, prepare, use)
