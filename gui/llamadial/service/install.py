"""Starts the service at login, by a systemd user unit on Linux and a value of the user's Run key on Windows.

A Linux desktop without systemd also gets an XDG autostart entry. All of these functions block.
"""

import contextlib
import getpass
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from msgspec.structs import replace

from llamadial import paths
from llamadial.app.host.kept import KEPT, worth_keeping
from llamadial.app.presets.sets import edit_sets, find_set, load_sets, own_name
from llamadial.base.files import write_atomic
from llamadial.base.host import on_host
from llamadial.base.origin import Origin
from llamadial.config.quoting import systemd_word
from llamadial.link.client import program

FLAG = "--at-login"  # followed by Llamadial's folder, since a shell variable that moved it is not set at login
UNIT = "llamadial.service"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_UNIT_TEXT = """[Unit]
Description=Llamadial, which runs llama-server

[Service]
ExecStart={command}
{environment}Restart=on-failure
RestartSec=5
RestartPreventExitStatus=2
KillMode=mixed
OOMPolicy=continue
LimitMEMLOCK=infinity

[Install]
WantedBy=default.target
"""


@on_host
def is_installed() -> bool:
    return KEPT.load().after_reboot


@on_host
def install() -> str:
    """Make kept servers start again after a reboot. Return a sentence that says when the service will start."""
    _register(True, installed=True)
    if sys.platform == "win32" or not _has_systemd():
        return "The service starts when you log in."
    _systemctl("start", UNIT)
    if Path("/var/lib/systemd/linger", getpass.getuser()).exists():
        return "The service starts when this PC does."
    return (
        "The service starts when you log in, and ends when you log out. To have it run from boot and with nobody "
        "logged in, turn on lingering: loginctl enable-linger"
    )


@on_host
def remove() -> str:
    """Undo `install`, and return a sentence on what still happens at login."""
    choice = load_sets().at_login
    _register(bool(choice), installed=False)
    if choice:
        return f"Only “{choice}” still starts at login. “llamadial autostart --off” ends that too."
    return "The service no longer starts at login."


@on_host
def start_at_login(name: str | None) -> str | None:
    """Choose the set or preset that starts at login, or None for nothing. Return its name as it is saved."""
    name = name and (load_sets().named(name) or own_name(name))
    _register(bool(name) or is_installed(), is_installed())
    with edit_sets() as kept:
        kept.at_login = name or None
    return kept.at_login


@on_host
def remove_set(name: str) -> None:
    """Forget a set, and no longer start it at login."""
    name = find_set(name)[0]
    if load_sets().at_login == name:
        start_at_login(None)
    with edit_sets() as kept:
        kept.sets.pop(name, None)


def _register(wanted: bool, installed: bool) -> None:
    words, origin = [*program(), FLAG, str(paths.home())] if wanted else None, worth_keeping(Origin.here())
    named = origin.variables.get("LLAMADIAL_SERVER", "").strip('"')
    server = {"LLAMADIAL_SERVER": str(Path(shutil.which(named) or named).absolute())} if named else {}
    if sys.platform == "win32":
        _write_run_key(words)
    else:
        _write_unit(words, server)
        _write_desktop_entry(None if _has_systemd() else words)
    with KEPT.edit() as kept:
        kept.after_reboot = installed
        kept.login_origin = replace(origin, variables=origin.variables | server) if wanted else None


def _write_run_key(words: list[str] | None) -> None:
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key, contextlib.suppress(FileNotFoundError):
            if words:
                winreg.SetValueEx(key, "Llamadial", 0, winreg.REG_SZ, subprocess.list2cmdline(words))
            else:
                winreg.DeleteValue(key, "Llamadial")


def _write_unit(words: list[str] | None, variables: dict[str, str]) -> None:
    """Write and enable the systemd unit that runs `words`, or remove the unit if that is None.

    The symlink is made directly, since `systemctl enable` needs a running user manager and over SSH there may be none.
    """
    unit = platformdirs.user_config_path() / "systemd" / "user" / UNIT
    link = unit.parent / "default.target.wants" / UNIT
    if not (words or unit.exists()):
        return
    link.unlink(missing_ok=True)
    if words:
        environment = "".join(f"Environment={systemd_word(f'{name}={value}')}\n" for name, value in variables.items())
        write_atomic(
            unit,
            _UNIT_TEXT.format(
                command=" ".join(systemd_word(word).replace("$", "$$") for word in words), environment=environment
            ),
        )
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(unit)
    else:
        unit.unlink()
    _systemctl("daemon-reload")


def _write_desktop_entry(words: list[str] | None) -> None:
    entry = platformdirs.user_config_path() / "autostart" / "llamadial.desktop"
    if words:
        command = " ".join(map(_desktop_word, words))
        write_atomic(entry, f"[Desktop Entry]\nType=Application\nName=Llamadial\nIcon=llamadial\nExec={command}\n")
    else:
        entry.unlink(missing_ok=True)


def _has_systemd() -> bool:
    return Path("/run/systemd/system").is_dir()


def _systemctl(*words: str) -> None:
    """Run `systemctl --user`, and ignore a failure: the next login reads the unit anyway."""
    if _has_systemd() and (systemctl := shutil.which("systemctl")):
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run([systemctl, "--user", *words], capture_output=True, timeout=30, check=False)


def _desktop_word(word: str) -> str:
    """Return an argument quoted for `Exec=`.

    The Desktop Entry Specification quotes it, and then escapes it as a string.
    """
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'
