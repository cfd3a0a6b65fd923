"""Has the user's own build check an estimate, by a dry run that loads no weights."""

import asyncio
import contextlib
import os
from dataclasses import replace

from llamadial.app.host.workers.known import worker_problem
from llamadial.app.launch.command import Launch
from llamadial.base.host import OutOfTouch, on_host
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.compat.pin import pinned
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.correction import lacks_slope, with_dry_run
from llamadial.fit.result import HOST
from llamadial.fit.scenario import Scenario
from llamadial.link import client
from llamadial.server.builds.probe import Build
from llamadial.server.dry_run import can_dry_run, dry_run, dry_run_config, end_dry_runs
from llamadial.server.facts import HOST_BUFFER, Facts, Table
from llamadial.server.log.failure import logged_failure

_KEPT = 256
_REFUSALS = (
    "unknown-flag", "bad-value", "unknown-architecture", "needs-flash-attention", "damaged-model", "model-mismatch",
    "unknown-tensor-type", "ollama-model", "split-unsupported", "no-mtp",
)  # fmt: skip
_answers: dict[object, Table | str] = {}  # cached results: a memory table, or why the build refuses the flags


class Unchecked(UserError):
    """No dry run can be made, so the estimate stands."""

    def __init__(self, why: str) -> None:
        super().__init__(f"This is an estimate, not checked by llama.cpp: {why}")


class _Refused(UserError):
    pass


async def check(launch: Launch) -> Launch:
    """Return the launch with its estimate corrected by a dry run, or marked invalid if the build refuses the flags.

    Raises `Unchecked` if no dry run can be made. Cancelling this ends the dry run at once.
    """
    try:
        launch = launch.with_scenario(await _scenario_after_dry_run(launch))
    except _Refused as why:
        return replace(launch, estimate=replace(launch.estimate, verdict="invalid", problem=str(why), grade="checked"))
    if lacks_slope(launch.scenario):
        with contextlib.suppress(Unchecked, _Refused):
            shorter = launch.with_flags({"ctx-size": max((launch.estimate.shape.n_ctx or 0) // 2, 256)})
            return launch.with_scenario(await _scenario_after_dry_run(shorter))
    return launch


async def _scenario_after_dry_run(launch: Launch) -> Scenario:
    build, scenario = launch.build, launch.scenario
    if scenario.machine.hypothetical or any(link.hypothetical for link in scenario.machine.links):
        raise Unchecked("a dry run needs the cards of this PC, and these are hypothetical.")
    if build is None:
        raise Unchecked("there is no llama-server to ask.")
    if not can_dry_run(build):
        raise Unchecked(f"the build “{build.name}” has no --fit, which a dry run needs.")
    if launch.estimate.forecast:
        raise Unchecked("--fit on chooses the placement only as it loads.")
    try:
        table = await _table(build, dry_run_config(launch.config), tuple(gpu.name for gpu in scenario.machine.gpus))
    except OutOfTouch as error:
        raise Unchecked("its PC is out of touch.") from error
    uncorrected = estimate(replace(scenario, dry_runs=()), pinned(scenario, launch.given))
    if uncorrected.verdict == "invalid":
        raise Unchecked("the flags could not be priced.")
    places = {HOST_BUFFER: HOST} | {name: card for card, name in launch.devices.items()}
    if strange := table.keys() - places.keys():  # such as a tensor split, which is reported as one device
        raise Unchecked(f"the build reports its memory under {min(strange)}, not by card.")
    return with_dry_run(scenario, uncorrected, {places[device]: sizes for device, sizes in table.items()})


@on_host
async def _table(build: Build, config: Config, cards: tuple[str, ...]) -> Table:
    key = config, await asyncio.to_thread(_stamps, config, str(build.path)), build.engine, cards
    if key not in _answers:
        await end_dry_runs()  # the one before may still hold the workers
        if problem := await worker_problem(config, build):
            raise Unchecked(f"t{problem[1:]}" if problem.startswith("The") else problem)
        try:
            facts = await _dry_run_where_servers_are(build, config)
        except UserError as error:
            raise Unchecked(str(error)) from error
        if facts is None:
            raise Unchecked("a dry run takes some VRAM, which a running server needs.")
        failure = logged_failure(facts)
        if not facts.load.forecast and not (failure and failure.id in _REFUSALS):
            raise Unchecked(f"the dry run printed no memory table. {failure.message if failure else ''}".strip())
        if len(_answers) >= _KEPT:
            del _answers[next(iter(_answers))]
        _answers[key] = facts.load.forecast or (failure.message if failure else "")
    if isinstance(answer := _answers[key], str):
        raise _Refused(answer)
    return answer


async def _dry_run_where_servers_are(build: Build, config: Config) -> Facts | None:
    """Make the dry run in the service if one is running, since only that knows whether its servers
    leave room for it.
    """
    link = await asyncio.to_thread(client.running)
    return await (link.call(dry_run, build, config) if link else dry_run(build, config))


def _stamps(config: Config, binary: str) -> tuple[tuple[int, int], ...]:
    """Return the size and modification time of the binary and of each file in the flags, as part of a cache key."""
    files = [binary, config.get("model"), *config.only(groups.FILES).flags.values()]
    try:
        return tuple((stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, files))
    except (OSError, ValueError) as error:
        raise Unchecked("a dry run needs the model's files on this PC.") from error
