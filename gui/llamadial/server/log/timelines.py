"""Follows each request through the log, from the choice of its slot to its end."""

import math
from collections import deque

from llamadial.server.facts import Facts, Timeline

KEPT_TIMELINES = 50
_AT_ONCE = 0.05  # seconds within which a request that was queued takes the slot that has come free
_AFTER_LOADING = 2  # seconds within which the request that caused a load starts after it
_DEFAULT_BATCH = 2048


class Tracker:
    """Writes the timelines of one process. Times are seconds by the log's own clock, and None if it prints none.

    `owner` keeps them. For a router's model that is the router, so that they outlast the model's process.
    """

    def __init__(self, owner: Facts, model: str = "") -> None:
        self._owner, self._model = owner, model
        self._latest: dict[int, Timeline] = {}  # by slot
        self._selected: float | None = None
        self._released: float | None = None
        self._steps: deque[tuple[int, float]] = deque(maxlen=200)  # the task counter's value at known times
        self._first_step: dict[int, int] = {}  # by slot
        self._thinking = False
        self._thought_until: float | None = None
        self.woken: float | None = None  # when a load that a request may be waiting for began
        self.loaded: float | None = None
        self.evictions = 0
        self.likeness: float | None = None  # of the request that is about to start

    def restarted(self) -> "Tracker":
        """Return a tracker for the process that follows this one."""
        return Tracker(self._owner, self._model)

    def select(self, now: float | None, likeness: float | None) -> None:
        """Note that a slot was chosen for a new request."""
        self._selected, self.likeness = now, likeness
        self._thinking, self._thought_until = False, None

    def launch(self, slot: int, task: int | None, now: float | None) -> None:
        timeline = self._begin(slot, task)
        chosen = self._selected or now
        timeline.likeness, self.likeness, self._selected = self.likeness, None, None
        if now is None or chosen is None or task is None:
            return
        timeline.started, timeline.switching_s = now, max(now - chosen, 0)
        queued = self._released is not None and 0 <= chosen - self._released < _AT_ONCE
        timeline.waiting_s = max(chosen - self._arrival(task, chosen), 0) if queued else 0
        self._first_step[slot] = max(task, self._steps[-1][0]) if queued and self._steps else task
        self._steps.append((self._first_step[slot], now))
        caused_load = self.loaded is not None and chosen - self.loaded < _AFTER_LOADING
        timeline.waking_s = max(chosen - self.woken, 0) if caused_load and self.woken is not None else 0
        self.woken = None

    def of(self, slot: int, task: int | None) -> Timeline:
        """Return the timeline of a slot's task. An excerpt can begin in the middle of one."""
        timeline = self._latest.get(slot)
        return timeline if timeline and task in (None, timeline.task) else self._begin(slot, task)

    def running(self, task: int) -> Timeline | None:
        return next((one for one in self._latest.values() if one.task == task and one.outcome == "running"), None)

    def think(self, thinking: bool, now: float | None) -> None:
        self._thinking, self._thought_until = thinking, None if thinking else now

    def read(self, slot: int, task: int | None, tokens: int, seconds: float, alone: bool) -> None:
        timeline = self.of(slot, task)
        if timeline.timed:  # lines that name no task
            timeline = self._begin(slot, task)
        timeline.read_tokens, timeline.reading_s, timeline.progress = tokens, seconds, 1
        timeline.timed, timeline.alone = True, alone
        if timeline.outcome == "running":
            timeline.outcome = "finished"

    def wrote(self, slot: int, tokens: int, seconds: float, now: float | None) -> None:
        """Note the reply's timings. The lines about thinking name no slot, so they count only for a request alone."""
        timeline = self.of(slot, None)
        timeline.written_tokens, timeline.writing_s = tokens, seconds
        if timeline.alone and self._thinking:
            timeline.thinking_s = seconds
        elif timeline.alone and self._thought_until is not None and now is not None:
            timeline.thinking_s = min(max(seconds - (now - self._thought_until), 0), seconds)
        self._thinking, self._thought_until = False, None

    def release(self, timeline: Timeline, depth: int, now: float | None, batch: int | None, accepted: int) -> None:
        timeline.depth, self._released = depth, now
        if timeline.outcome == "running":
            timeline.outcome = "finished"
        if now is not None and (first := self._first_step.pop(timeline.slot, None)) is not None:
            read = first + math.ceil((timeline.read_tokens or 1) / (batch or _DEFAULT_BATCH))
            last = read + (timeline.written_tokens or 1) - 1 - accepted
            # A request that arrives during the last batch has the id after `read`.
            self._steps += (min(read + 2, last), now - (timeline.writing_s or 0)), (last, now)

    def _arrival(self, task: int, otherwise: float) -> float:
        """Estimate when a queued request came, which no line states.

        Requests and decoding steps draw their ids from one counter (`server_queue::get_new_id`), so a request's id
        tells during which step of an earlier one it arrived.
        """
        after = before = None
        for step in reversed(self._steps):
            if step[0] < task:
                before = step
                break
            after = step
        if after is None or before is None:
            return after[1] if after else otherwise
        return before[1] + (after[1] - before[1]) * (task - before[0]) / (after[0] - before[0])

    def _begin(self, slot: int, task: int | None) -> Timeline:
        timelines = self._owner.timelines
        number = next(reversed(timelines), 0) + 1
        timeline = timelines[number] = self._latest[slot] = Timeline(number, self._model, slot, task, self.evictions)
        timelines.pop(number - KEPT_TIMELINES, None)
        return timeline
