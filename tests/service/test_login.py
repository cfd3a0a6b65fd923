"""The entry that starts a preset or a set at login."""

import configparser
import re
import shlex
import subprocess
import sys

import pytest

from llamadial.app.presets import library
from tests.support.running import small_config
from tests.support.services import until


def entered(tmp_path):
    """The words that the system would run, or None."""
    if sys.platform == "win32":
        import winreg

        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Llamadial tests") as key:
            values = [winreg.EnumValue(key, index)[1] for index in range(winreg.QueryInfoKey(key)[1])]
        return [word.strip('"') for word in shlex.split(values[0], posix=False)] if values else None
    entry = configparser.ConfigParser(interpolation=None)
    if not entry.read(tmp_path / "autostart" / "llamadial.desktop"):
        return None
    command = entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%")
    return [re.sub(r"\\(.)", r"\1", word) for word in re.findall(r'"((?:[^"\\]|\\.)*)"', command)]


@pytest.mark.parametrize("name", ["Chat", "Desk"])
def test_the_entry_names_the_folder_and_goes_with_the_choice(cli, skeleton, tmp_path, monkeypatch, name):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setattr("llamadial.service.install._RUN_KEY", r"Software\Llamadial tests")
    monkeypatch.setenv("LLAMADIAL_HOME", str(home := tmp_path / "my $HOME 100%"))
    library.save_preset(library.preset_from("Chat", small_config(skeleton("tiny-dense-Q8_0"))))
    cli("set", "save", "Desk", "Chat")
    assert "no preset named" in cli("autostart", "Nothing", status=2)
    assert f"“{name}” starts" in cli("autostart", name.lower()) and f"“{name}” starts" in cli("autostart")
    assert entered(tmp_path)[1:] == ["-P", "-m", "llamadial", "--at-login", str(home)]
    cli(*(["autostart", "--off"] if name == "Chat" else ["set", "remove", "Desk"]))
    assert entered(tmp_path) is None and "Nothing" in cli("autostart")


@pytest.mark.skipif(sys.platform != "linux", reason="it is a systemd unit")
def test_the_unit_starts_the_choice_with_the_build_that_was_in_use(cli, server_binary, skeleton, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    library.save_preset(library.preset_from("Chat", small_config(skeleton("tiny-dense-Q8_0"))))
    assert cli("service", "install", "--json")["installed"] and cli("autostart", "Chat")
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(link := tmp_path / "systemd/user/default.target.wants/llamadial.service")
    assert str(server_binary) in unit["Service"]["Environment"]
    with subprocess.Popen(shlex.split(unit["Service"]["ExecStart"]), env={"HOME": str(tmp_path)}) as service:
        try:
            until(lambda: [one["state"] for one in cli("status", "--json")["servers"]] == ["ready"])
        finally:
            service.terminate()
    assert service.returncode == 0 and "Only “Chat”" in cli("service", "remove") and link.exists()
    cli("autostart", "--off")
    assert not list(tmp_path.glob("systemd/**/*.service"))


@pytest.fixture(autouse=True)
def without_systemd(monkeypatch):
    """So that the developer's own manager is left alone."""
    monkeypatch.setattr("llamadial.service.install._has_systemd", lambda: False)
