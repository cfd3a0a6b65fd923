"""What differs between two configurations."""

from collections.abc import Mapping
from dataclasses import dataclass

from llamadial.config.config import Config
from llamadial.zoo.format.identity import portable, split_models
from llamadial.zoo.format.preset import WITHHELD, ModelFile, Preset
from llamadial.zoo.store.private import is_secret, screened


@dataclass(frozen=True)
class Change:
    name: str  # `model`, `projector`, `draft`, a flag with its dashes, or a variable
    before: str | None  # None where it is not set
    after: str | None


def settings_of(subject: Preset | Config) -> dict[str, str]:
    """Return everything that a launch depends on as text, by name. Keys are masked."""
    if isinstance(subject, Preset):
        files, safe = subject.files, screened(subject)[0]
        config = Config(subject.flags | dict(safe.flags), subject.env | dict(safe.env))
    else:
        config, named = split_models(subject)
        files = {role: ModelFile(**portable(role, flags)) for role, flags in named.items()}  # type: ignore[arg-type]
    settings: dict[str, str] = {role: file.label or "not named" for role, file in files.items()}
    for dashes, values in ("--", config.flags), ("", config.env):
        for name, value in values.items():
            settings[name if name.startswith("-") else dashes + name] = WITHHELD if is_secret(name) else value
    return settings


def changes(before: Mapping[str, str], after: Mapping[str, str]) -> list[Change]:
    names = {**after, **before}
    return [Change(name, before.get(name), after.get(name)) for name in names if before.get(name) != after.get(name)]
