"""Where the user left off: the window, and what was being tuned."""

import msgspec

from llamadial.base.stored import StoredFile
from llamadial.hardware.machine import Machine


class LastState(msgspec.Struct):
    geometry: bytes = b""  # Qt's own encoding
    page: str = "Tune"
    title: str = ""
    flags: dict[str, str] = {}
    env: dict[str, str] = {}
    build: str | None = None  # a preset's, in use instead of the default
    machine: Machine | None = None  # a hypothetical one
    edited: bool | None = None  # whether it differs from the preset of that title; None if it is no preset


LAST_STATE = StoredFile("window.json", LastState)
