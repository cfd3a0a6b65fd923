"""Collects garbage on the window's thread alone.

Python collects on whichever thread happens to allocate. A Qt object that is destroyed on another thread than its own
leaves its timers running, and the next one to fire crashes the process.
"""

import gc
import sys

from PySide6.QtCore import QObject, QTimer


class Collector:
    """Takes over from Python's own collector, with the same rules for what is due."""

    def __init__(self) -> None:
        gc.disable()
        self._blocks = sys.getallocatedblocks()  # after the last full collection

    def run_in(self, owner: QObject) -> None:
        gc.freeze()  # what is loaded by now lives as long as the app, and would lengthen every full collection
        timer = QTimer(owner, interval=1000)
        timer.timeout.connect(self.collect)
        timer.start()

    def collect(self) -> None:
        young, middle, old = (count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True))
        if young and old and sys.getallocatedblocks() > 1.25 * self._blocks:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
        elif young:
            gc.collect(int(middle))
