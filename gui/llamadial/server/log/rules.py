"""The kind of rule by which log lines become facts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from llamadial.server.facts import Facts, Request

INT = r"(\d{1,12})"
NUMBER = r"(\d{1,12}(?:\.\d{1,9})?)"


@dataclass
class Reading:
    """The facts of one process, and what its earlier lines mean for the next."""

    facts: Facts = field(default_factory=Facts)
    trial: bool = False  # --fit is trying a load that allocates nothing
    drafting: bool = False  # the lines are about the draft
    forecasting: bool = False  # the next memory table is --fit's first
    explained: bool = False  # the request in hand has failed in a known way, so its further errors add nothing
    backend: str = "CUDA"  # of the devices that are being listed
    projector: str = ""  # its device
    slot: int = 0  # the last one that was named
    timed: dict[int, Request] = field(default_factory=dict)  # by slot: requests whose depth is still to come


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
