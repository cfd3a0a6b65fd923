"""Where a measurement that loads a model of its own runs: beside the running servers, or with them paused."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol, TypeVar

from msgspec.structs import replace as changed

from llamadial.app.host.kept import StartRequest
from llamadial.app.launch import Launch, Target
from llamadial.base.files import is_file
from llamadial.base.origin import on_behalf_of
from llamadial.config import groups
from llamadial.config.config import Value
from llamadial.errors import UserError
from llamadial.fit.solver import fastest_placement
from llamadial.fit.speed.turn import Turn, turn_speeds
from llamadial.server.builds.probe import Build
from llamadial.server.dry_run import dry_runs_only_if
from llamadial.service.measure.progress import Progress, Report, measuring
from llamadial.service.servers import starting
from llamadial.service.servers.pool import CALLER, Caller, Pool
from llamadial.service.servers.session import Session

T = TypeVar("T", covariant=True)
Running = Literal["leave", "pause"]  # what becomes of the running servers
# These keep clients from disturbing a measurement, and keep it from overwriting a running server's log.
PRIVATE: dict[str, Value] = {"host": groups.DEFAULT_HOST, "port": 0, "log-file": None}
_USUAL_CONTEXT = 8192  # for a bare model file, which states none
_DISK_BYTES_A_SECOND, _START_SECONDS = 1e9, 2


class Measurement(Protocol[T]):
    """A measurement that is prepared and ready to run."""

    @property
    def title(self) -> str:
        """Return its name, in words that can follow “Wait for”."""

    @property
    def fits(self) -> bool:
        """Return whether it keeps the margin of memory beside the servers that go on running."""

    @property
    def forecast(self) -> str:
        """Return sentences on what it will do, how long that takes and what it needs."""

    async def run(self, report: Report) -> T: ...


@dataclass(frozen=True)
class Site:
    """This PC as a measurement will find it."""

    pool: Pool
    paused: Sequence[Session]

    @property
    def staying(self) -> list[Session]:
        return [session for session in self.pool.running if session not in self.paused]

    async def target(self, build: Build | None) -> Target:
        target, gone = await self.pool.target(build), {session.title for session in self.paused}
        return replace(target, neighbours=tuple(one for one in target.neighbours if one.name not in gone))

    async def launch(self, request: StartRequest) -> Launch:
        """Return the launch of a preset or configuration whose model is on this PC and writes text."""
        request = await starting.named(request)
        launch = await starting.command_for(self.pool, request, starting.Placing(), None, self.paused)
        if not isinstance(launch, Launch):
            raise UserError(f"“{request.name}” is a set. Name one of its presets.")
        if "hf-repo" in launch.config.flags or not is_file(launch.config.get("model")):
            raise UserError(f"The model of “{request.name}” is not on this PC. Download it first.")
        if launch.config.embeds:
            raise UserError(f"“{request.name}” embeds or reranks, and writes no text to compare.")
        if launch.estimate.verdict == "invalid":
            raise UserError(f"“{request.name}” cannot run. {launch.estimate.problem}")
        if "ctx-size" in launch.given.flags:
            return launch
        launch = launch.with_flags({"ctx-size": min(_USUAL_CONTEXT, launch.scenario.model.n_ctx_train)})
        return (
            await asyncio.to_thread(with_placement_that_fits, launch)
            if groups.PLACEMENT.isdisjoint(launch.given.flags)
            else launch
        )

    @contextlib.asynccontextmanager
    async def serving(self, launch: Launch, title: str) -> AsyncIterator[Session]:
        """Run a private server during the block.

        No client sees it, and its requests do not calibrate the predictions.
        """
        session = Session(self.pool.monitor)
        session.hidden = True
        try:
            await session.start(await asyncio.to_thread(launch.with_flags, PRIVATE), title)
            with session.telemetry.benchmarking():
                if not await session.wait_ready():
                    raise UserError(f"“{title}” did not start. {session.failure.message if session.failure else ''}")
                yield session
        finally:
            await session.stop()


def with_placement_that_fits(launch: Launch) -> Launch:
    """Return the launch as it is if it fits, and otherwise with the fastest placement that does. Blocks."""
    if launch.estimate.verdict == "fits":
        return launch
    solution = fastest_placement(launch.scenario, launch.given.without(groups.PLACEMENT))
    return launch.with_flags(launch.given.changes_to(solution.config)) if solution.fits else launch


def seconds_for(launch: Launch, turn: Turn, times: int) -> float | None:
    """Return the predicted time to load the model and take the turn so many times, or None for an unknown card."""
    speeds = turn_speeds(launch.scenario, launch.config, launch.estimate, turn)
    loading = _START_SECONDS + launch.scenario.model.size_bytes / _DISK_BYTES_A_SECOND
    return loading + times * speeds.seconds if speeds else None


async def run_measurement(
    prepare: Callable[[Site], Awaitable[Measurement[T]]], running: Running, start: bool
) -> AsyncGenerator[Progress[T]]:
    """Prepare a measurement and yield its forecast. With `start`, run it and yield its progress and result.

    Raises `UserError` if a server or another measurement is in the way.
    """
    pool, moved = CALLER.get().pool, asyncio.Event()
    site = Site(pool, pool.running if running == "pause" else ())
    measurement = await prepare(site)
    pausing = f" {_titles(site.paused)} will be stopped meanwhile, and then started again." if site.paused else ""
    _check_room(site, measurement.fits, start)
    yield (progress := Progress[T](measurement.forecast + pausing))
    if not start:
        return

    def report(stage: str, done: float) -> None:
        nonlocal progress
        progress = changed(progress, stage=stage, done=done)
        moved.set()

    async def work() -> None:
        nonlocal progress
        async with _paused(site, report), dry_runs_only_if(lambda: False):
            result = await measurement.run(report)
        progress = changed(progress, done=1, result=result)

    if pool.measuring:
        raise UserError(f"Wait for {pool.measuring[0]}, or stop it: two measurements would spoil each other.")
    async with measuring(measurement.title, work(), moved) as goes_on:
        while await goes_on():
            yield progress


def _check_room(site: Site, fits: bool, start: bool) -> None:
    """Raise `UserError` if a running server leaves too little memory, or is in the middle of a reply.

    With no server running, a measurement that may not fit is still tried, since the estimate can be wrong.
    """
    pause = "paused meanwhile (--pause)"
    if site.staying and not fits:
        them = "them" if site.staying[1:] else "it"
        raise UserError(
            f"Too little memory is left beside {_titles(site.staying)}. Stop {them}, or have {them} {pause}."
        )
    if start and (working := [session for session in site.staying if session.working]):
        raise UserError(f"{_titles(working[:1])} is in the middle of a reply. Wait for that, or have it {pause}.")


@contextlib.asynccontextmanager
async def _paused(site: Site, report: Report) -> AsyncIterator[None]:
    """Stop the servers, and start them again however the block ends. One whose client has gone stays stopped."""
    pool = site.pool
    stopped = [(session, session.command) for session in site.paused if session.stoppable and session.command]
    try:
        if stopped:
            report(f"Stopping {_titles(site.paused)}", 0)
            await pool.stop(session for session, _ in stopped)
        yield
    finally:
        for session, command in stopped:
            await session.stop()  # a cancel may have left its stop unfinished
            orphaned = isinstance(session.owner, Caller) and session.owner.gone
            if not (pool.closing or orphaned or pool.named(session.title)):
                with on_behalf_of(session.origin):  # its variables may hold its key
                    await session.start(command, session.title)


def _titles(sessions: Sequence[Session]) -> str:
    return " and ".join(f"“{session.title}”" for session in sessions)
