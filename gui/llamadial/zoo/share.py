"""Prepares a preset for publishing: without personal details, as YAML or as a Markdown post that can be imported."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from llamadial.base.privacy import SHORT_SECRET, scrubbed
from llamadial.config.config import Config
from llamadial.config.options import BY_ENV, OPTIONS
from llamadial.zoo.format import wording
from llamadial.zoo.format.identity import base_name
from llamadial.zoo.format.preset import Local, ModelFile, Preset, dump_preset
from llamadial.zoo.store.private import is_secret, screened
from llamadial.zoo.trust import SAFE_VARIABLES

IMPORT_NOTE = "Unresolved: "  # begins each line that an import adds to the notes
_ANY_HOST = ("0.0.0.0", "::", "127.0.0.1", "::1", "localhost")
_HOLDS_NOTHING = re.compile(r"=?true|false|auto|none|[\w.-]{0,3}")  # too short for a key
_PUBLIC_SOURCE = re.compile(r"https://(huggingface|hf)\.co/[\w./%-]+(\?download=true)?|[\w-]+/[\w.-]+(:[\w.-]+)?")
# An import's notes quote the imported text. Those that an earlier release saved unmarked are matched by their wording.
_IMPORT_NOTES = re.compile(
    rf"(?m)^(?:{IMPORT_NOTE}|.*(?:” is not a flag|” stands apart|(?:, not|cannot take|cuts off) “|not settle )).*\n?"
)
_FREE_TEXT = ("alias", "tags", "reasoning-budget-message", "chat-template-kwargs")


@dataclass(frozen=True)
class Shared:
    preset: Preset
    removed: tuple[str, ...]  # what was left out or shortened, for the user to see

    @property
    def yaml(self) -> str:
        return dump_preset(self.preset)

    @property
    def markdown(self) -> str:
        """Return a forum post with the preset. Its command comes from the scrubbed preset, so it reveals no more."""
        preset, figure = self.preset, wording.headline(self.preset)
        machine = wording.hardware((figure and figure.hardware) or preset.hardware)
        build = wording.build(preset.build)
        facts = machine, build and f"llama.cpp {build}", wording.measurement(figure) if figure else ""
        quality = wording.latest_quality(preset)
        parts = (
            f"### {_escaped(preset.name)}",
            _escaped(" · ".join(filter(None, facts))),
            _escaped(wording.measurement(quality)) if quality else "",
            _fenced("sh", wording.plain_command(preset)),
            "Or paste this whole post into Llamadial's Import, which can re-fit it to your cards.",
            _fenced("yaml", self.yaml.removesuffix("\n")),
        )
        return "\n\n".join(filter(None, parts)) + "\n"


def share(preset: Preset) -> Shared:
    """Return the preset with only the settings that run here and are known to be safe to publish.

    All free text is scrubbed, but the user should still read it over.
    """
    runs, waiting = screened(preset)
    runs = Config(runs.flags, {name: value for name, value in runs.env.items() if not is_secret(name)}).effective()
    secrets, unsafe = _withheld_values(preset)
    removed = [held.label for held in waiting] + [name for name in preset.env if is_secret(name)]
    removed += [f"--{name.lstrip('-')}" for name in preset.flags if is_secret(name)]
    flags = _shareable(runs.flags, secrets + unsafe, removed, "--")
    env = _shareable(runs.env, secrets + unsafe, removed, "")
    rest = msgspec.structs.replace(preset, flags={}, env={}, local=None)
    if _IMPORT_NOTES.search(preset.notes or ""):
        removed.append("what the import noted")
        rest = msgspec.structs.replace(rest, notes=_IMPORT_NOTES.sub("", preset.notes or "").strip() or None)
    cleaned = _cleaned(rest, secrets, unsafe)
    if cleaned != rest:
        removed.append("personal details in the text")
    return Shared(msgspec.structs.replace(cleaned, flags=flags, env=env), tuple(dict.fromkeys(removed)))


def is_public(name: str, value: str, is_flag: bool) -> bool:
    """Return whether a value is known to hold no key or private address. Unknown flags count as private."""
    option = OPTIONS.get(name if is_flag else BY_ENV.get(name, ""))
    if is_secret(name):
        return False
    if _HOLDS_NOTHING.fullmatch(value):
        return True
    if option is None:
        return not is_flag and name in SAFE_VARIABLES
    if option.kind != "text" or option.role in ("tuning", "prompt", "model"):
        return True
    return bool(_PUBLIC_SOURCE.fullmatch(value)) if option.role == "downloads" else value in _ANY_HOST


def _withheld_values(preset: Preset) -> tuple[list[str], list[str]]:
    """Return the keys, and the other values that might be keys, so that they can be scrubbed from all text."""
    local, secrets, unsafe = preset.local or Local(), [], []
    for values, kept, is_flag in (preset.flags, local.flags, True), (preset.env, local.env, False):
        for name, value in (*values.items(), *((name, real) for name, (_, real) in kept.items())):
            if is_secret(name):
                secrets += re.split(r"[,\s]+", value)
            elif len(value) >= SHORT_SECRET and not is_public(name, value, is_flag):
                unsafe.append(value)
    return secrets, unsafe


def _shareable(values: Mapping[str, str], secrets: list[str], removed: list[str], dashes: str) -> dict[str, str]:
    kept = {}
    for name, value in values.items():
        label = name if name.startswith("-") else dashes + name
        if not is_public(name, value, is_flag=bool(dashes)):
            removed.append(label)
            continue
        kept[name] = _shortened(name, value, secrets)
        if kept[name] != value:
            removed.append(f"part of {label}")
    return kept


def _shortened(name: str, value: str, secrets: list[str]) -> str:
    option = OPTIONS.get(BY_ENV.get(name, name))
    if option is None or option.kind not in ("text", "path"):
        return value
    if option.kind == "path":
        return scrubbed(",".join(base_name(path.rstrip("/\\")) for path in value.split(",")), secrets)
    prose = name in _FREE_TEXT or option.role == "prompt"  # a short key or a name may be part of `q8_0` or `CUDA0`
    return scrubbed(value, secrets if prose else (), names=prose)


def _cleaned(part: Any, secrets: list[str], unsafe: list[str], field: str = "") -> Any:
    """Scrub all text in a part of a preset. The user's name stays in a repository or a credit, which are public."""
    if isinstance(part, ModelFile):  # other PCs find the model by these words
        long = [secret for secret in secrets if len(secret) >= SHORT_SECRET]
        words = {"name": part.name, "file": part.file, "quant": part.quant}
        return msgspec.structs.replace(
            part, **{name: scrubbed(text, long, names=False) for name, text in words.items() if text}
        )
    if isinstance(part, msgspec.Struct):
        fields = msgspec.structs.asdict(part)
        return type(part)(**{name: _cleaned(value, secrets, unsafe, name) for name, value in fields.items()})
    if isinstance(part, tuple):
        return tuple(_cleaned(item, secrets, unsafe) for item in part)
    if isinstance(part, str) and field not in ("repo", "kind", "backend"):
        return scrubbed(part, secrets + unsafe, names=field not in ("url", "author"))
    return part


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|])", r"\\\1", " ".join(text.split()))


def _fenced(language: str, text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return text and f"{fence}{language}\n{text}\n{fence}"
