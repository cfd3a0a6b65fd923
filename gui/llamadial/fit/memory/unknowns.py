"""Flags and values that the memory rules do not know, any of which makes an estimate approximate."""

from collections.abc import Iterator

from llamadial.config.config import Config
from llamadial.config.options import OPTIONS, spellings_of
from llamadial.fit.drafting import unknown_methods

_SIZING_CHOICES = ("split-mode", "load-mode", "pooling")  # unknown cache types are named by `attention_of`


def unknown_settings(config: Config) -> Iterator[str]:
    """Yield a sentence for each flag or value that is not known here. Newer builds and forks keep adding both."""
    unknown = [f"--spec-type {method}" for method in unknown_methods(config)]
    for name, value in config.flags.items():
        if name not in OPTIONS:
            unknown += spellings_of(name)
        elif name in _SIZING_CHOICES and value not in OPTIONS[name].choices:
            unknown.append(f"--{name} {value}")
    return (f"Llamadial does not know {words[:60]}, so its effect on memory is not counted." for words in unknown)
