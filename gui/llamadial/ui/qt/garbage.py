"""Collects garbage on the window's thread alone.

Python collects on whichever thread happens to allocate. A Qt object that is destroyed on another thread than its own
leaves its timers running, and the next one to fire crashes the process.
"""

import gc
import sys
import time

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_STEP_BLOCKS = 60_000  # of growth, which take some 10 ms to look through
_THAW_SECONDS = 60
_IDLE_SECONDS = 0.1  # of processor time between two looks


class Collector:
    """Takes over from Python's own collector, whose pauses grow with all that is in memory.

    Whenever memory has grown by a step, what survives a collection is frozen, so no later one looks at it. Frozen
    objects still end with their last reference; only their cycles wait, until the user is in another program and
    this one is idle, because looking through everything takes over 100 ms.
    """

    def __init__(self) -> None:
        gc.disable()
        self._blocks = sys.getallocatedblocks()  # the fewest since the last freeze
        self._frozen_for: int | None = None  # seconds since the first freeze after the last thaw
        self._worked = time.process_time()

    def run_in(self, owner: QObject) -> None:
        gc.freeze()
        self._blocks = sys.getallocatedblocks()
        timer = QTimer(owner, interval=1000)
        timer.timeout.connect(self.collect)
        timer.start()

    def collect(self) -> None:
        young, middle, _ = (count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True))
        blocks = sys.getallocatedblocks() if young else self._blocks
        self._blocks = min(self._blocks, blocks)
        if blocks > self._blocks + _STEP_BLOCKS:
            self._freeze()
            self._frozen_for = self._frozen_for or 0
        elif young:
            gc.collect(int(middle))
        before, self._worked = self._worked, time.process_time()
        if self._frozen_for is not None:
            self._frozen_for += 1
            is_away = QGuiApplication.applicationState() != Qt.ApplicationState.ApplicationActive
            if self._frozen_for > _THAW_SECONDS and is_away and self._worked - before < _IDLE_SECONDS:
                gc.unfreeze()
                self._freeze()
                self._frozen_for = None

    def _freeze(self) -> None:
        gc.collect()
        gc.freeze()
        self._blocks = sys.getallocatedblocks()
