"""The user's settings."""

from typing import Annotated, Literal

import msgspec

from llamadial.base.stored import StoredFile
from llamadial.fit.speed.turn import MOST_TOKENS, USES, Turn, Use
from llamadial.models.hub_settings import HUB_SETTINGS, HubSettings

_Tokens = Annotated[int, msgspec.Meta(ge=0, le=MOST_TOKENS)]


class NamedBuild(msgspec.Struct, frozen=True):
    name: str
    path: str  # the path of its llama-server
    env: dict[str, str] = {}
    fork: str | None = None  # stated by the user, for a fork that its help does not reveal


class Settings(HubSettings):
    builds: list[NamedBuild] = msgspec.field(default_factory=list)
    default_build: str | None = None  # by name
    margin_mib: int = 512
    ram_bandwidth: float | None = None  # GB/s, set by the user; otherwise it is measured
    theme: Literal["system", "light", "dark"] = "system"
    model_folders: list[str] = msgspec.field(default_factory=list)
    tray: bool = True
    restart_after_crash: bool = False
    sleep_after_seconds: int | None = None
    snapshot_limit_mib: int = 20480
    use: Use = "chat"
    # The tokens read, written and already in the context, for each use whose turn the user has changed.
    turns: dict[Use, tuple[_Tokens, _Tokens, _Tokens]] = msgspec.field(default_factory=dict)

    @property
    def turn(self) -> Turn:
        return self.turn_of(self.use)

    def turn_of(self, use: Use) -> Turn:
        read, written, depth = self.turns.get(use, (0, 0, 0))
        return Turn(read, written, depth) if read + written else USES[use]


SETTINGS = StoredFile(HUB_SETTINGS.name, Settings, HUB_SETTINGS.upgrades)
