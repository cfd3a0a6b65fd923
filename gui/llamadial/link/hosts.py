"""The user's other PCs, which only the user can add. All of these functions block."""

import re
import shutil

import msgspec

from llamadial import paths
from llamadial.base.stored import StoredFile
from llamadial.errors import UserError

FOLDER = "hosts"  # in Llamadial's, with a folder for what this PC keeps about each
_NAME = re.compile(r"\w[\w.-]{0,39}")
_DESTINATION = re.compile(r"(ssh://)?(\w[\w.+@-]*@)?[\w\[:][\w.:%+\[\]-]*")


class KnownHost(msgspec.Struct, frozen=True):
    name: str
    destination: str  # as `ssh` takes it
    program: str | None = None  # Llamadial's path there; if None, the copy that we installed or the one on its PATH


class Forward(msgspec.Struct, frozen=True):
    """A loopback port of this PC that leads to a server of a host."""

    host: str
    address: str  # where the server listens, as the host sees it: a name, an IP address or a socket file
    port: int
    local_port: int


class Hosts(msgspec.Struct):
    hosts: list[KnownHost] = []
    forwards: list[Forward] = []
    shown: str | None = None  # the host that the window showed last


HOSTS = StoredFile("hosts.json", Hosts, of_host=False)


def known_hosts() -> list[KnownHost]:
    return HOSTS.load().hosts


def find_host(name: str) -> KnownHost:
    hosts = known_hosts()
    if found := next((one for one in hosts if one.name.casefold() == name.strip().casefold()), None):
        return checked(found)
    names = ", ".join(one.name for one in hosts)
    hint = f"There is: {names}." if hosts else "Add one with “llamadial host add NAME DESTINATION”."
    raise UserError(f"There is no host named “{name[:80]}”. {hint}")


def checked(host: KnownHost) -> KnownHost:
    if not _NAME.fullmatch(host.name):
        raise UserError("A host’s name is one word of at most 40 letters, digits, dots and hyphens.")
    if len(host.destination) > 255 or not _DESTINATION.fullmatch(host.destination):
        raise UserError(
            f"“{host.destination[:80]}” is not an SSH destination. Write it like box, me@192.168.1.20 or "
            "ssh://me@box:2222, and put any options in your SSH config."
        )
    if host.program is not None and not (host.program.isprintable() and 0 < len(host.program) < 1000):
        raise UserError("The program is the path of one file on that PC.")
    return host


def usual_name(destination: str) -> str:
    """Return the first label of the destination's host name, or `box` for an IP address."""
    found = re.match(r"[^\W\d][\w-]{0,39}", destination.strip().removeprefix("ssh://").rpartition("@")[2])
    return found[0] if found else "box"


def add_host(name: str, destination: str, program: str | None = None) -> KnownHost:
    host = checked(KnownHost(name.strip(), destination.strip(), program))
    with HOSTS.edit() as stored:
        for one in stored.hosts:
            if one.name.casefold() == host.name.casefold() and one != host:
                raise UserError(f"There is already a host named “{one.name}”. Remove it first, or choose another name.")
        stored.hosts += [] if host in stored.hosts else [host]
    return host


def use_installed_program(name: str) -> None:
    with HOSTS.edit() as stored:
        stored.hosts = [KnownHost(one.name, one.destination) if one.name == name else one for one in stored.hosts]


def remove_host(name: str) -> None:
    """Forget a host. Nothing changes on that PC."""
    with HOSTS.edit() as stored:
        stored.hosts = [one for one in stored.hosts if one.name != name]
        stored.forwards = [one for one in stored.forwards if one.host != name]
        stored.shown = None if stored.shown == name else stored.shown
    shutil.rmtree(paths.home() / FOLDER / name, ignore_errors=True)


def note_shown(name: str | None) -> None:
    if HOSTS.load().shown != name:
        with HOSTS.edit() as stored:
            stored.shown = name


def show_next(name: str) -> int:
    """Have the next window log in to this host, and return the exit status of `llamadial --on NAME`."""
    note_shown(find_host(name).name)
    return 0
