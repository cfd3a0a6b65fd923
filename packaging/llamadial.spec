# PyInstaller's description of the bundle. build.py runs it, after drawing the icon.

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

ROOT = Path(SPECPATH).parent
SOURCES = [path.relative_to(ROOT / "gui") for path in (ROOT / "gui" / "llamadial").rglob("*.py")]
MODULES = [".".join(path.with_suffix("").parts) for path in SOURCES if not path.name.startswith("_")]
# Of the builder's own libraries, only those that a desktop may lack. The rest would clash with newer drivers and themes.
BORROWED = ["libxcb-*", "libxkbcommon*", "libssl*", "libcrypto*", "libffi*", "libbz2*", "liblzma*", "libsqlite3*"]
UNUSED = r"libqgtk3|opengl32sw|translations|egldeviceintegrations|Qt6(Quick|Qml|Pdf|VirtualKeyboard|EglFS|EglFs)"

analysis = Analysis(
    [str(ROOT / "packaging" / "entry.py")],
    pathex=[str(ROOT / "gui")],
    datas=[
        *((str(ROOT / name), f"llamadial/{name}") for name in ("resources", "presets")),
        # The sources and the list of requirements are what is installed on another PC, and what tells the version.
        *((str(ROOT / "gui" / path), str(path.parent)) for path in SOURCES),
        *copy_metadata("llamadial"),
    ],
    hiddenimports=[*MODULES, "anyio._backends._asyncio", "_cffi_backend"],  # imported by name
    excludes=["tkinter", "pytest", "hypothesis", "setuptools", "pyqtgraph.opengl", "pyqtgraph.examples"],
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(BORROWED)


def wanted(files):
    return [file for file in files if not re.search(UNUSED, file[0])]


def program(name, console):
    icon = str(ROOT / "build" / "llamadial.ico") if sys.platform == "win32" else None
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


code = PYZ(analysis.pure)
programs = [program("llamadial", console=True)]
if sys.platform == "win32":
    programs.append(program("llamadial-gui", console=False))
COLLECT(*programs, wanted(analysis.binaries), wanted(analysis.datas), name=Path(workpath).parent.name, upx=False)
