"""Logging in to a host through a real sshd, and what the user is told when that fails."""

import contextlib
import shutil
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest

from llamadial.errors import UserError
from llamadial.link import hosts, messages, provision
from llamadial.link.hosts import KnownHost, find_host
from llamadial.link.remote import NeedsInstall, Remote
from llamadial.link.ssh import Refused
from tests.support.box import Box

pytest_plugins = "tests.support.box"


def with_options(box, monkeypatch, *options):
    monkeypatch.setenv("LLAMADIAL_SSH", " ".join([box.ssh, *(f"-o {option}" for option in options)]))


def program_that(tmp_path, script):
    (path := tmp_path / "it's a program").write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return KnownHost("box", "box", str(path))


@pytest.mark.parametrize("destination", ["-oProxyCommand=x", "-v", "me@-v", "box -p 22", "box;ls", "$(ls)", "a\nb", ""])
def test_a_destination_is_never_an_option_or_shell_text(destination):
    with pytest.raises(UserError, match="not an SSH destination"):
        hosts.add_host("box", destination)
    assert hosts.known_hosts() == []


def test_hosts_are_listed_and_removed(cli):
    for name, destination in {"a": "me@192.168.1.20", "b": "ssh://me@gpu.lan:2222", "c": "fe80::1%eth0"}.items():
        hosts.add_host(name, destination)
    assert "already a host" in cli("host", "add", "A", "other", status=2)
    assert [one["name"] for one in cli("host", "remove", "B", "--json")["hosts"]] == ["a", "c"]
    assert "There is: a, c." in cli("--on", "b", "status", status=2)


def test_a_new_key_and_a_passphrase_are_asked_of_the_user(box, tmp_path, monkeypatch, home):
    shutil.copy(box.key, key := tmp_path / "key")
    subprocess.run(["ssh-keygen", "-qp", "-a", "1", "-N", "open sesame", "-f", key], check=True, capture_output=True)
    config = (box.folder / "ssh_config").read_text().replace(str(box.key), str(key))
    (tmp_path / "config").write_text(config.replace(str(box.known_hosts), str(tmp_path / "known")))
    monkeypatch.setenv("LLAMADIAL_SSH", f"ssh -F {tmp_path / 'config'}")
    with pytest.raises(Refused, match="cancelled"):
        Remote(find_host("box"), lambda question: None).connect()
    assert not (tmp_path / "known").exists()

    asked = []
    remote = Remote(
        find_host("box"), lambda text: asked.append(text) or ("yes" if "(yes/no" in text else "open sesame")
    )
    remote.connect().ask(messages.ping)
    remote.close()
    assert ["fingerprint" in asked[0], "passphrase" in asked[1]] == [True, True]
    assert not any(b"sesame" in file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.parametrize("checking", ["ask", "no"])
def test_a_changed_key_is_refused_whatever_the_config_says(box, tmp_path, monkeypatch, checking):
    (tmp_path / "known").write_text(f"box {box.key.with_suffix('.pub').read_text()}")
    with_options(box, monkeypatch, f"UserKnownHostsFile={tmp_path / 'known'}", f"StrictHostKeyChecking={checking}")
    with pytest.raises(Refused, match="host key of box has changed"):
        Remote(find_host("box"), lambda question: "yes").connect()


def test_a_box_that_is_down_or_refuses_is_named(box, cli, monkeypatch, port):
    with_options(box, monkeypatch, f"Port={port}")
    assert "box cannot be reached: it refused the connection" in cli("--on", "box", "status", status=2)
    with_options(box, monkeypatch, "PubkeyAuthentication=no")
    assert "box refused the login" in cli("--on", "box", "status", status=2)


@pytest.mark.parametrize(
    ("script", "sentence"),
    [
        ("exec /nowhere/llamadial", "not installed on box"),
        ("echo llamadial-relay 0.1+abc", "box has version 0.1[+]abc"),
        ("echo 'llamadial: There is no command “service”.' >&2; exit 2", "older version"),
    ],
)
def test_another_llamadial_or_none_leads_to_an_offer(box, tmp_path, script, sentence):
    with pytest.raises(NeedsInstall, match=f"{sentence}.* llamadial host install box"):
        Remote(program_that(tmp_path, script)).connect()
    assert not (box.disk / ".local/share/llamadial-program").exists()


def test_what_a_box_sends_is_limited(box, tmp_path):
    script = (
        f"echo llamadial-relay {messages.version()}; read x; echo ready; head -c1 >/dev/null; printf '\\177abc'; cat"
    )
    remote = Remote(program_that(tmp_path, script))
    with pytest.raises(UserError, match=r"larger than the limit|out of touch"):
        remote.connect().ask(messages.ping)
    assert not remote.is_open


def test_what_is_installed_is_this_version_and_needs_no_qt(tmp_path):
    with zipfile.ZipFile(BytesIO(provision.packed_program())) as archive:
        archive.extractall(tmp_path)
    assert "msgspec" in (needed := (tmp_path / "requirements.txt").read_text())
    assert "pyside" not in needed
    code = (
        "import sys, llamadial.service.daemon; from llamadial.link import messages; "
        "print(messages.__file__, messages.version(), 'PySide6' in sys.modules)"
    )
    said = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert said.split() == [str(tmp_path / "llamadial/link/messages.py"), messages.version(), "False"]


def test_a_python_that_is_too_old_is_named(box, cli, tmp_path):
    (tmp_path / "sh").symlink_to("/bin/sh")
    (tmp_path / "python3").write_text('#!/bin/sh\n[ "$1" = -V ] && echo Python 3.8.10\n')
    (tmp_path / "python3").chmod(0o755)
    with contextlib.closing(Box(tmp_path / "old", {"PATH": tmp_path})) as old, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LLAMADIAL_SSH", old.ssh)
        assert "old has Python 3.8.10" in cli("host", "add", "old", "box", "--json")["problem"]
        assert "needs Python 3.11" in cli("host", "install", "old", status=2)
