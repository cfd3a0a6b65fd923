"""What the rules need to know about a llama.cpp build."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from llamadial.config import groups
from llamadial.config.options import OPTIONS, spellings_of
from llamadial.fit import features


@dataclass(frozen=True)
class Engine:
    """One llama.cpp build. The default is an unknown build, which is taken to behave like a current upstream one."""

    number: int | None = None  # the upstream build that it behaves like
    fork: str | None = None  # a key of `features.FORKS`, or any other name
    flags: frozenset[str] = frozenset()  # every spelling that it accepts; empty when its help has not been read
    cache_types: frozenset[str] = frozenset()  # empty when its help has not been read
    spec_types: frozenset[str] = frozenset()  # empty when its help has not been read
    blas: bool | None = None  # whether it has a BLAS backend; None when its devices have not been listed
    # The values of each flag whose help lists them.
    choices: Mapping[str, frozenset[str]] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "fork", features.fork_named(self.fork))

    def has(self, feature: features.Feature) -> bool:
        if self.fork and (self.fork in feature.forks_with or self.fork in feature.forks_without):
            return self.fork in feature.forks_with
        return feature.since is not None and self.since(feature.since)

    def since(self, number: int) -> bool:
        return self.number is None or self.number >= number

    def is_of(self, fork: str | None) -> bool:
        return self.fork == features.fork_named(fork)

    def accepts(self, name: str) -> bool:
        """Return whether the build takes a flag: by its help if that has been read, otherwise by its number and
        fork."""
        if self.flags:
            return not self.flags.isdisjoint(spellings_of(name))
        if name == "load-mode" or name in groups.LOAD_SWITCHES:
            return (name == "load-mode") == self.has(features.LOAD_MODE_ONLY)
        return name not in OPTIONS or OPTIONS[name].fork in (None, self.fork)
