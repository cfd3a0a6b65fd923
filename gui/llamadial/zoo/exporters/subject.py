"""What every exporter is given."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from llamadial.config import groups
from llamadial.config.argv import to_args
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS
from llamadial.config.quoting import VARIABLE_NAME
from llamadial.errors import UserError

# A load may take this long, plus the time to read its weights from a hard disk or to download them over a slow line.
_START_SECONDS, _DISK_MIB_PER_SECOND, _DOWNLOAD_MIB_PER_SECOND = 300, 50, 2
_ASSUMED_WEIGHTS_MIB = 64 * 1024


@dataclass(frozen=True)
class Subject:
    name: str
    config: Config
    binary: str = "llama-server"
    known: Collection[str] = ()  # the spellings that the build accepts
    backend: str | None = None
    slot_context: int | None = None  # the tokens that one conversation really gets
    vision: bool = False
    address: str = ""  # where a client reaches the server
    subcommand: tuple[str, ...] = ()  # between the binary and the flags
    api_key: str | None = None  # a key that the server accepts
    vendors: frozenset[str | None] = frozenset()  # of the machine's own cards, such as `nvidia`
    weights_mib: float | None = None

    @property
    def downloads(self) -> bool:
        """Whether the server fetches a file itself."""
        fetching = (name for name in self.config.flags if name in OPTIONS and OPTIONS[name].role == "downloads")
        return any(fetching) or not groups.REPOS.isdisjoint(self.config.flags)

    @property
    def locks_memory(self) -> bool:
        return self.config.enabled("mlock") or "mlock" in self.config.get("load-mode")

    @property
    def load_seconds(self) -> int:
        """How long a supervisor should wait for the server to be ready."""
        speed = _DOWNLOAD_MIB_PER_SECOND if self.downloads else _DISK_MIB_PER_SECOND
        return _START_SECONDS + round((self.weights_mib or _ASSUMED_WEIGHTS_MIB) / speed)

    @property
    def title(self) -> str:
        """The name, with nothing left in it that could end a comment or mean something to a shell."""
        return " ".join(re.sub(r"[^\w.,:+@/() -]", " ", self.name).split()) or "llama-server"

    @property
    def slug(self) -> str:
        """The name in a form that suits a file or a service."""
        return re.sub(r"[^a-z0-9.]+", "-", self.name.lower()).strip("-.")[:80] or "llama-server"

    def groups(self) -> list[list[str]]:
        """Return the arguments as one list for each flag, with its value."""
        each = (to_args(Config({name: value}), self.known) for name, value in self.config.flags.items())
        return [words for words in each if words]

    def variables(self) -> dict[str, str]:
        for name in self.config.env:
            if not VARIABLE_NAME.fullmatch(name):
                raise UserError(f"“{name}” cannot be exported: it is not the name of an environment variable.")
        return dict(self.config.env)

    def refuse(self, pattern: str, because: str) -> None:
        """Raise `UserError` if any value matches the pattern. `because` completes the message."""
        values = [("the path of llama-server", self.binary), *self.config.env.items()]
        values += [(words[0], word) for words in self.groups() for word in words]
        for owner, value in values:
            if re.search(pattern, value):
                raise UserError(f"The value of {owner} cannot be exported: {because}.")
