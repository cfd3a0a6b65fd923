"""An imported configuration as a stranger's preset: what was held back stays in it, and still waits for consent."""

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
    """Files are named by identity alone, so nothing on this PC is looked at."""
    rest, named = split_models(with_section_model(imported.config, imported.name))
    files = {role: converted(portable(role, flags), ModelFile) for role, flags in named.items()}
    config = with_consent(rest, may_wait(imported.held_back))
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
    """The router takes the name of a section that has no model for a repository on the hub."""
    is_repo = not config.names_model and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(:[\w.-]+)?", name)
    return config.with_flags({"hf-repo": name}) if is_repo else config


def may_wait(held_back: Iterable[Held]) -> list[Held]:
    """Those that a preset's file may hold: no key, and no file that was refused as a model."""
    return [
        held
        for held in held_back
        if not is_secret(held.name)
        and not (held.name in OPTIONS and OPTIONS[held.name].role == "model")
        and held.name not in BY_ENV
    ]


def fork_needed(config: Config) -> str | None:
    """The fork that one of its flags or cache types belongs to."""
    types = (CACHE_TYPES.get(config.get(name)) for name in ("cache-type-k", "cache-type-v"))
    return next((part.fork for part in (*map(OPTIONS.get, config.flags), *types) if part and part.fork), None)
