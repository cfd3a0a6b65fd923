"""Installing and updating llama.cpp."""

import asyncio
import contextlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from llamadial.app.host.builds import registry
from llamadial.app.host.builds.discovery import known_builds
from llamadial.app.host.builds.installed import Copy, Installed, installed
from llamadial.base.host import lasting, on_host
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.hardware.monitor import Monitor
from llamadial.hardware.vulkan import vulkan_cards
from llamadial.server.builds.install import conda, releases
from llamadial.server.builds.install.offer import Offer, build_number
from llamadial.server.builds.install.target import BACKENDS, Platform, detect
from llamadial.server.builds.probe import Build, probe

SOURCES = {"official": releases.offer, "conda-forge": conda.offer}
_NO_GPU_HINTS = {
    "cuda": "It may need a newer NVIDIA driver.",
    "rocm": "It needs the ROCm runtime that it was built for.",
    "vulkan": "Install or update the card’s Vulkan driver.",
}


class _Unfit(UserError):
    """A build that does not run here, or does not see the GPU."""


@dataclass(frozen=True)
class Outcome:
    build: Build
    installed: Installed
    changed: bool = True
    warnings: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        what = f"llama.cpp {self.installed.current.version} ({BACKENDS[self.installed.backend]})"
        cards = ", ".join(device.name for device in self.build.devices)
        state = f"is installed as “{self.build.name}”" if self.changed else "is up to date"
        return f"{what} {state}. " + (f"It sees {cards}." if cards else "It runs on the CPU.")


@on_host
def this_platform() -> Platform:
    return detect(card.name for card in (*Monitor().sample().gpus, *vulkan_cards()))


@on_host
@lasting
async def install(
    job: Job, source: str | None = None, backend: str | None = None, version: str | None = None, name: str | None = None
) -> Outcome:
    """Install the best backend that works, from the first source that has it. `source` and `backend` fix the choice."""
    target = await asyncio.to_thread(this_platform)
    target = replace(target, backends=(backend,)) if backend else target
    name = name and registry.checked_name(name)
    with registry.install_lock():
        return await _install_best(job, [source] if source else list(SOURCES), target, version, name)


@on_host
@lasting
async def update(name: str, job: Job) -> Outcome:
    before = registry.install_record(name)
    return await install(job, before.source, before.backend, name=name)


async def _install_best(
    job: Job, sources: list[str], target: Platform, version: str | None, name: str | None
) -> Outcome:
    """Try each source's build of one backend before any build of a lesser backend."""
    failures: list[str] = []
    for rank, backend in enumerate(target.backends):
        for source in tuple(sources):
            job.report(f"Asking {'GitHub' if source == 'official' else source} for llama.cpp")
            try:
                # Given the fallback backends too, a source can skip a build that is months out of date.
                offer = await SOURCES[source](replace(target, backends=target.backends[rank:]), version)
                if offer.backend != backend:
                    raise _Unfit(f"No current {source} {BACKENDS[backend]} build runs on this machine{target.limits}.")
                outcome = await _install(job, source, offer, target, version, name)
            except UserError as error:
                failures.append(str(error))
                if not isinstance(error, _Unfit):  # the source itself has failed
                    sources.remove(source)
            else:
                taken = f"The {source} {BACKENDS[backend]} build was taken instead of the first choice."
                notes = [" ".join([taken, *dict.fromkeys(failures)])] if failures else []
                return replace(outcome, warnings=(*outcome.warnings, *notes))
    raise UserError(" ".join(dict.fromkeys(failures)))


async def _install(
    job: Job, source: str, offer: Offer, target: Platform, version: str | None, name: str | None
) -> Outcome:
    name = name or f"{source}-{offer.backend}"
    before, named = installed().get(name), next((one for one in known_builds() if one.name == name), None)
    if named and not before:
        raise UserError(f"There is already a build named “{name}”. Choose another name.")
    env, working = named.env if named else {}, None
    if before and named:
        with contextlib.suppress(UserError):
            working = await probe(name, named.path, env)
        older = not version and 0 < build_number(offer.version) < build_number(before.current.version)
        same_kind = (before.source, before.backend) == (source, offer.backend)
        if working and same_kind and (older or offer.version == before.current.version):
            return Outcome(working, before, changed=False)
    has_fallback = offer.backend in ("cuda", "rocm") and "vulkan" in target.backends
    must_see = has_fallback or bool(working and working.devices)
    build = await _place(job, offer, name, env, must_see)
    now = Installed(source, offer.backend, Copy(offer.version, str(build.path)), before.current if before else None)
    build = replace(build, path=Path(await asyncio.to_thread(registry.record, name, now)))
    await asyncio.to_thread(registry.sweep)
    blind = offer.backend != "cpu" and not build.devices
    return Outcome(
        build, now, warnings=(f"This build cannot see your GPU. {_NO_GPU_HINTS[offer.backend]}",) if blind else ()
    )


async def _place(job: Job, offer: Offer, name: str, env: Mapping[str, str], must_see: bool) -> Build:
    """Install an offer into a new folder, check that it runs, and return the build.

    The folder is deleted if that fails.
    """
    folder = await asyncio.to_thread(registry.new_folder, offer.backend)
    try:
        path = await offer.install(folder, job)
        job.report("Checking that it runs and sees the GPU")
        try:
            build = await probe(name, path, env)
        except UserError as error:
            raise _Unfit(str(error)) from error
        if must_see and offer.backend != "cpu" and not build.devices:
            what = f"The {BACKENDS[offer.backend]} build of {offer.version}"
            raise _Unfit(f"{what} cannot see your GPU, so it was not kept. {_NO_GPU_HINTS[offer.backend]}")
    except BaseException:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        raise
    return build
