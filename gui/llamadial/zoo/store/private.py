"""Keeps what is personal out of a preset's file, and puts it back on the PC where it was saved."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from llamadial.base.files import legible
from llamadial.base.privacy import means_model_tokens
from llamadial.config.config import Config
from llamadial.config.options import BY_ENV, OPTIONS
from llamadial.zoo.format.preset import WITHHELD, Local, Preset
from llamadial.zoo.trust import Held, screen

_SECRET = re.compile(r"(?i)((^|[_-])(pass|pwd|pat|credential|auth|bearer)|key|token|secret|passw(or)?d)s?($|[_-])")
_LOGIN = re.compile(r"(?<=\w:)[^\s/:@]++(?=@)|(?<=\?)[\w-]++=\S*")  # a password before a host, or an address's query
STARS = "***"
_Kept = dict[str, tuple[str, str]]


def is_secret(name: str) -> bool:
    """Return whether a flag or a variable holds a key. An unknown one is judged by its name alone."""
    option = OPTIONS.get(BY_ENV.get(name, name))
    if option:
        return option.role == "secret"
    return bool(_SECRET.search(name.lower().replace("token", "") if means_model_tokens(name) else name))


def masked(config: Config) -> Config:
    """Return the configuration with stars for keys, for the user's own screen. For other people, use `share`."""

    def hidden(values: Mapping[str, str]) -> dict[str, str]:
        return {
            name: STARS if is_secret(name) else value if _is_tuning(name) else _LOGIN.sub(STARS, value)
            for name, value in values.items()
        }

    return Config(hidden(config.flags), hidden(config.env))


def with_own(preset: Preset, config: Config) -> Preset:
    """Add flags and variables that the user set or allowed. Real values go in `local`, masked ones in the file."""
    safe, local = screen(config)[0], preset.local or Local()
    flags, kept_flags = _split(config.flags, safe.flags)
    env, kept_env = _split(config.env, safe.env)
    local = msgspec.structs.replace(local, flags=local.flags | kept_flags, env=local.env | kept_env)
    return msgspec.structs.replace(preset, flags=preset.flags | flags, env=preset.env | env, local=local)


def screened(preset: Preset) -> tuple[Config, list[Held]]:
    """Return what may run, without the model, and what waits for consent. Editing a value ends its consent."""
    local, config = preset.local or Local(), preset.config
    flags, env = _still_valid(local.flags, preset.flags), _still_valid(local.env, preset.env)
    safe, held = screen(Config(_without(config.flags, flags), _without(config.env, env)))
    allowed = {**safe.flags, **flags}
    waiting = [one for one in held if one.is_variable or one.name not in flags]
    in_order = {name: allowed[name] for name in preset.flags if name in allowed}
    return Config(in_order | allowed, {**safe.env, **env}), waiting


def withheld(preset: Preset) -> list[str]:
    """Return the flags and variables whose secret values stayed on another PC."""
    local = preset.local or Local()
    flags = [f"--{name}" for name, value in preset.flags.items() if value == WITHHELD and name not in local.flags]
    return flags + [name for name, value in preset.env.items() if value == WITHHELD and name not in local.env]


def _is_tuning(name: str) -> bool:
    return name in OPTIONS and OPTIONS[name].role == "tuning"


def _split(values: Mapping[str, str], safe: Mapping[str, str]) -> tuple[dict[str, str], _Kept]:
    shown = {name: WITHHELD if is_secret(name) else legible(_without_home(value)) for name, value in values.items()}
    return shown, {
        name: (shown[name], real) for name, real in values.items() if not shown[name] == safe.get(name) == real
    }


def _without_home(value: str) -> str:
    home = str(Path.home())
    if len(home) <= len(Path(home).anchor):
        return value
    return re.sub(rf"(?<![^,=:;\s]){re.escape(home)}(?=[/\\]|$)", "~", value, flags=re.I if os.name == "nt" else 0)


def _still_valid(kept: _Kept, in_file: Mapping[str, str]) -> dict[str, str]:
    return {name: real for name, (shown, real) in kept.items() if in_file.get(name) == shown}


def _without(values: Mapping[str, str], names: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if name not in names}
