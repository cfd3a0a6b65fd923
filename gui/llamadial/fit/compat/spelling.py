"""The flag that a misspelt one was meant to be."""

from difflib import get_close_matches
from functools import lru_cache

from llamadial.config.argv import known_spelling
from llamadial.config.options import BY_SPELLING, OPTIONS

_UPSTREAM = [flag for flag, name in BY_SPELLING.items() if flag.startswith("--") and not OPTIONS[name].fork]


@lru_cache(maxsize=64)
def nearest_flag(typed: str) -> str | None:
    """Return the flag that was probably meant, or None. It is cached, being too slow for each step of a drag."""
    if meant := known_spelling(typed):
        return meant
    bare = typed[:60].lstrip("-")
    longer = [flag for flag in _UPSTREAM if flag.endswith(f"-{bare}")] if "-" in bare else []
    return next(iter(longer or get_close_matches(f"--{bare}", _UPSTREAM, 1, 0.8)), None)
