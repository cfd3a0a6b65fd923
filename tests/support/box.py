"""Another PC for tests: a real sshd on loopback with a user's folder of its own, behind a network that can be cut.

Load its fixtures with `pytest_plugins = "tests.support.box"`. PYTEST_DONT_REWRITE, since tests import it too.
"""

import contextlib
import getpass
import os
import queue
import shlex
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from filelock import FileLock

import llamadial
from llamadial.base import host
from llamadial.link.hosts import add_host
from tests.conftest import SERVER, needs
from tests.support.hub import Hub
from tests.support.services import until
from tests.support.vgpu import vgpu
from tests.support.web import Site

CARD = "NVIDIA GeForce RTX 3090"
SSHD = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin")


class Network:
    """A TCP proxy. `delay` is added to each round trip, and `passed` counts the bytes in both directions."""

    def __init__(self, port, delay=0.0):
        self.delay, self.passed, self.is_up, self.is_silent = delay, 0, True, False
        self._target, self._sockets = port, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_up = False
        while self._sockets:
            with self._sockets.pop() as one, contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.is_up, self.is_silent = True, False

    def close(self):
        self.cut()
        with self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.is_up:
                    near.close()
                    continue
                self._sockets += near, (far := socket.create_connection(("127.0.0.1", self._target)))
                for source, sink in (near, far), (far, near):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    on_the_way = queue.SimpleQueue()
                    threading.Thread(target=self._take, args=(source, on_the_way), daemon=True).start()
                    threading.Thread(target=self._deliver, args=(sink, on_the_way), daemon=True).start()

    def _take(self, source, on_the_way):
        with contextlib.suppress(OSError):
            while data := source.recv(2**16):
                self.passed += len(data)
                if not self.is_silent:
                    on_the_way.put((time.monotonic() + self.delay / 2, data))
        on_the_way.put(None)

    def _deliver(self, sink, on_the_way):
        with contextlib.suppress(OSError):
            while packet := on_the_way.get():
                time.sleep(max(0, packet[0] - time.monotonic()))
                sink.sendall(packet[1])
            sink.shutdown(socket.SHUT_WR)


class Box:
    """Its files are in `disk`. Where the tests run as root, it sees them at `home`, and this PC sees nothing there.

    `variables` are set for each login. `ssh` is the value for LLAMADIAL_SSH, whose config calls it `box`.
    """

    def __init__(self, folder, variables=(), delay=0.0):
        self.folder, self.disk = folder, folder / "disk"
        self.disk.mkdir(parents=True)
        hidden = os.geteuid() == 0 and not subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode
        self.home = folder / "home" if hidden else self.disk
        self.home.mkdir(exist_ok=True)
        self.key, self.known_hosts, self.program = folder / "key", folder / "known_hosts", folder / "llamadial"
        for key in self.key, folder / "host_key":
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        self.known_hosts.write_text(f"box {(folder / 'host_key.pub').read_text()}")
        words = ["env", f"PYTHONPATH={Path(llamadial.__file__).parents[1]}", sys.executable, "-P", "-m", "llamadial"]
        self.program.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        self.program.chmod(0o755)
        self.variables = {"HOME": self.home, "LLAMADIAL_RELEASES_URL": "off", **dict(variables)}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host_key\nAuthorizedKeysFile {self.key}.pub\n"
            "PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
            "AllowTcpForwarding no\nSetEnv " + " ".join(f'"{name}={value}"' for name, value in self.variables.items())
        )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        words = [SSHD, "-D", "-f", folder / "sshd_config", "-E", folder / "sshd.log"]
        mount = ["unshare", "-m", "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "sh"]
        self._sshd = subprocess.Popen([*mount, self.disk, self.home, *words] if hidden else words)
        until(lambda: (folder / "sshd.log").exists() and "listening" in (folder / "sshd.log").read_text(), 10)
        self.network = Network(port, delay)
        (folder / "ssh_config").write_text(
            f"Host box\nHostName 127.0.0.1\nPort {self.network.port}\nUser {getpass.getuser()}\nHostKeyAlias box\n"
            f"IdentityFile {self.key}\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {self.known_hosts}\n"
        )
        self.ssh = shlex.join(["ssh", "-F", str(folder / "ssh_config")])

    @property
    def data(self):
        """Llamadial's folder there."""
        return self.disk / ".local/share/llamadial"

    def put(self, model, folder=".lmstudio/models/someone/model"):
        """Link a model into a folder that Llamadial searches by itself, and return its path there."""
        (self.disk / folder).mkdir(parents=True, exist_ok=True)
        (self.disk / folder / model.name).symlink_to(model)
        return self.home / folder / model.name

    def close(self):
        """A service ends, and its servers with it, when its socket is deleted."""
        self.network.close()
        if (self.data / "service").is_dir():
            (self.data / "service/socket").unlink(missing_ok=True)
            with FileLock(self.data / "service/lock", timeout=60):
                pass
        self._sshd.terminate()
        self._sshd.wait()


@contextlib.contextmanager
def gpu_box(folder, delay=0.0):
    """Give a box with a virtual card, the real llama-server, and a stand-in for the hub as its `hub`."""
    with Site() as cdn, Hub(cdn) as hub:
        variables = vgpu.environment([f"{CARD}:24576:300"]) | {"LLAMADIAL_SERVER": SERVER, "HF_ENDPOINT": hub.url}
        with contextlib.closing(Box(folder, variables, delay)) as made:
            made.hub = hub
            made.data.mkdir(parents=True)
            (made.data / "settings.json").write_text('{"version": 1, "ram_bandwidth": 50}')  # slow to measure
            yield made


@pytest.fixture(scope="session")
def shared_box(tmp_path_factory, skeleton):
    needs(sys.platform == "linux" and SSHD and SERVER.is_file(), "Linux with openssh-server, and llama-server")
    with gpu_box(tmp_path_factory.mktemp("box")) as made:
        made.model = made.put(skeleton("tiny-dense-Q8_0"))
        yield made


@pytest.fixture
def box(shared_box, monkeypatch):
    """The one box of all tests, added as the host `box`. A test stops the servers that it starts there."""
    monkeypatch.setenv("LLAMADIAL_SSH", shared_box.ssh)
    add_host("box", "box", str(shared_box.program))
    yield shared_box
    if remote := host.other():
        remote.close()
    host.choose(None)
    shared_box.network.mend()
