"""Getting the presets of a folder, a git repository or an archive. Nothing in them is executed."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from llamadial.base import web
from llamadial.base.archives import unpack
from llamadial.base.files import is_file, is_folder, reason
from llamadial.base.jobs import Job
from llamadial.base.units import MIB
from llamadial.errors import UserError
from llamadial.paths import expanded
from llamadial.zoo.format.listing import MAX_FILES

if TYPE_CHECKING:
    from llamadial.zoo.sources.collection import Collected

Kind = Literal["folder", "git", "archive"]
MAX_DOWNLOAD = 64 * MIB
MAX_UNPACKED = 256 * MIB
GIT_SECONDS = 120
_ARCHIVE = r"(?i)\.(zip|tar|tgz|tar\.(gz|bz2|xz))$"
_SSH = r"ssh://\w.*|\w[\w.-]*@\w[\w.-]*:.+"


def parse_location(location: str, kind: Kind | None = None) -> tuple[str, Kind]:
    """Return a source's full location, and its `kind`, which by default is guessed from the location's form."""
    if re.fullmatch(_SSH, location):
        return location, "git"
    if not re.match(r"\w{2,}://", location):
        path = expanded(location.strip('"')).absolute()
        if not location or not (is_file(path) or is_folder(path)):
            raise UserError(f"“{location}” is not a folder on this PC, nor an address that starts with https://.")
        bare = is_file(path / "HEAD") and is_folder(path / "objects")
        return str(path), kind or ("archive" if is_file(path) else "git" if bare else "folder")
    try:
        address = urlsplit(location)
    except ValueError as error:
        raise UserError("That is not a valid web address.") from error
    if address.scheme == "file" and kind in (None, "git"):
        return location, "git"
    here = address.scheme == "http" and address.hostname in ("127.0.0.1", "localhost", "::1")
    if kind == "folder" or not (address.scheme == "https" or here):
        raise UserError("A source on the web is a git repository or an archive, at an address starting with https://.")
    is_archive = re.search(_ARCHIVE, address.path) or re.search("/(zip|tar)ball", address.path)
    return location, kind or ("archive" if is_archive else "git")


def name_of(location: str) -> str:
    """Return a short name for a source, with no login or token from the address in it."""
    path = re.sub(r"^\w{2,}://[^/]*|[?#].*|/(-/)?archive/.*", "", location)
    return re.sub(rf"{_ARCHIVE}|\.git$", "", re.split(r"[/\\:]", path.rstrip("/\\"))[-1])[:60] or "Zoo"


def fetch(location: str, kind: Kind, job: Job) -> "Collected":
    from llamadial.zoo.sources.collection import collect  # it loads every importer, which would slow each start

    if kind == "folder":
        return collect(Path(location), location, job)
    try:
        with tempfile.TemporaryDirectory(prefix="llamadial-", ignore_cleanup_errors=True) as name:
            work = Path(name)
            archive, committer = work / "archive", ""
            if kind == "git":
                _git(["clone", "--bare", "--depth=1", "--quiet", "--", location, "clone"], work, job)
                _git(["--git-dir=clone", "archive", "--format=tar", "--output=archive", "HEAD"], work, job)
                committer = _git(["--git-dir=clone", "show", "--no-patch", "--format=%an"], work, job)
            elif re.match(r"\w{2,}://", location):
                archive.write_bytes(web.fetch(location, MAX_DOWNLOAD, job=job))
            else:
                archive = Path(location)
            unpack(archive, work / "files", max_bytes=MAX_UNPACKED, max_files=2 * MAX_FILES)
            top, *others = [*(work / "files").iterdir()] or [work / "files"]
            # GitHub and its like put the repository inside one folder
            wrapped = kind == "archive" and is_folder(top) and not others
            return collect(top if wrapped else work / "files", location, job, committer)
    except OSError as error:
        raise UserError(f"Cannot fetch the source: {reason(error)}.") from error


def _git(words: list[str], work: Path, job: Job) -> str:
    """Run git with no prompt, no hooks and no helper protocols, within limits of time and size."""
    if (git := shutil.which("git")) is None:
        raise UserError("Git is not installed. Install it, or subscribe to the repository's .zip address instead.")
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    env |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_ALLOW_PROTOCOL": "https:http:ssh:file"}
    deadline = time.monotonic() + GIT_SECONDS
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            [git, "-c", f"core.hooksPath={os.devnull}", *words],
            cwd=work,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,  # so that ssh cannot ask on our terminal
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            while child.poll() is None:
                job.report("Fetching with git", size := _size(work))
                if size > MAX_UNPACKED or time.monotonic() > deadline:
                    limits = f"{MAX_UNPACKED // MIB} MiB and {GIT_SECONDS} seconds"
                    raise UserError(f"The repository did not arrive within the limits of {limits}.")
                job.pause(0.02)
        finally:
            _kill(child)
        output.seek(0)
        printed = output.read(8192).decode(errors="replace")
        if child.returncode:
            said = re.search(r"(?m)^(?:fatal|error): (.*)", printed)
            cause = re.sub(r"://[^/@\s]*@", "://", said[1].strip(" \r.")) if said else "it gave no reason"
            raise UserError(f"Git could not fetch the repository: {cause}.")
        return printed.strip()


def _kill(child: "subprocess.Popen[bytes]") -> None:
    """Kill git, if it still runs, along with the child processes that do its transfers."""
    import psutil

    if child.poll() is None:
        with contextlib.suppress(psutil.Error):
            for helper in psutil.Process(child.pid).children(recursive=True):
                helper.kill()
        child.kill()
    child.wait()


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += Path(parent, name).stat().st_size
    return total
