"""The files and folders that flags name."""

import os
import re
from collections.abc import Callable, Iterator

from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS


def paths_in(config: Config) -> Iterator[tuple[str, str]]:
    """Yield a flag's name and the path, for each path in the configuration."""
    for name, value in config.flags.items():
        if name in groups.PATHS:
            yield from ((name, path) for path, _ in _items(name, value) if path)


def inputs_of(config: Config) -> Iterator[tuple[str, str]]:
    """Yield the paths that must exist for the server to start. Beside a download, -m only says where it goes."""
    downloaded = {"model"} if config.flags.keys() & groups.MODEL - groups.PATHS else set()
    downloaded |= {"mmproj"} if "mmproj-url" in config.flags else set()
    downloaded |= {"spec-draft-model"} if "spec-draft-hf" in config.flags else set()
    for name, path in paths_in(config):
        if OPTIONS[name].role in ("model", "reads") and name not in downloaded:
            yield name, path


def with_paths(config: Config, change: Callable[[str, str], str]) -> Config:
    """Return the configuration with each path replaced by `change(name of its flag, path)`."""
    changed = {
        name: ",".join((path and change(name, path)) + scale for path, scale in _items(name, value))
        for name, value in config.flags.items()
        if name in groups.PATHS
    }
    return Config({**config.flags, **changed}, config.env)


def from_home(config: Config) -> Config:
    """Return the configuration with `~` expanded in its paths, which llama-server does not do."""
    return with_paths(config, lambda _, path: os.path.expanduser(path))  # noqa: PTH111 (Path's raises for a stranger)


def _items(name: str, value: str) -> Iterator[tuple[str, str]]:
    """Yield each path in a flag's value, with the `:scale` that follows it in flags such as --lora-scaled."""
    for item in value.split(",") if OPTIONS[name].repeats else [value]:
        path = re.sub(r":[-+.0-9e]+$", "", item) if name.endswith("-scaled") else item
        yield path, item[len(path) :]
