"""llama.cpp's official releases on GitHub."""

import contextlib
import functools
import os
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from llamadial import paths
from llamadial.base import archives, web
from llamadial.base.files import reason
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.server.builds.install.offer import Offer, build_number
from llamadial.server.builds.install.target import BACKENDS, Platform, Version, version_of

T = TypeVar("T")
API = "https://api.github.com/repos/ggml-org/llama.cpp/releases"
MAX_ARCHIVE_BYTES = 4 * 2**30
MAX_UNPACKED_BYTES = 12 * 2**30
MAX_FILES = 50_000
_SYSTEMS = {"win32": "win", "linux": "ubuntu", "darwin": "macos"}
_ASSET = re.compile(
    r"(?P<runtime>cudart-)?llama-(?:b[0-9]+-)?bin-(?P<system>[a-z]+)-"
    r"(?:(?P<backend>cpu|vulkan|cuda|rocm|hip-radeon)-)?(?:(?P<version>[0-9][0-9.]{0,12})-)?(?P<cpu>x64|arm64)"
    r"\.(?:zip|tar\.gz)"
)


class Asset(msgspec.Struct, frozen=True):
    name: str
    size: Annotated[int, msgspec.Meta(ge=0)]
    browser_download_url: str
    digest: str | None = None
    state: str = "uploaded"


class Release(msgspec.Struct, frozen=True):
    tag_name: str
    assets: tuple[Asset, ...]


async def offer(target: Platform, version: str | None = None) -> Offer:
    return await Job().run(_offer, target, version)


def _offer(target: Platform, version: str | None) -> Offer:
    """Return the newest release that has the best backend for this machine.

    A release's files are uploaded one by one, so an earlier release is preferred to a lesser backend in the latest.
    """
    seen = []
    for release in _releases(version):
        seen.append(release)
        if assets_for(release, target, target.backends[0]):
            break
    for backend in target.backends:
        for release in seen:
            if assets := assets_for(release, target, backend):
                install = functools.partial(_install, assets, target.server)
                return Offer(release.tag_name, backend, sum(asset.size for asset in assets), install)
    kinds = " or ".join(BACKENDS[backend] for backend in target.backends)
    within = f" in {version}" if version else ""
    raise UserError(f"llama.cpp publishes no {kinds} build{within} that runs on this machine{target.limits}.")


def assets_for(release: Release, target: Platform, backend: str) -> list[Asset]:
    """Return the archives to install: a build that runs here and, for CUDA, the runtime that it needs to see a GPU."""
    if target.glibc and target.glibc < _glibc_of(backend, target.arm):
        return []
    builds: dict[Version, Asset] = {}
    runtimes: dict[Version, Asset] = {}
    wanted = _SYSTEMS.get(target.system), backend, "arm64" if target.arm else "x64"
    for asset in release.assets:
        if (match := _ASSET.fullmatch(asset.name)) and asset.state == "uploaded":
            kind = (match["backend"] or "cpu").replace("hip-radeon", "rocm")
            if (match["system"], kind, match["cpu"]) == wanted:
                (runtimes if match["runtime"] else builds)[version_of(match["version"] or "0")] = asset
    if backend == "cuda":
        best = target.best_cuda(builds.keys() & runtimes.keys())
        return [builds[best], runtimes[best]] if best else []
    installed = target.rocm or (0,)
    best = max(builds, key=lambda one: (one[0] == installed[0], one[:2] <= installed[:2], one), default=None)
    return [builds[best]] if best else []


def _glibc_of(backend: str, arm: bool) -> Version:
    """Return the least glibc for a build: that of the Ubuntu, 24.04 or 22.04, in .github/workflows/release.yml."""
    return (2, 39) if arm or backend in ("cuda", "rocm") else (2, 35)


def _releases(version: str | None) -> Iterator[Release]:
    """Yield the release of `version`, or else the recent ones from the newest.

    Builds are prereleases, so GitHub's "latest" is a `v0.x` that only points to an older build. It comes last.
    """
    if version:
        yield _release_by_tag(f"b{version}" if version.isdigit() else version)
        return
    yield from sorted(_get("?per_page=10", list[Release]), key=lambda one: -build_number(one.tag_name))
    with contextlib.suppress(web.Refused):
        yield _follow_nightly_tag(_get("/latest", Release))


