"""The window: dragging, starting and sitting idle."""

import asyncio
import compileall
import statistics
import subprocess
import sys
import time
from itertools import product

import psutil

import llamadial
from tests.benchmark.common import TINY, duration, in_window, model, open_on_tune, report, until

EMPTY_WINDOW = """
import os, pyqtgraph
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
class Plot(pyqtgraph.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        QTimer.singleShot(0, lambda: os._exit(0))
app = QApplication([])
plot = Plot()
plot.plot([1, 2, 3])
plot.show()
app.exec()
"""
OUR_WINDOW = """
import os
from PySide6.QtCore import QTimer
from llamadial.__main__ import main
from llamadial.ui.tune.bars import MemoryBars
paint = MemoryBars.paintEvent
def painted(self, event):
    paint(self, event)
    if self.bars:
        QTimer.singleShot(0, lambda: os._exit(0))
MemoryBars.paintEvent = painted
main()
"""


def starting():
    """From the start of the process to its first whole painting: for ours, with its verdict, tracks and bars."""
    compileall.compile_dir(llamadial.__path__[0], quiet=1)  # as pip does for an install, and did for the baseline
    open_on_tune()
    times = {EMPTY_WINDOW: [], OUR_WINDOW: []}
    for _ in range(7):
        for program, taken in times.items():
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", program], check=True, stderr=subprocess.DEVNULL)
            taken.append(time.perf_counter() - start)
    empty, ours = map(statistics.median, times.values())
    figure = f"{duration(ours)}; empty window {duration(empty)}: {ours / empty:.2f}×"
    report("Start to a usable window", figure, "2×", ours <= 2 * empty)


def dragging():
    """Each slider with the trade-offs in view, and again with the fit map."""
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    async def drag(application):
        workspace, page = application.workspace, application.window.page("Tune")
        await workspace.app.open_model({"model": str(model())})
        dials, fit_map = (page.dials.context, page.dials.placement, page.dials.quant), page.results.map
        following = {"The other tracks follow": [], "The fit map's sketch follows": [], "The whole fit map follows": []}
        tracks, maps, whole_maps = following.values()
        for tab, dial in product((0, 1), dials):
            page.results.tabs.setCurrentIndex(tab)
            await until(lambda: not workspace.tasks.busy() and not page.results.tasks.busy("map"))
            slider, steps = dial.slider, []
            rest = slider.value()
            slider.setSliderDown(True)
            for stop in [*range(slider.maximum(), -1, -1), *range(1, slider.maximum() + 1), rest]:
                start, rows = time.perf_counter(), fit_map.rows
                slider.setValue(stop)
                for kind in QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest:
                    QApplication.sendPostedEvents(None, kind)
                steps.append(time.perf_counter() - start)
                if mapping := page.results.tasks.busy("map"):
                    await until(lambda rows=rows: fit_map.rows is not rows)
                    fit_map.repaint()
                    maps.append(time.perf_counter() - start)
                await until(lambda: not any(one.tasks.busy() for one in dials))
                tracks.append(time.perf_counter() - start)
                if mapping:
                    await until(lambda: not page.results.tasks.busy("map"))
                    fit_map.repaint()
                    whole_maps.append(time.perf_counter() - start)
                await asyncio.sleep(0.005)
            slider.setSliderDown(False)
            worst = statistics.quantiles(steps, n=20)[-1]
            figure = f"{duration(worst)} at the 95th percentile, median {duration(statistics.median(steps))}"
            report(f"A step of {dial.name.text()}, {page.results.tabs.tabText(tab)}", figure, "16 ms", worst <= 0.016)
        for what, times in following.items():
            worst = statistics.quantiles(times, n=20)[-1]
            report(what, f"{duration(worst)} at the 95th percentile", "100 ms", worst <= 0.1)

    in_window(drag)


def idling():
    async def idle(application):
        workspace, window, process = application.workspace, application.window, psutil.Process()
        await workspace.app.open_model({"model": str(model(TINY))})
        workspace.tuner.edit({"port": 0})
        await workspace.app.start_tuned()
        assert await workspace.session.wait_ready()

        async def measure(what, limit):
            await asyncio.sleep(5)
            before = time.process_time()
            await asyncio.sleep(30)
            percent, megabytes = (time.process_time() - before) / 30 * 100, process.memory_info().rss / 1e6
            figure = f"{percent:.2f}% of a core, {megabytes:.0f} MB"
            report(what, figure, f"{limit:.2g}%, 250 MB", percent < limit and megabytes < 250)
            return percent

        shown = await measure("Idle on the Server page", 2)
        window.hide()
        await measure("Idle and hidden", shown)
        window.show()
        for title in "Second", "Third":
            assert await (await workspace.app.start(workspace.tuner.config, title, place="beside")).wait_ready()
        await measure("Idle with three servers", 3)

    in_window(idle)
