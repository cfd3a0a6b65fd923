"""conda-forge's builds, installed by rattler with all the libraries that they need, and with no conda."""

import asyncio
import contextlib
import functools
import importlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from llamadial import paths
from llamadial.base import web
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.server.builds.install.offer import Offer
from llamadial.server.builds.install.target import BACKENDS, Platform

if TYPE_CHECKING:
    from rattler import RepoDataRecord

PACKAGE = "llama.cpp"
_STALE_DAYS = 45  # a variant this far behind the newest cannot load recent models


async def offer(target: Platform, version: str | None = None) -> Offer:
    try:
        await asyncio.to_thread(importlib.import_module, "rattler")
    except ImportError as error:
        raise UserError(f"conda-forge’s installer cannot be loaded: {str(error).rstrip('.')}.") from error
    from rattler import Gateway, Subdir, VirtualPackage, solve
    from rattler.exceptions import SolverError

    if version and not re.fullmatch(r"[bv]?[0-9][0-9.]{0,20}", version):
        raise UserError(f"“{version[:40]}” is not a version of llama.cpp. Write it like b9222.")
    channel = os.environ.get("LLAMADIAL_CONDA_CHANNEL") or "conda-forge"
    spec = f"{PACKAGE} =={version.lstrip('bv')}" if version else PACKAGE
    with _as_user_errors("Cannot read conda-forge’s list of packages"):
        gateway = Gateway(cache_dir=paths.cache() / "conda" / "index")
        present = await asyncio.to_thread(VirtualPackage.detect)
        listed = await gateway.query([channel], [Subdir.current(), "noarch"], [spec], recursive=False)
        for backend, record in variants([record for part in listed for record in part], target):
            with contextlib.suppress(SolverError):  # as when the driver or the C library is too old for it
                exact = f"{PACKAGE} =={record.version} {record.build}"
                records = await solve([channel], [exact], gateway=gateway, virtual_packages=present)
                label = f"b{record.version}" if str(record.version).isdigit() else f"v{record.version}"
                size = sum(record.size or 0 for record in records)
                return Offer(label, backend, size, functools.partial(_install, records, target.server))
    kinds = " or ".join(BACKENDS[backend] for backend in target.backends)
    raise UserError(f"conda-forge has no {kinds} build of {version or PACKAGE} for this machine.")


def variants(records: Sequence["RepoDataRecord"], target: Platform) -> Iterator[tuple[str, "RepoDataRecord"]]:
    """Yield each suitable package with its backend: the recent before the stale, then by backend, then the newest."""
    newest = sorted(records, key=lambda record: (record.version, record.build_number, str(record.build)), reverse=True)
    latest = max((record.timestamp for record in records if record.timestamp), default=None)
    for stale in False, True:
        for backend in target.backends:
            fitting = [one for one in newest if _serves(one, backend, target) and _is_stale(one, latest) == stale]
            yield from ((backend, record) for record in fitting[:4])


def _serves(record: "RepoDataRecord", backend: str, target: Platform) -> bool:
    """Return whether a package provides this backend on this machine.

    The variant called `cpu` may include Vulkan. The CUDA ones have machine code for every generation of card.
    """
    if cuda := re.match(r"cuda([0-9]{2})([0-9])", str(record.build)):
        return backend == "cuda" and target.runs_cuda((int(cuda[1]), int(cuda[2])))
    if str(record.build).startswith(("rocm", "hip")):
        return backend == "rocm"
    return backend == "cpu" or (backend == "vulkan" and any("vulkan" in need for need in record.depends))


def _is_stale(record: "RepoDataRecord", latest: datetime | None) -> bool:
    return bool(record.timestamp and latest and (latest - record.timestamp).days > _STALE_DAYS)


async def _install(records: list["RepoDataRecord"], server: str, folder: Path, job: Job) -> Path:
    """Install the packages into `folder` and return the server's path.

    rattler checks each package's SHA-256. After a failure, packages that arrived whole are kept for the next try.
    """
    from rattler import install

    packages, tally = paths.cache() / "conda" / "packages", _ProgressReporter(records)
    web.check_space(folder, 5 * sum(tally.sizes))
    reporter = cast(Any, tally)  # rattler skips the methods that a reporter lacks
    with _as_user_errors("Cannot install conda-forge’s llama.cpp"):
        work = asyncio.ensure_future(
            install(records, folder, packages, execute_link_scripts=False, show_progress=False, reporter=reporter)
        )
        try:
            while not (await asyncio.wait([work], timeout=0.1))[0]:
                job.report("Downloading llama.cpp and its libraries", sum(tally.arrived), sum(tally.sizes))
        finally:
            work.cancel()
        await work
    await asyncio.to_thread(shutil.rmtree, packages, ignore_errors=True)
    found = next((path for place in ("bin", "Library/bin") if (path := folder / place / server).is_file()), None)
    if found is None:
        raise UserError(f"conda-forge’s package holds no {server}.")
    return found


class _ProgressReporter:
    """Counts downloaded bytes.

    rattler calls it from its own threads, and passes back the package numbers it returns.
    """

    def __init__(self, records: Sequence["RepoDataRecord"]) -> None:
        self._names = [record.name.normalized for record in records]
        self.sizes = [record.size or 0 for record in records]
        self.arrived = [0] * len(records)

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return self._names.index(package_name)

    def on_download_start(self, package: int) -> int:
        return package

    def on_download_progress(self, package: int, progress: int, total: int | None) -> None:
        self.arrived[package] = progress

    def on_populate_cache_complete(self, package: int) -> None:
        self.arrived[package] = self.sizes[package]


@contextlib.contextmanager
def _as_user_errors(failure: str) -> Iterator[None]:
    """Turn rattler's errors into a `UserError`. They share no base class, and list one cause a line, the root last."""
    try:
        yield
    except Exception as error:
        if type(error).__module__.partition(".")[0] not in ("rattler", "exceptions") and not isinstance(error, OSError):
            raise
        lines = [line.strip() for line in str(error).splitlines() if line.strip()] or ["no cause was given"]
        offline = re.search(r"dns error|error sending request|connect|timed out", str(error), re.IGNORECASE)
        cause = (
            "it cannot be reached, so you may be offline" if offline else re.sub(r"^(\d+|Caused by): ", "", lines[-1])
        )
        raise UserError(f"{failure}: {cause.rstrip('.')}.") from error
