"""Where the user left off: the window, and what was being tuned."""

from dataclasses import replace

import msgspec

from llamadial.base import host
from llamadial.base.stored import StoredFile
from llamadial.hardware.machine import Machine
from llamadial.link.hosts import FOLDER


class Attached(msgspec.Struct, frozen=True):
    address: str
    log: str | None
    api_key: str | None


class KeptPin(msgspec.Struct, frozen=True):
    title: str
    flags: dict[str, str]
    env: dict[str, str]
    is_preset: bool


class LastState(msgspec.Struct):
    geometry: bytes = b""  # Qt's own encoding
    page: str = ""  # empty in a new installation
    title: str = ""
    flags: dict[str, str] = {}
    env: dict[str, str] = {}
    build: str | None = None  # the build that a preset chose, if it is in use instead of the default
    machine: Machine | None = None  # the last one that the user described; the window still opens on this PC
    edited: bool | None = None  # whether it differs from the preset of that title; None if it is no preset
    locks: list[str] | None = None
    pins: list[KeptPin] = []
    attached: list[Attached] = []


LAST_STATE = StoredFile("window.json", LastState, of_host=False)


def last_state_file() -> StoredFile[LastState]:
    """Return the file that holds the window's state.

    There is one for each host, since a configuration names its files.
    """
    return replace(LAST_STATE, name=f"{FOLDER}/{other.name}/window.json") if (other := host.other()) else LAST_STATE
