"""Collects garbage on the window's thread alone.

Python collects on whichever thread happens to allocate. A Qt object that is destroyed on another thread than its own
leaves its timers running, and the next one to fire crashes the process.
"""

import gc
import sys
import time

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_STEP_BLOCKS = 60_000  # growth in allocated blocks between freezes; scanning them takes about 10 ms
_THAW_SECONDS = 60
_IDLE_SECONDS = 0.1  # the process counts as idle below this much CPU time in a second


class Collector:
    """Replaces Python's automatic collection, whose pauses grow with the number of live objects.

    Each time memory has grown by a step, the survivors of a collection are frozen with `gc.freeze`, so that later
    collections skip them. Reference counting still frees frozen objects. Their cycles are collected only when the user
    is in another program and this one is idle, because a full collection takes over 100 ms.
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
