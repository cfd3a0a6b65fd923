"""Starting a preset or a set at login: an XDG autostart entry on Linux, the user's Run key on Windows."""

import contextlib
import re
import subprocess
import sys
from pathlib import Path

import platformdirs

from llamadial import paths
from llamadial.app.presets.sets import SETS, own_name
from llamadial.base.files import write_atomic

FLAG = "--at-login"  # followed by Llamadial's folder, which a variable of some shell may have moved
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def start_at_login(name: str | None) -> str | None:
    """A set or one of the user's presets, or None for nothing. Gives its name as it was saved. Blocks."""
    name = name and (SETS.load().named(name) or own_name(name))
    _register([*_program(), FLAG, str(paths.home())] if name else None)
    with SETS.edit() as kept:
        kept.at_login = name or None
    return kept.at_login


def _program() -> list[str]:
    """On Windows, the one that opens no console."""
    program, frozen = Path(sys.executable), getattr(sys, "frozen", False)
    windowed = program.with_name("llamadial-gui.exe" if frozen else "pythonw.exe")
    return [str(windowed if windowed.is_file() else program), *([] if frozen else ["-P", "-m", "llamadial"])]


def _register(words: list[str] | None) -> None:
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key, contextlib.suppress(FileNotFoundError):
            if words:
                winreg.SetValueEx(key, "Llamadial", 0, winreg.REG_SZ, subprocess.list2cmdline(words))
            else:
                winreg.DeleteValue(key, "Llamadial")
        return
    entry = platformdirs.user_config_path() / "autostart" / "llamadial.desktop"
    if words:
        command = " ".join(map(_desktop_word, words))
        write_atomic(entry, f"[Desktop Entry]\nType=Application\nName=Llamadial\nIcon=llamadial\nExec={command}\n")
    else:
        entry.unlink(missing_ok=True)


def _desktop_word(word: str) -> str:
    """By the Desktop Entry Specification: an argument is quoted, and then the whole value is escaped as a string."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'
