"""Whether a folder of presets is fit to publish."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from llamadial.base.files import is_file, read_text
from llamadial.base.privacy import scrubbed
from llamadial.errors import UserError
from llamadial.zoo.format.listing import preset_files
from llamadial.zoo.format.preset import Preset, load_preset
from llamadial.zoo.format.preset_text import MAX_BYTES, read_fields
from llamadial.zoo.share import is_public
from llamadial.zoo.store.private import is_secret
from llamadial.zoo.trust import screen

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Problem:
    file: str
    severity: Severity
    message: str


def check(target: Path) -> tuple[int, list[Problem]]:
    """Check a preset or a folder of them, and return the number of files and their problems."""
    files = [target] if is_file(target) else preset_files(target)
    if not files:
        raise UserError(f"There is no .yaml file at {target}.")
    problems: list[Problem] = []
    names: dict[str, str] = {}
    for path in files:
        file = path.name if path == target else path.relative_to(target).as_posix()
        try:
            text = read_text(path, MAX_BYTES, strict=True)
            preset = load_preset(text)
        except UserError as error:
            problems.append(Problem(file, "error", str(error)))
            continue
        if (first := names.setdefault(preset.name.casefold(), file)) != file:
            problems.append(Problem(file, "error", f"It has the same name as {first}."))
        problems += (Problem(file, *fault) for fault in _faults(preset, text))
    return len(files), problems


def _faults(preset: Preset, text: str) -> Iterator[tuple[Severity, str]]:
    if not preset.model.label:
        yield "error", "It does not say which model it is for."
    texts = [*_texts(read_fields(text)), *re.findall("#.*", text)]  # comments are published too
    personal = any(scrubbed(one, names=False) != one for one in texts)
    config = preset.config
    doubted = [name for name, value in config.flags.items() if not is_public(name, value, is_flag=True)]
    doubted += [name for name, value in config.env.items() if not is_public(name, value, is_flag=False)]
    if personal or any(map(is_secret, doubted)):
        yield "error", "It holds a key, a token or a home folder. “llamadial zoo share” takes them out."
    elif doubted:
        yield "error", f"A key or a private address may be in {', '.join(doubted)}. “llamadial zoo share” takes it out."
    if not preset.hardware.gpus and preset.hardware.backend != "cpu":
        yield "warning", "It does not say which cards it was tuned on."
    for held in screen(preset.config)[1]:
        yield "warning", f"{held.name} will wait for each user's consent. {held.reason}"


def _texts(part: object) -> Iterator[str]:
    """Yield every parsed string, since YAML's escapes and folded lines can hide a key in the raw file."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, dict | list | tuple):
        for item in part.items() if isinstance(part, dict) else part:
            yield from _texts(item)