def _follow_nightly_tag(release: Release) -> Release:
    pointer = next((asset for asset in release.assets if asset.name == "nightly-tag.txt"), None)
    return (
        _release_by_tag(web.fetch_text(pointer.browser_download_url, 1024).strip(), follow=False)
        if pointer
        else release
    )


def _release_by_tag(tag: str, follow: bool = True) -> Release:
    try:
        if not re.fullmatch(r"[bv][0-9][\w.-]{0,30}", tag, re.ASCII):
            raise UserError(f"“{tag[:40]}” is not a release of llama.cpp. Write it like b11434.")
        release = _get(f"/tags/{tag}", Release)
    except web.Refused as error:
        if error.status == 404:
            raise UserError(f"llama.cpp has no release {tag}.") from error
        raise
    return _follow_nightly_tag(release) if follow else release


def _get(path: str, kind: type[T]) -> T:
    api = os.environ.get("LLAMADIAL_RELEASES_URL") or API
    headers = {"Accept": "application/vnd.github+json"}
    if api == API and (token := os.environ.get("GITHUB_TOKEN", "").strip()):
        headers["Authorization"] = f"Bearer {token}"
    try:
        return web.fetch_json(api.rstrip("/") + path, kind, headers)
    except web.Refused as error:
        if error.status in (403, 429) and (minutes := _minutes_to_wait(error)):
            raise UserError(
                f"GitHub’s limit on requests is used up. Try again in {minutes} min, or set GITHUB_TOKEN."
            ) from error
        raise


def _minutes_to_wait(error: web.Refused) -> int | None:
    if seconds := version_of(error.headers.get("retry-after", "")):
        return seconds[0] // 60 + 1
    if error.headers.get("x-ratelimit-remaining") != "0":
        return None
    reset = re.fullmatch(r"[0-9]{1,12}", error.headers.get("x-ratelimit-reset", ""))
    return max(int(reset[0]) - int(time.time()), 0) // 60 + 1 if reset else 60


async def _install(assets: list[Asset], server: str, folder: Path, job: Job) -> Path:
    return await job.run(_place, assets, server, folder, job)


def _place(assets: list[Asset], server: str, folder: Path, job: Job) -> Path:
    downloads = paths.cache() / "releases"
    try:
        with job.turn(downloads.with_suffix(".lock"), "Waiting for an earlier download to stop"):
            found = _unpack_all(_download(assets, downloads, job), server, folder, job)
            shutil.rmtree(downloads, ignore_errors=True)
    except OSError as error:
        raise UserError(f"Cannot install into {folder}: {reason(error)}.") from error
    if found is None:
        raise UserError(f"{assets[0].name} holds no {server}.")
    return found


def _unpack_all(files: list[Path], server: str, folder: Path, job: Job) -> Path | None:
    job.report("Unpacking llama.cpp")
    _unpack(files[0], folder)
    if found := min(folder.rglob(server), key=lambda path: len(path.parts), default=None):
        for runtime in files[1:]:
            job.report("Unpacking the CUDA runtime")
            _unpack(runtime, folder / "runtime")
            for library in [path for path in (folder / "runtime").rglob("*") if not path.is_dir()]:
                library.replace(found.with_name(library.name))
    return found


def _download(assets: list[Asset], folder: Path, job: Job) -> list[Path]:
    """Download the assets and return their paths. Each is named by its digest, so only the same file is resumed."""
    digests = [_digest(asset) for asset in assets]
    before, total = 0, sum(asset.size for asset in assets)
    web.check_space(folder, 3 * total)  # the archives and what they hold
    for asset, digest in zip(assets, digests, strict=True):
        if not (folder / digest).is_file():
            progress = job.part(f"Downloading {asset.name}", before, total)
            web.download(asset.browser_download_url, folder / digest, asset.size, digest, progress, pause=job.pause)
        before += asset.size
    return [folder / digest for digest in digests]


def _digest(asset: Asset) -> str:
    if asset.size > MAX_ARCHIVE_BYTES:
        raise UserError(f"{asset.name} is larger than the limit of {MAX_ARCHIVE_BYTES // 2**30} GiB.")
    if not (match := re.fullmatch(r"sha256:([0-9a-f]{64})", asset.digest or "")):
        raise UserError(f"{asset.name} has no published SHA-256, so it cannot be verified and is not installed.")
    return match[1]


def _unpack(archive: Path, folder: Path) -> None:
    archives.unpack(archive, folder, max_bytes=MAX_UNPACKED_BYTES, max_files=MAX_FILES, programs=True)
