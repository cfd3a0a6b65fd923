"""Times a slice of a model on a llama-server of its own, with prompts as long as there is time for."""

import asyncio
import contextlib
import secrets
import statistics
import time
from collections.abc import AsyncIterator, Callable, Sequence
from typing import NamedTuple

from llamadial.app.launch import Launch
from llamadial.errors import UserError
from llamadial.fit.speed.costs import OFFLOAD_FROM, threads_of
from llamadial.fit.speed.slices import LEAST_VOCABULARY, distinct_tokens
from llamadial.hardware.load import OtherLoad
from llamadial.server.api.client import Client, NoAnswer
from llamadial.server.diagnose.failure import failure_of
from llamadial.server.log.parser import LogReader
from llamadial.server.process.child import Child

MOST_WRITTEN = 128
_LOAD_SECONDS = _RUN_SECONDS = 120
_CRASH_SECONDS = 5  # how long to wait for a server that has dropped a request to exit
_WRITING_SECONDS = 0.6  # in each run
_ENOUGH_RUNS = 4  # at the full length; the first of them may still compile kernels
_FIRST_WORD = 256  # the tokens below are special ones and bytes


class SliceFailed(UserError):
    """llama-server knows the architecture, but ended while it loaded or ran the slice."""


class Run(NamedTuple):
    read: int
    reading_seconds: float
    written: int
    token_seconds: float  # the time of each written token
    disturbed: bool


class Timing(NamedTuple):
    prefill_tps: float  # of a full micro-batch
    decode_tps: float
    depth: int  # the depth at which decoding was timed
    runs: int
    discarded: int  # runs that other programs disturbed
    disturbed: bool  # whether too few runs were undisturbed, so that the speeds are from disturbed ones


class SliceServer:
    def __init__(self, launch: Launch, client: Client, pid: int) -> None:
        self.launch, self.pid, self._client = launch, pid, client

    async def run(self, read: int, written: int) -> Run:
        machine, kinds = self.launch.scenario.machine, distinct_tokens(self.launch.scenario.model, read)
        prompt = [_FIRST_WORD + index % min(kinds, LEAST_VOCABULARY - _FIRST_WORD) for index in range(read)]
        body = {"prompt": prompt, "n_predict": written + 1, "ignore_eos": True, "cache_prompt": False, "seed": read}
        others = OtherLoad(self.pid)
        reply = await self._client.post("/completion", body, _RUN_SECONDS)
        disturbed = others.disturbs(round(threads_of(machine, self.launch.config)))
        try:  # the first token comes with the prompt
            reading, writing = (max(reply["timings"][f"{part}_ms"], 0.001) / 1000 for part in ("prompt", "predicted"))
            return Run(read, reading, written, writing / (reply["timings"]["predicted_n"] - 1), disturbed)
        except (KeyError, TypeError, ZeroDivisionError):
            raise UserError("This build does not tell how long a request took.") from None


@contextlib.asynccontextmanager
async def slice_server(launch: Launch) -> AsyncIterator[SliceServer]:
    """Run the launch with a random API key during the block.

    Raises `SliceFailed` with llama.cpp's reason if it exits.
    """
    reader, ready, key = LogReader(), asyncio.Event(), secrets.token_hex(16)

    def listen(lines: list[str]) -> None:
        reader.feed(lines)
        if reader.facts.ready and reader.facts.address:
            ready.set()

    child = await Child.start(launch.argv, {**launch.env, "LLAMA_API_KEY": key}, listen)
    ended, loaded = asyncio.create_task(child.wait()), asyncio.create_task(ready.wait())
    try:
        await asyncio.wait([ended, loaded], timeout=_LOAD_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if not ended.done():
            if not loaded.done():
                raise UserError(f"llama-server did not load the probe’s slice within {_LOAD_SECONDS} seconds.")
            try:
                async with await Client.open(reader.facts.address or "", key, ours=True) as client:
                    yield SliceServer(launch, client, child.pid)
                return
            except NoAnswer:
                if not (await asyncio.wait([ended], timeout=_CRASH_SECONDS))[0]:
                    raise
        failure = failure_of(reader.facts, ended.result(), [])
        raise (UserError if failure.id == "unknown-architecture" else SliceFailed)(failure.message)
    finally:
        ended.cancel()
        loaded.cancel()
        await child.stop(grace=0)


async def time_slice(server: SliceServer, length: int, deadline: float, on_run: Callable[[], object]) -> Timing:
    """Warm up, and then make runs with ever longer prompts, up to `length` tokens.

    It ends at about `deadline`, which is a `time.monotonic()`, or sooner when it has enough undisturbed runs.
    """
    warming = await server.run(4, 3)
    written = min(max(round(_WRITING_SECONDS / warming.token_seconds), 4), MOST_WRITTEN)
    lengths = sorted({min(OFFLOAD_FROM << step, length) for step in range(length.bit_length())})
    runs: list[Run] = []
    while sum(run.read == length and not run.disturbed for run in runs) < _ENOUGH_RUNS:
        left = deadline - time.monotonic() - written * warming.token_seconds
        seconds = {read: reading_seconds(runs, read) for read in lengths} if runs else {}
        # A longer prompt must leave time to be repeated, or to be followed by a longer one still.
        longer = [read for read, needed in seconds.items() if needed <= left / 2]
        affordable = longer or [read for read, needed in seconds.items() if needed <= left]
        if len(runs) >= 2 and not affordable:
            break
        runs.append(await server.run(max(affordable, default=lengths[0]), written))
        on_run()
    return timing_of(runs, length)


def timing_of(runs: Sequence[Run], length: int) -> Timing:
    quiet = [run for run in runs if not run.disturbed]
    used = quiet if len(quiet) >= 2 else runs
    token_seconds = statistics.median_low(run.token_seconds for run in used)
    depth = next(run.read + run.written // 2 for run in used if run.token_seconds == token_seconds)
    prefill_tps = length / reading_seconds(used, length)
    return Timing(prefill_tps, 1 / token_seconds, depth, len(runs), len(runs) - len(quiet), used is not quiet)


def reading_seconds(runs: Sequence[Run], read: int) -> float:
    """Return the time to read a prompt, by a line through the best runs of the shortest and the longest prompt so far.

    It is not simply proportional, since a micro-batch has a fixed cost, as when a BLAS build unpacks every matrix for
    it.
    """
    best = {run.read: run.reading_seconds for run in sorted(runs, key=lambda run: -run.reading_seconds)}
    short, long = min(best), max(best)
    average = best[long] / long
    slope = (best[long] - best[short]) / (long - short) if long > short else average
    return best.get(read) or best[long] + (read - long) * min(max(slope, average / 4), average)
