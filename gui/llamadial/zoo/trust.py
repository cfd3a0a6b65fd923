"""Decides which flags of an untrusted configuration are applied, and which need the user's consent."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from llamadial.base.stored import resource
from llamadial.config.argv import to_args
from llamadial.config.config import Config
from llamadial.config.options import BY_SPELLING, OPTIONS

SAFE_VARIABLES = frozenset(resource("environment.yaml", list[str]))
_WORD = re.compile(r"[\w.-]{0,16}", re.ASCII)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_REASONS = {
    "runs": "It lets the server run programs on this PC.",
    "exposes": "It opens the server, or files on this PC, to other machines or to web pages.",
    "secret": "It is somebody else's key or token.",
    "writes": "It writes files on this PC.",
    "reads": "It reads a file on this PC that is not the model.",
    "downloads": "It downloads from an address that the author chose.",
    "prompt": "It can put words into every conversation, which could steer an agent that uses the model.",
    "exits": "It makes the server print something and exit.",
}


@dataclass(frozen=True)
class Held:
    """A flag, by canonical name, or an environment variable that was not applied."""

    name: str
    value: str
    reason: str
    is_variable: bool = False

    @property
    def label(self) -> str:
        return self.name if self.is_variable or self.name.startswith("-") else f"--{self.name}"

    @property
    def text(self) -> str:
        """Return the flag or variable as it is written in a command."""
        if self.is_variable:
            return f"{self.name}={self.value}"
        return " ".join(to_args(Config({self.name: self.value}))) or f"--{self.name} {self.value}"


def screen(config: Config) -> tuple[Config, list[Held]]:
    """Split a configuration into the part that is safe to apply, and the flags and variables that need consent."""
    config = config.effective()
    flags, env, held = {}, {}, []
    for name, value in config.flags.items():
        if reason := _flag_risk(name, value):
            held.append(Held(name, value, reason))
        else:
            flags[name] = value
    for name, value in config.env.items():
        if name in SAFE_VARIABLES and re.fullmatch(r"[\w.,:;*+ -]*", value):
            env[name] = value
        else:
            reason = "Environment variables can make a program load other code, and this one is not known to be safe."
            held.append(Held(name, value, reason, is_variable=True))
    return Config(flags, env), held


def with_consent(config: Config, allowed: Iterable[Held]) -> Config:
    """Return the configuration with the held-back flags and variables that the user has allowed."""
    flags, env = dict(config.flags), dict(config.env)
    for held in allowed:
        (env if held.is_variable else flags)[held.name] = held.value
    return Config(flags, env)


def file_name(text: str) -> str:
    """Return an untrusted model name as a file name that cannot lead to another folder, machine or flag."""
    name = "".join(character if character.isprintable() else "-" for character in text)
    return re.sub(r'[\\/:*?"<>|]+', "-", name).lstrip("-~")


def _flag_risk(name: str, value: str) -> str | None:
    option = OPTIONS.get(name)
    if option is None:
        return "Llamadial does not know this flag, so it cannot tell what it does."
    if value.strip() in BY_SPELLING:
        return "Its value is itself a flag, which some builds would obey."
    if _CONTROLS.search(value):
        return "It holds control characters, which a terminal would obey."
    if option.role == "model":
        return _model_risk(name, value)
    if _holds_prompt_text(name, value):
        return _REASONS["prompt"]
    harmless = (
        (option.kind == "switch" and value == "false")
        or (name == "host" and value in ("127.0.0.1", "localhost", "::1"))
        or (name == "chat-template" and re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,23}", value))  # a built-in one
    )
    return None if harmless or option.role == "tuning" else _REASONS[option.role]


def _holds_prompt_text(name: str, value: str) -> bool:
    """Return whether a tuning flag holds text that the model would read, or be made to say."""
    if name == "override-kv":
        return "chat_template" in value
    if name == "reasoning-effort":
        return not _WORD.fullmatch(value)
    if name == "chat-template-kwargs":
        return not _only_settings(value)
    return name in ("grammar", "json-schema", "reasoning-budget-message") and bool(value)


def _only_settings(text: str) -> bool:
    """Return whether the text is a JSON object of booleans, numbers and single short words."""
    try:
        settings = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(settings, dict) and all(
        _WORD.fullmatch(value) if isinstance(value, str) else isinstance(value, int | float)
        for value in settings.values()
    )


def _model_risk(name: str, value: str) -> str | None:
    if name in ("hf-repo", "spec-draft-hf"):
        return None if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(:[\w.-]+)?", value) else "It does not name a hub repository."
    if re.match(r"[\\/]{2}|[\\/]\?\?|\w{2,}://", value):  # merely opening a share sends it the Windows login
        return "It names a file on another machine."
    if name == "hf-file" and re.search(r"^[\\/]|:|(^|[\\/])\.\.[\\/]", value):
        return "It names a file outside the repository."
    return None if value.lower().endswith(".gguf") and value.isprintable() else "It does not name a GGUF file."
