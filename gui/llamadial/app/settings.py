"""The user's settings."""

from typing import Literal

import msgspec

from llamadial.base.stored import StoredFile


class NamedBuild(msgspec.Struct, frozen=True):
    name: str
    path: str  # its llama-server
    env: dict[str, str] = {}
    fork: str | None = None  # stated by the user, for a fork that its help does not reveal


class Settings(msgspec.Struct):
    builds: list[NamedBuild] = []
    default_build: str | None = None  # by name
    margin_mib: int = 512
    ram_bandwidth: float | None = None  # GB/s, set by the user; otherwise it is measured
    theme: Literal["system", "light", "dark"] = "system"
    model_folders: list[str] = []
    first_run_done: bool = False
    tray: bool = True
    restart_after_crash: bool = False
    sleep_after_seconds: int | None = None
    snapshot_limit_mib: int = 20480


SETTINGS = StoredFile("settings.json", Settings)
