"""The window: dragging, starting and sitting idle."""

import asyncio
import statistics
import subprocess
import sys
import time

import psutil

from tests.benchmark.common import TINY, duration, in_window, model, report, until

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
from llamadial.ui.tune.fit_map import FitMap
paint = FitMap.paintEvent
def painted(self, event):
    paint(self, event)
    if self.rows:
        QTimer.singleShot(0, lambda: os._exit(0))
FitMap.paintEvent = painted
main()
"""


def starting():
    """From the start of the process to its first whole painting: for ours, with tracks, bars and the fit map."""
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
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    async def drag(application):
        workspace, page = application.workspace, application.window.page("Tune")
        await workspace.app.open_model({"model": str(model())})
        await until(lambda: not workspace.tasks.busy() and not page.results.tasks.busy("map"))
        maps = []
        for dial in page.dials.context, page.dials.placement, page.dials.quant:
            slider, steps = dial.slider, []
            rest = slider.value()
            slider.setSliderDown(True)
            for stop in [*range(slider.maximum(), -1, -1), *range(1, slider.maximum() + 1), rest]:
                start = time.perf_counter()
                slider.setValue(stop)
                for kind in QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest:
                    QApplication.sendPostedEvents(None, kind)
                steps.append(time.perf_counter() - start)
                if page.results.tasks.busy("map"):
                    await until(lambda: not page.results.tasks.busy("map"))
                    page.results.map.repaint()
                    maps.append(time.perf_counter() - start)
                await asyncio.sleep(0.005)
            slider.setSliderDown(False)
            worst = statistics.quantiles(steps, n=20)[-1]
            figure = f"{duration(worst)} at the 95th percentile, median {duration(statistics.median(steps))}"
            report(f"A step of {dial.name.text()}", figure, "16 ms", worst <= 0.016)
        worst = statistics.quantiles(maps, n=20)[-1]
        report("The fit map follows", f"{duration(worst)} at the 95th percentile", "100 ms", worst <= 0.1)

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
