"""Turns an imported configuration into an untrusted preset, whose risky flags still need the user's consent."""

import re
from collections.abc import Iterable

from llamadial.config.config import Config
from llamadial.config.options import BY_ENV, OPTIONS
from llamadial.fit.memory.attention import CACHE_TYPES
from llamadial.zoo.format.identity import portable, split_models
from llamadial.zoo.format.preset import BuildUsed, ModelFile, Preset
from llamadial.zoo.format.preset_text import converted
from llamadial.zoo.importers import Imported
from llamadial.zoo.store.private import is_secret
from llamadial.zoo.trust import Held, with_consent


def stranger_preset(imported: Imported) -> Preset:
    """Return an imported configuration as a preset, without looking for its files on this PC."""
    rest, named = split_models(with_section_model(imported.config, imported.name))
    files = {role: converted(portable(role, flags), ModelFile) for role, flags in named.items()}
    config = with_consent(rest, storable_held(imported.held_back))
    return Preset(
        name=imported.name,
        model=files.get("model", ModelFile()),
        projector=files.get("projector"),
        draft=files.get("draft"),
        flags=dict(config.flags),
        env=dict(config.env),
        build=BuildUsed(fork=fork_needed(config)),
        notes="\n".join(imported.unresolved)[:10_000] or None,
    )


def with_section_model(config: Config, name: str) -> Config:
    """Use an INI section's name as `-hf` if it names no model and looks like a repository, as the router does."""
    is_repo = not config.names_model and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(:[\w.-]+)?", name)
    return config.with_flags({"hf-repo": name}) if is_repo else config


def storable_held(held_back: Iterable[Held]) -> list[Held]:
    """Return the held-back flags that a preset's file may keep: all but keys, and files refused as a model."""
    return [
        held
        for held in held_back
        if not is_secret(held.name)
        and not (held.name in OPTIONS and OPTIONS[held.name].role == "model")
        and held.name not in BY_ENV
    ]


def fork_needed(config: Config) -> str | None:
    """Return the fork of llama.cpp that one of the flags or cache types needs, if any."""
    types = (CACHE_TYPES.get(config.get(name)) for name in ("cache-type-k", "cache-type-v"))
    return next((part.fork for part in (*map(OPTIONS.get, config.flags), *types) if part and part.fork), None)
