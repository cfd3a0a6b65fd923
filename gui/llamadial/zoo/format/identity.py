"""Turns the flags that name a model, a projector or a draft into a description that holds on any PC."""

import re
from collections.abc import Mapping
from typing import Literal

from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.config.options import BY_ENV, OPTIONS

Role = Literal["model", "projector", "draft"]
FLAGS: dict[Role, tuple[str, ...]] = {  # for each role: its path, its repo, and its file in that repo
    "model": ("model", "hf-repo", "hf-file"),
    "projector": ("mmproj",),
    "draft": ("spec-draft-model", "spec-draft-hf"),
}
_IDENTIFYING = {name for name in groups.FILES if OPTIONS[name].role == "model"}  # an address waits for consent


def split_models(config: Config) -> tuple[Config, dict[Role, dict[str, str]]]:
    """Return the configuration without its model files, and for each role the flags that named its file."""
    given = {BY_ENV[name]: value for name, value in config.env.items() if name in BY_ENV} | dict(config.flags)
    named = {role: {name: given[name] for name in names if given.get(name)} for role, names in FLAGS.items()}
    flags = {name: value for name, value in config.flags.items() if name not in _IDENTIFYING}
    env = {name: value for name, value in config.env.items() if BY_ENV.get(name) not in _IDENTIFYING}
    return Config(flags, env), {role: its for role, its in named.items() if its}


def file_flags(role: Role, flags: Mapping[str, str]) -> tuple[str, str, str]:
    """Return a role's path, its `repo:quant` and its file in that repository. Each may be empty."""
    path, spec, hub_file, *_ = *(flags.get(name, "") for name in FLAGS[role]), "", ""
    return path, spec, hub_file


def portable(role: Role, flags: Mapping[str, str]) -> dict[str, str]:
    """Return the fields of a `ModelFile` for these flags, with nothing that holds only on this PC."""
    path, spec, hub_file = file_flags(role, flags)
    repo, _, quant = spec.partition(":")
    said = {"repo": repo, "file": base_name(hub_file or path), "quant": quant}
    return {key: value for key, value in said.items() if value}


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
