"""The downloads in progress. They go on when the dialog that began them closes."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from llamadial.base.background import Background
from llamadial.base.events import Event
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.models.download import download
from llamadial.models.hub import RemoteQuant
from llamadial.models.quants import stem_of


@dataclass
class Download:
    remote: RemoteQuant
    job: Job = field(default_factory=Job)
    task: "asyncio.Task[Path | UserError]" = field(init=False)
    watchers: int = 0  # how many are waiting for it; with none, its outcome goes to the window's banner

    async def result(self) -> Path:
        """Wait for the download and return the file's path. Cancelling the wait leaves the download running."""
        self.watchers += 1
        try:
            await asyncio.wait([self.task])
        finally:
            self.watchers -= 1
        outcome = UserError("The download is paused.") if self.task.cancelled() else self.task.result()
        if isinstance(outcome, UserError):
            raise outcome
        return outcome


class Downloads:
    def __init__(self, tasks: Background) -> None:
        self.active: dict[str, Download] = {}  # by spec
        self.changed: Event[[]] = Event()
        self.ended: Event[[]] = Event()
        # A message and whether it succeeded, for a download that nobody waited for.
        self.unwatched: Event[[str, bool]] = Event()
        self._tasks = tasks

    def start(self, remote: RemoteQuant, projector: bool) -> Download:
        if remote.spec not in self.active:
            one = self.active[remote.spec] = Download(remote)
            one.task = self._tasks.run(self._run(one, projector))
            one.task.add_done_callback(lambda _: self._ended(remote.spec))
            self.changed.emit()
        return self.active[remote.spec]

    def is_fetching(self, repo: str | None, file: str) -> bool:
        return any(one.remote.repo == repo and Path(one.remote.name).name == file for one in self.active.values())

    async def _run(self, one: Download, projector: bool) -> Path | UserError:

        name = stem_of(one.remote.name).rpartition("/")[2]
        try:
            path = await one.job.run(download, one.remote, one.job, projector)
        except UserError as error:
            if not one.watchers:
                self.unwatched.emit(f"{name} was not downloaded. {error}", False)
            return error
        if not one.watchers:
            self.unwatched.emit(f"{name} is downloaded.", True)
        return path

    def _ended(self, spec: str) -> None:
        del self.active[spec]
        self.changed.emit()
        self.ended.emit()
