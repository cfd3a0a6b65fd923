#!/usr/bin/env python3
"""Run the tests on a Windows Python under Wine, after installing whatever that needs.

    python3 tests/wine.py [PYTEST ARGUMENTS]
    python3 tests/wine.py --python ARGUMENTS      any other script, such as packaging/build.py

Everything goes into .cache/wine, about 2 GB. On Debian and Ubuntu, Wine itself is installed with apt-get.
"""

import os
import shutil
import subprocess
import sys
import tomllib

from run import ROOT, TOOLS, install_python_packages, install_system_packages, run

FOLDER = ROOT / ".cache" / "wine"
PYTHON = FOLDER / "python"
# Wine 8 lacks a DLL that later Qt needs, and a function that NumPy 2 calls.
PINS = ["pyside6-essentials==6.9.*", "numpy<2"]
# pip goes by this system's markers, so what only Windows needs has to be named.
TOOLING = ["gguf", "huggingface-hub", "hypothesis", "pytest", "pytest-qt", "pytest-timeout", "pyinstaller"]
TOOLING += ["colorama", "pefile", "pywin32-ctypes"]
INSTALL_PYTHON = """
import asyncio, sys, rattler
async def main():
    records = await rattler.solve(["conda-forge"], ["python 3.11.*"], platforms=["win-64", "noarch"])
    await rattler.install(records, sys.argv[1], platform=rattler.Subdir("win-64"), show_progress=False)
asyncio.run(main())
"""


def install_windows_python():
    wanted = [*tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"], *PINS, *TOOLING]
    stamp, packages = PYTHON / "checked-against", PYTHON / "Lib" / "site-packages"
    if stamp.exists() and stamp.read_text() == str(wanted):
        return
    shutil.rmtree(PYTHON, ignore_errors=True)
    install_python_packages()
    run(TOOLS / "python", "-c", INSTALL_PYTHON, PYTHON)
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)  # Windows would take it for Lib
    foreign = "--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:", "--no-compile"
    run(TOOLS / "python", "-m", "pip", "install", "-q", *foreign, "--target", packages, *wanted)
    (packages / "llamadial.pth").write_text(os.path.relpath(ROOT / "gui", packages))
    stamp.write_text(str(wanted))


def wine(*command):
    """Windows Python wants pipes, not this system's files or terminal."""
    settings = {
        "WINEPREFIX": str(FOLDER / "prefix"),
        "WINEARCH": "win64",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        "WINEPATH": f"Z:{PYTHON / 'Library' / 'bin'}".replace("/", "\\"),
        "WINEQT_QPA_PLATFORM": "offscreen",  # Wine drops plain QT_ variables
        "WINEQT_QPA_FONTDIR": "Z:/usr/share/fonts/truetype/dejavu",
        "LLAMADIAL_TEST_SERVER": "none",  # the tests that need llama-server skip: .cache has a Linux build
        "CI": "",
        "LC_ALL": "C.UTF-8",  # or it cannot name files with other letters than ASCII's
    }
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["wine", *command], cwd=ROOT, env=os.environ | settings, bufsize=0, **pipes) as child:
        while chunk := child.stdout.read(4096):
            sys.stdout.buffer.write(chunk)
            sys.stdout.flush()
    return child.returncode


def main(words):
    if not shutil.which("wine"):
        install_system_packages(["wine", "wine64", "fonts-dejavu-core"])
    install_windows_python()
    wine("winecfg", "-v", "win10")
    arguments = words[1:] if words[:1] == ["--python"] else ["-m", "pytest", "-q", "-p", "no:cacheprovider", *words]
    return wine(PYTHON / "python.exe", "-u", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
