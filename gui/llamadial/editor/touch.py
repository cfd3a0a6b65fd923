"""Watches the connection to a remote host, and reconnects when it is lost."""

import asyncio
import time

from llamadial.base import host
from llamadial.base.events import Event
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.link import client
from llamadial.link.ssh import Refused

_LOOK_SECONDS, _RETRY_SECONDS = 0.25, 2.0


class Touch:
    """The state of the connection to the host. If the host is this PC, it is never lost."""

    def __init__(self) -> None:
        self.remote = client.remote()
        self.lost_at: float | None = None  # the `time.time()` at which the host stopped answering
        self.problem = ""  # why the last login failed
        self.has_given_up = False  # until `try_again`, since a refused login must not be repeated every few seconds
        self.changed: Event[[]] = Event()
        self.regained: Event[[]] = Event()

    @property
    def is_lost(self) -> bool:
        return self.lost_at is not None

    @property
    def text(self) -> str:
        """Return the headline to show while the connection is lost."""
        return f"Out of touch with {host.name()} since {time.strftime('%H:%M', time.localtime(self.lost_at))}"

    @property
    def details(self) -> str:
        return self.problem if self.has_given_up else f"{self.problem} Llamadial keeps trying.".strip()

    def try_again(self) -> None:
        self.has_given_up, self.problem = False, ""
        self.changed.emit()

    async def keep(self) -> None:
        while remote := self.remote:
            if remote.is_live == self.is_lost:
                self.lost_at, self.problem = None if self.is_lost else time.time(), ""
                self.changed.emit()
                if not self.is_lost:
                    self.regained.emit()
            if self.is_lost and not (remote.is_open or self.has_given_up):
                try:
                    await Job().run(remote.connect)
                except UserError as error:
                    self.problem, self.has_given_up = str(error), isinstance(error, Refused)
                    self.changed.emit()
                    await asyncio.sleep(_RETRY_SECONDS)
            await asyncio.sleep(_LOOK_SECONDS)
