"""The rules that turn log lines into facts, and the state that they share."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from llamadial.server.facts import Facts, Request
from llamadial.server.log.timelines import Tracker

INT = r"(\d{1,12})"
NUMBER = r"(\d{1,12}(?:\.\d{1,9})?)"
_CLOCK = re.compile(r"([0-9]{1,9})\.([0-9]{2}\.[0-9]{3})\.([0-9]{3}) [IWE] ")  # minutes, seconds and microseconds


@dataclass
class Reading:
    """The state of the parser for one process: its facts, and the context that earlier lines give to the next."""

    facts: Facts
    tracker: Tracker
    line: str = ""  # the one in hand
    trial: bool = False  # --fit is trying a load that allocates nothing
    drafting: bool = False  # the lines are about the draft
    forecasting: bool = False  # the next memory table is --fit's first
    explained: bool = False  # the request in hand has failed in a known way, so its further errors add nothing
    backend: str = "CUDA"  # of the devices that are being listed
    projector: str = ""  # its device
    slot: int = 0  # the last one that was named
    task: int | None = None  # likewise
    timed_at: float | None = None  # when the latest timings began; older builds stamp only their first line
    timed: dict[int, Request] = field(default_factory=dict)  # by slot: requests whose depth is still to come

    def clock(self) -> float | None:
        """Return the line's timestamp, in seconds since the process started."""
        match = _CLOCK.search(self.line, 0, 120)
        return int(match[1]) * 60 + float(match[2] + match[3]) if match else None


Handler = Callable[..., None]  # takes the `Reading`, then the groups of its pattern


class LineRule(NamedTuple):
    """Calls `handler` for each line that holds `text` and matches `pattern`. Rules run in the order of their table."""

    text: str
    pattern: str
    handler: Handler


class LineRules(list[LineRule]):
    """One module's table of rules."""

    def on(self, text: str, pattern: str = "") -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(LineRule(text, pattern, handler))
            return handler

        return add
