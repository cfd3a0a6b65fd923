# PyInstaller's description of the bundle. build.py runs it, after drawing the icon.

import re
import sys
from pathlib import Path

ROOT = Path(SPECPATH).parent
COMMANDS = [f"llamadial.cli.{path.stem}" for path in (ROOT / "gui" / "llamadial" / "cli").glob("[!_]*.py")]
# Of the builder's own libraries, only those that a desktop may lack. The rest would clash with newer drivers and themes.
BORROWED = ["libxcb-*", "libxkbcommon*", "libssl*", "libcrypto*", "libffi*", "libbz2*", "liblzma*", "libsqlite3*"]
UNUSED = r"libqgtk3|opengl32sw|translations|egldeviceintegrations|Qt6(Quick|Qml|Pdf|VirtualKeyboard|EglFS|EglFs)"

analysis = Analysis(
    [str(ROOT / "packaging" / "entry.py")],
    pathex=[str(ROOT / "gui")],
    datas=[(str(ROOT / name), f"llamadial/{name}") for name in ("resources", "presets")],
    hiddenimports=[*COMMANDS, "anyio._backends._asyncio", "_cffi_backend"],  # imported by name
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
