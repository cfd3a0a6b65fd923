"""A preset as it may leave this PC: scrubbed, and as Markdown that imports back whole."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from llamadial.base.privacy import SHORT_SECRET, scrubbed
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS
from llamadial.zoo.format import wording
from llamadial.zoo.format.identity import base_name
from llamadial.zoo.format.preset import ModelFile, Preset, dump_preset
from llamadial.zoo.store.private import is_secret

_ANY_HOST = ("0.0.0.0", "::", "127.0.0.1", "::1", "localhost")
_PATH = re.compile(r"(?:^|(?<=[,;:=]))(?:~|\.{1,2}|[A-Za-z]:)?[\\/](?!/)|^[\\/]{2}")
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
        preset, text = self.preset, self.yaml
        facts = {
            "Model": preset.model.label,
            "Hardware": wording.hardware(preset.hardware),
            "llama.cpp": wording.build(preset.build),
            "Speed": "; ".join(map(wording.measurement, preset.measurements[-6:])),
        }
        lines = "".join(f"- **{title}:** {_escaped(fact)}\n" for title, fact in facts.items() if fact)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        how = "To use it, paste this whole post into Llamadial's Import, which can re-fit it to your cards."
        return f"### {_escaped(preset.name)}\n\n{lines}\n{how}\n\n{fence}yaml\n{text}{fence}\n"


def share(preset: Preset) -> Shared:
    """Keys and addresses are left out, paths keep only their last part, and all other text is scrubbed."""
    secrets, removed = _secrets(preset), list(filter(is_secret, preset.env))
    config = Config(
        preset.flags, {name: value for name, value in preset.env.items() if not is_secret(name)}
    ).effective()
    flags = _shareable(config.flags, secrets, removed, "--")
    env = _shareable(config.env, secrets, removed, "")
    rest = msgspec.structs.replace(preset, flags={}, env={}, local=None)
    cleaned = _cleaned(rest, secrets)
    if cleaned != rest:
        removed.append("personal details in the text")
    return Shared(msgspec.structs.replace(cleaned, flags=flags, env=env), tuple(removed))


def _secrets(preset: Preset) -> list[str]:
    kept = {**preset.local.flags, **preset.local.env} if preset.local else {}
    values = {**preset.flags, **preset.env, **{name: real for name, (_, real) in kept.items()}}
    return [key for name, value in values.items() if is_secret(name) for key in value.split(",")]


def _shareable(values: Mapping[str, str], secrets: list[str], removed: list[str], dashes: str) -> dict[str, str]:
    kept = {}
    for name, value in values.items():
        if (shown := _shown(name, value, secrets, is_flag=bool(dashes))) is not None:
            kept[name] = shown
        if shown != value:
            flag = name if name.startswith("-") else dashes + name
            removed.append(flag if shown is None else f"part of {flag}")
    return kept


def _shown(name: str, value: str, secrets: list[str], is_flag: bool) -> str | None:
    option = OPTIONS.get(name) if is_flag else None
    if is_secret(name):
        return None
    if option and option.kind not in ("text", "path"):
        return value
    if option and option.role in ("tuning", "prompt"):  # a short key or a name may be part of `q8_0` or `CUDA0`
        prose = name in _FREE_TEXT or option.role == "prompt"
        return scrubbed(value, secrets if prose else (), names=prose)
    if option and option.role in ("runs", "exposes") and option.kind == "text":  # addresses, and JSON with keys
        return value if name == "host" and value in _ANY_HOST else None
    if option and option.role != "downloads":
        value = ",".join(base_name(path.rstrip("/\\")) for path in value.split(","))
    elif _PATH.search(value) or (option is None and "://" in value):
        return None
    return scrubbed(value, secrets)


def _cleaned(part: Any, secrets: list[str], field: str = "") -> Any:
    """A hub repository and a credit are public, so the user's name may stay in them."""
    if isinstance(part, ModelFile):  # other PCs find the model by these words
        long = [secret for secret in secrets if len(secret) >= SHORT_SECRET]
        words = {"name": part.name, "file": part.file, "quant": part.quant}
        return msgspec.structs.replace(
            part, **{name: scrubbed(text, long, names=False) for name, text in words.items() if text}
        )
    if isinstance(part, msgspec.Struct):
        fields = msgspec.structs.asdict(part)
        return type(part)(**{name: _cleaned(value, secrets, name) for name, value in fields.items()})
    if isinstance(part, tuple):
        return tuple(_cleaned(item, secrets) for item in part)
    if isinstance(part, str) and field not in ("repo", "kind", "backend"):
        return scrubbed(part, secrets, names=field not in ("url", "author"))
    return part


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|])", r"\\\1", " ".join(text.split()))
