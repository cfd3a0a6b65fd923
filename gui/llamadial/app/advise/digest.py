"""The keys under which worked-out answers are cached."""

import hashlib
from functools import cache

import msgspec

from llamadial import __version__, paths
from llamadial.models.header_cache import stamp_of


def digest(*inputs: object) -> str:
    """Return a short text that changes when any of this plain data does, and with every release."""
    plain = msgspec.to_builtins((_release(), inputs), order="deterministic")
    return hashlib.sha256(ascii(plain).encode()).hexdigest()[:24]


@cache
def _release() -> object:
    return __version__, stamp_of(paths.RESOURCES)
