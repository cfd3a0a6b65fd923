"""Runs on a host, under its own Python and with nothing but the standard library. `provision` sends and starts it.

It prints each stage, and then `done`. The earlier copy stays in place until the new one has been seen to run.
"""

import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

_NEEDED_BYTES = 200 * 2**20


def install(archive: zipfile.ZipFile, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(folder).free < _NEEDED_BYTES:
        sys.exit("No space left on device")
    environment = folder / "python"
    python = str(environment / "bin" / "python")
    venv.create(environment, clear=not _runs(python, "-c", ""), symlinks=True)
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        archive.extractall(draft)
        print("Installing the libraries that it needs", flush=True)
        options = "--quiet", "--disable-pip-version-check", "--no-input", "--retries=1", "--timeout=10"
        _run(*_pip(python), "install", *options, "-r", "requirements.txt", folder=draft)
        print("Checking that it runs", flush=True)
        _run(python, "-E", "-c", "import llamadial.service.daemon", folder=draft)
        libraries = _run(python, "-I", "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", folder=draft)
        package = Path(libraries.strip(), "llamadial")
        if package.exists():
            package.rename(Path(draft, "earlier"))
        Path(draft, "llamadial").rename(package)
        launcher = Path(draft, "launcher")
        launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(python)} -P -m llamadial "$@"\n')
        launcher.chmod(0o755)
        launcher.replace(folder / "llamadial")
    _runs(python, "-m", "compileall", "-q", str(package))  # so that the first login is as quick as later ones
    print("done", flush=True)


def _pip(python: str) -> list[str]:
    """Return the command that runs pip for this Python.

    Debian and Ubuntu leave out ensurepip, but often have pip itself.
    """
    if _runs(python, "-m", "pip", "--version") or _runs(python, "-m", "ensurepip"):
        return [python, "-m", "pip"]
    if _runs(sys.executable, "-m", "pip", "--version"):
        return [sys.executable, "-m", "pip", "--python", python]
    sys.exit("Its Python has no pip. On Debian or Ubuntu, install the package python3-venv there.")


def _runs(*words: str) -> bool:
    return bool(shutil.which(words[0])) and subprocess.run(words, capture_output=True, check=False).returncode == 0


def _run(*words: str, folder: str) -> str:
    done = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


if __name__ == "__main__":
    install(globals()["archive"], Path.home() / sys.argv[3])
