"""The flags that name a model, a projector or a draft, and what they say that holds on any PC."""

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
    """The configuration without its files, and the flags that named each of them, as flags or as variables."""
    given = {BY_ENV[name]: value for name, value in config.env.items() if name in BY_ENV} | dict(config.flags)
    named = {role: {name: given[name] for name in names if given.get(name)} for role, names in FLAGS.items()}
    flags = {name: value for name, value in config.flags.items() if name not in _IDENTIFYING}
    env = {name: value for name, value in config.env.items() if BY_ENV.get(name) not in _IDENTIFYING}
    return Config(flags, env), {role: its for role, its in named.items() if its}


def pointers(role: Role, flags: Mapping[str, str]) -> tuple[str, str, str]:
    """A role's path, `repo:quant` and file in that repo; each may be empty."""
    path, spec, hub_file, *_ = *(flags.get(name, "") for name in FLAGS[role]), "", ""
    return path, spec, hub_file


def portable(role: Role, flags: Mapping[str, str]) -> dict[str, str]:
    """The fields of a `ModelFile` that the flags tell."""
    path, spec, hub_file = pointers(role, flags)
    repo, _, quant = spec.partition(":")
    said = {"repo": repo, "file": base_name(hub_file or path), "quant": quant}
    return {key: value for key, value in said.items() if value}


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
