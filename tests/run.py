#!/usr/bin/env python3
"""Install whatever the checks need, then run them: ruff, mypy, import-linter and pytest.

    python3 tests/run.py [PYTEST ARGUMENTS]

With arguments, only pytest runs. Python packages go into .venv, and llama.cpp and a small model into .cache; on
Debian and Ubuntu, the system packages of Qt and the virtual GPUs are installed with apt-get.
"""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
LLAMA = ROOT / ".cache" / "llama"
TRAINED = ROOT / ".cache" / "SmolLM2-135M-Instruct-Q8_0.gguf"
DEBIAN = {
    "virtual GPUs": "gcc libc6-dev libvulkan-dev mesa-vulkan-drivers",
    "Qt": "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core",
    "zoo sources": "git",
    "other PCs": "openssh-client openssh-server",
}
INSTALL_LLAMA = """
import asyncio, sys, rattler
async def main():
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["llama.cpp ==9222 cpu*"], virtual_packages=machine)
    await rattler.install(records, sys.argv[1], show_progress=False)
asyncio.run(main())
"""


def run(*command):
    print("+", *(str(word).strip().splitlines()[0] for word in command), flush=True)
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def install_system_packages(wanted):
    if not shutil.which("apt-get"):
        return
    listing = subprocess.check_output(["dpkg-query", "-Wf", "${db:Status-Abbrev}${Package} ${Provides}\n"], text=True)
    present = {word.rstrip(",") for line in listing.splitlines() if line.startswith("ii") for word in line.split()}
    if missing := [name for name in wanted if name not in present]:
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        run(*sudo, "apt-get", "update", "-q")
        run(*sudo, "apt-get", "install", "-qy", "--no-install-recommends", *missing)


def install_python_packages():
    stamp, wanted = VENV / "checked-against", hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != wanted:
        run(sys.executable, "-m", "venv", VENV)
        run(TOOLS / "python", "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", ".[dev]")
        stamp.write_text(wanted)


def install_llama():
    """The recordings in tests/data and the virtual GPUs are of this build, on Linux."""
    if sys.platform == "linux" and not (LLAMA / "bin" / "llama-server").exists():
        run(TOOLS / "python", "-c", INSTALL_LLAMA, LLAMA)


def fetch_trained_model():
    """Where Hugging Face cannot be reached, the few tests that need a model that talks are skipped."""
    if LLAMA.exists() and not TRAINED.exists():
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run([TOOLS / "python", ROOT / "tests/support/trained.py", TRAINED], timeout=90, check=False)


def main():
    install_system_packages(" ".join(DEBIAN.values()).split())
    install_python_packages()
    install_llama()
    fetch_trained_model()
    if not sys.argv[1:]:
        run(TOOLS / "ruff", "check", ".")
        run(TOOLS / "ruff", "format", "--check", ".")
        run(TOOLS / "mypy")
        run(TOOLS / "lint-imports")
    run(TOOLS / "python", "-m", "pytest", "-q", *(sys.argv[1:] or ["--numprocesses", "2"]))


if __name__ == "__main__":
    main()
