"""Installs this version of Llamadial on a host, for one user, without root or Qt. These functions block."""

import contextlib
import importlib.metadata
import io
import re
import tomllib
import zipfile
from pathlib import Path

from llamadial import paths
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.link.hosts import KnownHost, use_installed_program
from llamadial.link.prompts import Prompter, Prompts
from llamadial.link.remote import FIND_PYTHON, INSTALLED, check_python
from llamadial.link.ssh import PATIENCE_SECONDS, Login

_PACKAGE = Path(__file__).parents[1]
_FOR_THE_WINDOW = re.compile(r"pyside|pyqtgraph|qasync", re.IGNORECASE)
_SECONDS = 1800
# This code reads the archive from standard input, and runs the installer that is in it.
_LOADER = (
    "import io, sys, zipfile; archive = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read(int(sys.argv[1])))); "
    "exec(archive.read(sys.argv[2]))"
)
_SCRIPT = f'{FIND_PYTHON}; exec "$python" -I -c "$@"'
_INSTALLER = "llamadial/link/installer.py"


def install_on(host: KnownHost, job: Job, prompter: Prompter | None = None) -> None:
    """Install this version on a host, and use that copy from now on. Any other Llamadial there is left as it is."""
    job.report(f"Logging in to {host.name}")
    archive, prompts = packed_program(), Prompts(prompter) if prompter else None
    with contextlib.ExitStack() as stack:
        asking = stack.enter_context(prompts.listening()) if prompts else {}
        login = Login(host, _SCRIPT, _LOADER, str(len(archive)), _INSTALLER, INSTALLED, variables=asking)
        stack.enter_context(login.source)
        stack.callback(login.hang_up)
        with login.within(PATIENCE_SECONDS, prompts):
            login.await_shell(prompts)
        job.report(f"Copying Llamadial to {host.name}")
        with login.within(_SECONDS):
            with contextlib.suppress(OSError):  # the exit status tells why
                login.send(archive)
            while (line := login.source.readline(200).decode("ascii", "replace").strip()) not in ("", "done"):
                job.report("".join(filter(str.isprintable, line)))
        if line != "done":
            raise _failure(login)
    use_installed_program(host.name)


def packed_program() -> bytes:
    """Return a zip of the package as a wheel lays it out, with the list of the libraries that a host needs."""
    folders = {"": _PACKAGE, "resources": paths.RESOURCES, "presets": paths.BUNDLED_PRESETS}
    files = {
        Path("llamadial", place, file.relative_to(folder)).as_posix(): file
        for place, folder in folders.items()
        for file in folder.rglob("*.*" if place else "*.py")
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file.read_bytes())
        archive.writestr("requirements.txt", "\n".join(requirements()))
    return data.getvalue()


def requirements() -> list[str]:
    """Return the packages that Llamadial needs without its window.

    In a git clone they come from pyproject.toml, which can be newer than the installed metadata.
    """
    if paths.RESOURCES.parent != _PACKAGE.resolve():
        needed = tomllib.loads((paths.RESOURCES.parent / "pyproject.toml").read_text("utf-8"))["project"][
            "dependencies"
        ]
    else:
        try:
            needed = importlib.metadata.requires("llamadial") or []
        except importlib.metadata.PackageNotFoundError:
            raise UserError(
                "This Llamadial was installed from another PC, so install further ones from there."
            ) from None
    return [line for line in needed if "extra ==" not in line and not _FOR_THE_WINDOW.match(line)]


def _failure(login: Login) -> UserError:
    name = login.host.name
    check_python(login)
    if login.has_said("No space left") or login.has_said("Disk quota exceeded"):
        return UserError(f"The disk of {name} is full, so Llamadial was not installed there.")
    return UserError(f"Llamadial could not be installed on {name}. {login.last_words()}".strip())
