"""The RPC workers that the user has added or used, and each one's last answer.

The functions that are not async block.
"""

import asyncio
import contextlib
import dataclasses
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait

import msgspec
from msgspec.structs import replace

from llamadial.base.host import on_host
from llamadial.base.stored import StoredFile
from llamadial.base.units import size_text
from llamadial.config.config import Config
from llamadial.config.endpoints import endpoints_of, typed_endpoint
from llamadial.errors import UserError
from llamadial.server.builds.probe import Build
from llamadial.server.rpc.protocol import LOOPBACK_MEGABITS, PATIENCE_SECONDS, Answer, InUse, ask, is_compatible
from llamadial.server.rpc.worker import protocol_of

_LOOPBACK_MS = 0.25  # a loopback address that answers more slowly is a tunnel to another PC


class Worker(msgspec.Struct, frozen=True):
    endpoint: str
    # Its last answer, which stays true while it is in use, since a worker frees everything when its client leaves.
    answer: Answer | None = None
    card: str | None = None  # its devices' name in the table of cards, since RPC does not report it
    megabits: float | None = None  # the link's speed, if the user has stated it
    problem: str = ""  # why it could not be used when it was last asked
    in_use: bool = False  # whether the only problem is that a process of this PC is using it

    @property
    def link_megabits(self) -> float | None:
        if self.megabits or not self.answer:
            return self.megabits
        tunnelled = self.answer.megabits == LOOPBACK_MEGABITS and self.answer.round_trip_ms > _LOOPBACK_MS
        return None if tunnelled else self.answer.megabits

    @property
    def devices_text(self) -> str:
        devices = self.answer.devices if self.answer else ()
        sizes = " + ".join(f"{size_text(free)} free of {size_text(total)}" for total, free in devices)
        sizes += " when last seen" if sizes and self.problem else ""
        return ": ".join(filter(None, [self.card, sizes or "Unknown"]))

    @property
    def round_trip_text(self) -> str:
        return f"{self.answer.round_trip_ms:,.2f} ms" if self.answer else ""


class Workers(msgspec.Struct):
    workers: dict[str, Worker] = {}


WORKERS = StoredFile("workers.json", Workers)
_asking = threading.Lock()  # one look-up at a time, or a second would find the worker busy with the first


def known_workers() -> dict[str, Worker]:
    return WORKERS.load().workers


def look_up(endpoints: Iterable[str], build: Build | None = None, retime: bool = False) -> dict[str, Worker]:
    """Query these workers in parallel, within seconds, and return them by endpoint. Any that has ever answered is
    stored.

    A busy window adds milliseconds to a round trip, so the shortest one measured is kept unless `retime` is set.
    """
    return _look_up(listed, build, retime) if (listed := list(endpoints)) else {}


@on_host
def _look_up(endpoints: list[str], build: Build | None, retime: bool) -> dict[str, Worker]:
    pool = ThreadPoolExecutor(len(endpoints), "workers")
    speaks = pool.submit(asyncio.run, protocol_of(build)).result() if build else None
    with _asking:
        known = known_workers()
        before = [known.get(endpoint, Worker(endpoint)) for endpoint in endpoints]
        asked = {worker: pool.submit(_query, worker, speaks, retime) for worker in before}
        wait(asked.values(), 3 * PATIENCE_SECONDS)  # looking up a name has no time limit of its own
        pool.shutdown(wait=False)
        found = {one.endpoint: reply.result() if reply.done() else _timed_out(one) for one, reply in asked.items()}
        with contextlib.suppress(UserError):  # a folder that cannot be written is reported by the settings
            _remember([worker for worker in found.values() if worker.answer], known)
    return found


async def worker_problem(config: Config, build: Build | None) -> str:
    """Return why a llama-server with these flags would abort or hang on its workers if it started now, or ""."""
    workers = await asyncio.to_thread(look_up, endpoints_of(config), build) if "rpc" in config.flags else {}
    return " ".join(worker.problem for worker in workers.values() if worker.problem)


def add(typed: str, build: Build | None = None, **stated: str | float | None) -> Worker:
    """Query and store the worker at a typed address.

    Raises `UserError`, and adds nothing, if no worker has answered there.
    """
    endpoint = typed_endpoint(typed)
    worker = look_up([endpoint], build, retime=True)[endpoint]
    if worker.answer is None:
        raise UserError(worker.problem)
    return describe(endpoint, **stated)


def describe(endpoint: str, **stated: str | float | None) -> Worker:
    """Store what the user states about a worker, its `card` or `megabits`, and return the worker."""
    with WORKERS.edit() as stored:
        worker = stored.workers[endpoint] = replace(stored.workers.get(endpoint, Worker(endpoint)), **stated)
    return worker


def forget(endpoint: str) -> None:
    with WORKERS.edit() as stored:
        stored.workers.pop(endpoint, None)


def _query(worker: Worker, speaks: str | None, retime: bool) -> Worker:
    try:
        answer = ask(worker.endpoint)
    except UserError as error:
        return replace(worker, problem=str(error), in_use=isinstance(error, InUse))
    if worker.answer and not retime:
        answer = dataclasses.replace(answer, round_trip_ms=min(answer.round_trip_ms, worker.answer.round_trip_ms))
    problem = ""
    if speaks and not is_compatible(speaks, answer.protocol):
        problem = (
            f"The worker {worker.endpoint} speaks version {answer.protocol} of RPC, and your build speaks {speaks}. "
            "Install the same llama.cpp on both PCs."
        )
    return replace(worker, answer=answer, problem=problem, in_use=False)


def _timed_out(worker: Worker) -> Worker:
    return replace(worker, problem=f"The worker {worker.endpoint} did not answer in time.", in_use=False)


def _remember(workers: list[Worker], before: dict[str, Worker]) -> None:
    """Store the workers' answers, without undoing what the user has stated or removed in the meantime."""
    if workers:
        with WORKERS.edit() as stored:
            for worker in workers:
                if now := stored.workers.get(worker.endpoint):
                    stored.workers[worker.endpoint] = replace(worker, card=now.card, megabits=now.megabits)
                elif worker.endpoint not in before:
                    stored.workers[worker.endpoint] = worker
