"""Undo and redo over frozen states."""

from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class History(Generic[T]):
    def __init__(self, first: T, depth: int = 500) -> None:
        self.now = first
        self.past: deque[T] = deque(maxlen=depth)
        self.future: list[T] = []
        self._gesture: object = None

    def push(self, state: T, gesture: object = None) -> None:
        """Make `state` the current one.

        States pushed in a row with the same `gesture`, such as a drag, are undone together.
        """
        if gesture is None or gesture != self._gesture:
            self.past.append(self.now)
        self.now, self._gesture = state, gesture
        self.future.clear()

    @property
    def in_gesture(self) -> bool:
        return self._gesture is not None

    def end_gesture(self) -> None:
        self._gesture = None

    def undo(self) -> None:
        if self.past:
            self.future.append(self.now)
            self.now, self._gesture = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now, self._gesture = self.future.pop(), None
