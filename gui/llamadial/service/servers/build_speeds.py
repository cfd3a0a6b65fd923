"""Notices that a configuration ran faster on another build, from the speeds of its requests on each."""

import asyncio
import contextlib
import statistics
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import msgspec

from llamadial.app.host.benchmarks import NO_BEARING_ON_SPEED
from llamadial.app.host.builds.discovery import PREVIOUS
from llamadial.app.host.builds.installed import installed
from llamadial.app.launch import Launch
from llamadial.base.stored import StoredFile
from llamadial.errors import UserError
from llamadial.fit.findings import Finding, Fix, gravest_first
from llamadial.server.api.benchmark import figure
from llamadial.server.builds.probe import Build
from llamadial.server.facts import Facts, Request
from llamadial.service.servers.served_speeds import LEAST_REQUESTS, LEAST_TOKENS

_KEPT = 200
_NEWS_SECONDS = 14 * 86400  # how long after a change of build the user is told that it is slower
_SLOWER, _SLOWER_IF_UNSTEADY = (
    0.8,
    0.5,
)  # the ratio that counts as slower; the second is for few requests, or for drafts, whose gain varies with the text
_SHALLOW = 2048  # all depths up to this one are compared with each other
Speeds = dict[str, list[float]]


class _Record(msgspec.Struct):
    """The best speeds that one configuration has reached on one build."""

    configuration: int  # a checksum of the flags and the cards
    build: str
    version: str
    since: float  # the `time.time()` of its first run on this build
    speeds: dict[str, float] = {}  # a run's median tokens a second, by the kind of work


class _Records(msgspec.Struct):
    records: list[_Record] = []  # the latest first


_RECORDS = StoredFile("build-speeds.json", _Records)


class BuildSpeeds:
    """Records the speeds of one run of a launch, and compares them with those on other builds."""

    def __init__(self, launch: Launch, build: Build) -> None:
        flags = sorted(launch.asked.without(NO_BEARING_ON_SPEED).flags.items())
        cards = [gpu.name for gpu in launch.scenario.machine.gpus]
        checksum = zlib.crc32(repr((flags, cards)).encode(errors="replace"))
        self._own = _Record(checksum, build.name.removesuffix(PREVIOUS), build.version, time.time())
        self._before: dict[str, float] | None = None  # this build's speeds in earlier runs
        self._seen = 0
        self._slower: Finding | None = None
        # The version before the last update, if this configuration has no earlier speeds to compare with.
        self._untried = ""

    async def explain(self, findings: list[Finding], facts: Facts) -> list[Finding]:
        """Return the findings, with one that blames the build added if this configuration was faster on another."""
        if facts.request_count != self._seen:
            self._seen = facts.request_count
            if speeds := _speeds(facts.requests):
                with contextlib.suppress(UserError):  # a folder that cannot be written is reported by the settings
                    await asyncio.to_thread(self._note, speeds, any(request.drafted for request in facts.requests))
        if self._slower:
            return gravest_first([self._slower, *(finding for finding in findings if finding.id != "speed-collapse")])
        hint = f" llama.cpp was also updated from {self._untried}; “llamadial engine compare” tells if that is why."
        return [
            replace(finding, message=finding.message + hint)
            if self._untried and finding.id == "speed-collapse"
            else finding
            for finding in findings
        ]

    def _note(self, speeds: Speeds, drafts: bool) -> None:
        """Store this run's speeds, and compare them with the latest on any other build. Blocks."""
        own = self._own
        records = [one for one in _RECORDS.load().records if one.configuration == own.configuration]
        stored = next((one for one in records if _is_same_record(one, own)), own)
        if self._before is None:
            self._before, own.since = dict(stored.speeds), stored.since
        now = {kind: statistics.median(each) for kind, each in speeds.items()}
        own.speeds = self._before | {kind: max(tps, self._before.get(kind, 0)) for kind, tps in now.items()}
        earlier = next((one for one in records if not _is_same_record(one, own)), None)
        record = installed().get(own.build)
        previous = (
            record.previous.version if record and record.previous and record.current.version == own.version else ""
        )
        self._slower, self._untried = None, "" if earlier or self._before else previous
        if earlier and time.time() - own.since < _NEWS_SECONDS:
            for kind in sorted(now.keys() & earlier.speeds.keys()):  # decode comes first
                steady = len(speeds[kind]) >= LEAST_REQUESTS and not drafts
                if own.speeds[kind] < earlier.speeds[kind] * (_SLOWER if steady else _SLOWER_IF_UNSTEADY):
                    self._slower = self._slower or _finding(kind, now[kind], own, earlier, previous)
        if stored is own or stored.speeds != own.speeds:
            with _RECORDS.edit() as kept:
                kept.records = [own, *(one for one in kept.records if not _is_same_record(one, own))][:_KEPT]


def _is_same_record(one: _Record, other: _Record) -> bool:
    return (one.configuration, one.build, one.version) == (other.configuration, other.build, other.version)


def _speeds(requests: Iterable[Request]) -> Speeds:
    """Return the requests' speeds grouped by phase, and by depth and prompt length rounded to powers of two."""
    speeds: Speeds = defaultdict(list)
    for request in (request for request in requests if request.alone and request.depth is not None):
        depth = (max(request.depth or 0, _SHALLOW) - 1).bit_length()
        if request.decode_tps and request.decode_tokens >= LEAST_TOKENS["decode"]:
            speeds[f"decode {depth}"].append(request.decode_tps)
        if request.prefill_tps and request.prefill_tokens >= LEAST_TOKENS["prefill"]:
            speeds[f"prefill {depth} {request.prefill_tokens.bit_length()}"].append(request.prefill_tps)
    return speeds


def _finding(kind: str, tps: float, own: _Record, earlier: _Record, previous: str) -> Finding:
    updated = earlier.build == own.build
    old, new = (one.version if updated else f"“{one.build}” ({one.version})" for one in (earlier, own))
    what = "Replies come" if kind.startswith("decode") else "Prompts are read"
    message = (
        f"{what} at {figure(tps)} tokens a second on llama.cpp {new}, against {figure(earlier.speeds[kind])} on {old} "
        "with the same settings. The build is what has changed."
    )
    if updated and earlier.version == previous:
        advice = f" “llamadial engine compare” times both, and “llamadial engine rollback” returns to {old}."
        return Finding("build-slower", "warning", message + advice, Fix(f"Go back to {old}", {}, "rollback"))
    return Finding("build-slower", "warning", message, Fix("Choose a build", {}, "builds"))
