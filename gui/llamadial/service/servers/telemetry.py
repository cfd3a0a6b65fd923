"""Collects a server's log and hardware samples, derives findings from them, and calibrates the estimate with them."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from llamadial.app.host.calibration.overheads import MAX_OVERHEAD_MIB, learn_overheads
from llamadial.app.host.calibration.speeds import Calibration, keep_calibration
from llamadial.app.host.models.abilities import note_replies
from llamadial.app.launch import Launch
from llamadial.errors import UserError
from llamadial.fit.advice.cards import no_gpu
from llamadial.fit.advice.slots import Intent
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.result import HOST
from llamadial.hardware.monitor import Monitor
from llamadial.hardware.sample import GpuSample, Sample
from llamadial.server.command_line import flags_of
from llamadial.server.diagnose.failure import failure_of
from llamadial.server.diagnose.from_log import MAKE_ROOM, diagnose, ranked
from llamadial.server.diagnose.from_samples import ram_findings, speed_findings, vram_findings
from llamadial.server.log.lines import LogBuffer
from llamadial.server.log.parser import LogReader
from llamadial.service.servers.build_speeds import BuildSpeeds
from llamadial.service.servers.loading import Loading
from llamadial.service.servers.observation import Observation
from llamadial.service.servers.recovery import can_rescue, rescue
from llamadial.service.servers.served_speeds import ServedSpeeds

# With these findings, speeds say nothing about the hardware.
_SPEED_FAULTS = ("vram-spill", "speed-collapse", "build-slower")


class Telemetry(Observation):
    def __init__(self, monitor: Monitor, launch: Launch | None = None) -> None:
        super().__init__(launch)
        self.loading: Loading | None = None  # set until our own server is ready
        self.readings = 0  # the number of samples so far, including those that have been dropped
        self.overheads: dict[int, float] = {}  # the MiB of overhead measured in this run, by card
        self.notes: list[Finding] = []  # findings that the session adds
        # The warning that web pages can call it; listed last, since it explains no failure.
        self.unguarded: Finding | None = None
        self.ready_since: float | None = None
        self._monitor = monitor
        self._reader = LogReader()
        self.facts = self._reader.facts
        self._at_ready: Sample | None = None
        self._requests = self._benchmarks = 0
        self._served: defaultdict[str, ServedSpeeds] = defaultdict(ServedSpeeds)  # by `model`
        self._on_builds: dict[str, BuildSpeeds] = {}  # by `model`
        self._fixes: dict[str, tuple[Fix, str] | None] = {}

    @contextlib.contextmanager
    def benchmarking(self) -> Iterator[None]:
        """Keep the requests inside this block out of the calibration, so that deleting a benchmark undoes all its
        effect.
        """
        self._benchmarks += 1
        try:
            yield
        finally:
            self._note_requests()
            self._benchmarks -= 1

    def feed(self, lines: list[str]) -> None:
        self.log.extend(lines)
        self._reader.feed(lines)

    def forget_log(self) -> None:
        self.log = LogBuffer()
        self.facts.clear()

    async def read_machine(self) -> Sample:
        loaded, load = self._is_loaded(), self.facts.load
        sample = await asyncio.to_thread(self._monitor.sample, self.pid)
        self.samples.append(sample)
        self.readings += 1
        self.speeds.append(self._speed())
        if loading := self.loading:
            await asyncio.to_thread(loading.read, self.log.total)
            self.progress = loading.fraction
        pids = {holder.pid for gpu in sample.gpus for holder in gpu.own if self.facts.router}
        if pids != self.model_ids.keys():  # a router passes each child its id as the alias
            self.model_ids = await asyncio.to_thread(lambda: {pid: flags_of(pid).get("alias") for pid in pids})
        if not (loaded and self._is_loaded() and load is self.facts.load):
            self._at_ready = None
        else:
            self._at_ready = self._at_ready or sample
            await self._learn_overheads(sample)
        if calibration := self._note_requests():
            with contextlib.suppress(UserError):
                await asyncio.to_thread(keep_calibration, calibration)
            self.lessons += 1
        if (launch := self.serving) and (replies := self._served[self.model].take_replies()):
            with contextlib.suppress(UserError):
                await asyncio.to_thread(note_replies, launch.scenario.model, launch.config, replies)
        return sample

    async def wait_for_release(self, seconds: float = 5) -> None:
        """Wait up to `seconds` for the driver to free the VRAM of the process that has ended."""
        before = self.samples[-1].gpus if self.samples else ()
        limits = {gpu.id: gpu.used_mib - gpu.server_mib / 2 for gpu in before if gpu.used_mib and gpu.server_mib}
        deadline, self.pid = time.monotonic() + seconds, None
        while True:
            gpus = (await self.read_machine()).gpus
            if time.monotonic() > deadline or all((g.used_mib or 0) <= limits[g.id] for g in gpus if g.id in limits):
                return
            await asyncio.sleep(0.1)

    async def examine(self, failure: Finding | None = None) -> None:
        """Bring `findings` up to date."""
        found = ranked([*filter(None, [failure]), *self.notes, *self._live_findings()])
        intent = Intent.of(self.launch.scenario, self.launch.config) if self.launch else None
        known = {finding.id for finding in found}
        found += [finding for finding in diagnose(self.facts, intent) if finding.id not in known]
        if self.launch and self.launch.build and not self._sees_gpus():  # a CPU build is right for such a machine
            found = [finding for finding in found if finding.id != "no-gpu"]
        if self.launch and self.launch.config.integer("n-gpu-layers", -1) >= 0:  # the user chose that placement
            found = [replace(one, severity="info") if one.id == "layers-on-cpu" else one for one in found]
        if "vram-spill" in (finding.id for finding in found):
            found = [finding for finding in found if finding.id != "vram-full"]
        if (launch := self.serving) and launch.build:
            if self.model not in self._on_builds:
                self._on_builds[self.model] = BuildSpeeds(launch, launch.build)
            found = await self._on_builds[self.model].explain(found, self.facts.serving)
        found += filter(None, [None if failure else self.unguarded])
        self.findings = [await self._with_fix(finding) for finding in found]

    def cause_of(self, status: int) -> Finding:
        """Return a finding on why the server exited with this status.

        A build that crashes while exiting can lose its last log lines, so the estimate fills in what is missing.
        """
        load, launch = self.facts.load, self.launch
        over = launch and launch.estimate.verdict == "over" and launch.estimate.limit != HOST
        if launch and over and load.shortage and not load.shortage.device:
            load.shortage = replace(load.shortage, device=launch.devices[launch.estimate.limit])
        failure = failure_of(self.facts, status, self.log.since(self.log.total - 20))
        if launch and launch.estimate.problem and failure.id == "crash" and not self.facts.ready:
            return replace(failure, message=f"{failure.message} The likely cause: {launch.estimate.problem}")
        return failure

    def leaves_room(self, mib: float) -> bool:
        """Return whether its cards would still have `mib` free once it has grown to its estimate or
        woken from sleep.
        """
        gpus = [gpu for gpu in self.samples[-1].gpus if not gpu.integrated] if self.samples else []
        if self.launch is None and (self.facts.router or self.facts.sleeping):  # it may load a model of any size
            return not gpus
        needs = {card.id: self.launch.estimate.gpus[i].need_mib for i, card in self.cards().items() if self.launch}
        return all(
            gpu.used_mib is not None
            and gpu.total_mib - gpu.used_mib - max(0, needs.get(gpu.id, 0) - (gpu.server_mib or 0)) >= mib
            for gpu in gpus
            if needs.get(gpu.id, 1)
        )

    def _note_requests(self) -> Calibration | None:
        if (launch := self.serving) is None:
            return None
        facts, troubled = self.facts.serving, any(finding.id in _SPEED_FAULTS for finding in self.findings)
        return self._served[self.model].note(
            launch, facts.requests, facts.request_count, not (troubled or self._benchmarks)
        )

    def _is_loaded(self) -> bool:
        return self.ready_since is not None and bool(self.pid) and not (self.facts.sleeping or self.facts.loading)

    def _sees_gpus(self) -> bool:
        return any(not gpu.integrated for gpu in self.samples[-1].gpus) if self.samples else False

    def _speed(self) -> float | None:
        """Return the decode speed of all slots together, or that of a request that began and ended
        between two samples.
        """
        facts = self.facts.serving
        finished, self._requests = facts.request_count > self._requests, facts.request_count
        busy = [slot for slot in facts.slots.values() if slot.busy]
        if speed := sum(slot.decode_tps or 0 for slot in busy):
            return speed
        if finished and facts.requests:
            return facts.requests[-1].decode_tps
        return None if busy or self.ready_since is None else 0

    def _live_findings(self) -> Iterator[Finding]:
        launch = self.launch
        if launch and launch.build and not launch.build.devices and self._sees_gpus():
            told = (one for one in diagnose(self.facts) if one.id == "no-gpu" and one.severity != "info")
            yield next(told, no_gpu(self.samples[-1].gpus[0].name))  # the log may know why
        if self.loading and self.loading.stall:
            yield self.loading.stall
        yield from speed_findings(self.facts, self.predicted_speed)
        if self._at_ready:
            yield from vram_findings(self._named_cards(), self._at_ready, self.facts.serving)
            if not self.facts.router:  # its RAM grows with each model that it loads
                yield from ram_findings(self.samples[-1], self._at_ready)

    def _named_cards(self) -> dict[str, GpuSample]:
        if self.launch is None:
            return {
                f"{gpu.name} (GPU {index})": gpu for index, gpu in enumerate(self.samples[-1].gpus) if gpu.server_mib
            }
        listed = self.facts.cards
        return {
            self.facts.card_text(d): card for d, card in self.devices().items() if d not in listed or listed[d].chosen
        }

    async def _with_fix(self, finding: Finding) -> Finding:
        if not can_rescue(finding) or self.launch is None or not self.samples:
            return finding
        if finding.id not in self._fixes:
            arguments = self.launch, finding.id, self.facts.load.shortage, self.cards()
            self._fixes[finding.id] = await rescue(*arguments)
        found = self._fixes[finding.id]
        if found is None:
            return finding
        problem = finding.message.partition("\n")[0].removesuffix(f" {MAKE_ROOM}")
        return replace(finding, message=f"{problem}\nThe fix: {found[1]}", fix=found[0])

    async def _learn_overheads(self, sample: Sample) -> None:
        """Measure and store each card's overhead, which is what the process holds beyond its logged buffers.

        It grows with the first long prompt, so the peak is kept. Where the process's share is only inferred from the
        card's total, just the first sample is used, since later ones would include other programs.
        """
        if self.launch is None or self.facts.load.shortage:
            return
        machine, logged, grown = self.launch.scenario.machine, self.facts.gpus(), {}
        for index, card in self.cards().items():
            use = logged.get(self.launch.devices.get(index, ""))
            if use and use.buffers_mib and card.server_mib and not card.integrated:
                # The estimate adds the scratch pool by itself, and prompts may have filled that by now.
                scratch = 0 if sample is self._at_ready else self.launch.estimate.gpus[index].scratch_mib
                overhead = card.server_mib - use.buffers_mib - scratch
                trusted = sample is self._at_ready or not card.inferred
                if trusted and self.overheads.get(index, -32) + 16 < overhead <= MAX_OVERHEAD_MIB:
                    grown[index] = max(overhead, 0)
        if grown:
            with contextlib.suppress(UserError):  # a folder that cannot be written is reported by the settings
                await asyncio.to_thread(learn_overheads, machine, grown)
            self.overheads |= grown
            self.lessons += 1
