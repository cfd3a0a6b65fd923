"""Shows and parses the settings as text, for the command line. All of these functions block."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from llamadial import paths
from llamadial.app.host.builds.discovery import known_builds
from llamadial.app.host.settings import SETTINGS, Settings
from llamadial.base.files import is_folder
from llamadial.base.host import on_host
from llamadial.config.options import truth
from llamadial.errors import UserError
from llamadial.zoo.store.private import STARS, is_secret

_ELSEWHERE = ("builds", "turns")  # these are edited by `llamadial engine` and by the window
_TYPES = {field.name: field.type for field in msgspec.structs.fields(Settings) if field.name not in _ELSEWHERE}
NAMES = tuple(_TYPES)
_LARGEST = 2**31 - 1


@on_host
def shown_settings() -> dict[str, Any]:
    values = msgspec.structs.asdict(SETTINGS.load())
    return {name: STARS if values[name] and is_secret(name) else values[name] for name in NAMES}


@on_host
def change_setting(name: str, texts: Sequence[str], how: Literal["set", "add", "remove"] = "set") -> None:
    usual = getattr(Settings(), name)
    if not isinstance(usual, list) and (texts[1:] or how != "set"):
        raise UserError(f"{name} takes one value.")
    values = [] if list(texts) == ["default"] else [_value(name, text, how == "remove") for text in texts]
    with SETTINGS.edit() as settings:
        if isinstance(usual, list):
            others = [] if how == "set" else [one for one in getattr(settings, name) if one not in values]
            setattr(settings, name, others if how == "remove" else list(dict.fromkeys([*others, *values])))
        else:
            setattr(settings, name, values[0] if values else usual)


def _value(name: str, text: str, may_be_gone: bool) -> Any:
    kind = _TYPES[name]
    if "folder" in name:
        if not (is_folder(folder := paths.expanded(text).absolute()) or may_be_gone):
            raise UserError(f"{folder} is not a folder.")
        return str(folder)
    if name == "default_build" and all(build.name != text for build in known_builds()):
        raise UserError(f"No build is named “{text}”. “llamadial engine” shows them.")
    try:
        typed = truth(text) if kind is bool else None if text.lower() == "none" else text
        value = msgspec.convert(typed, kind, strict=False)
    except msgspec.ValidationError as error:
        expected = "on or off" if kind is bool else str(error).replace("`", "")
        raise UserError(f"{name} cannot be “{text}”: {expected[:1].lower()}{expected[1:]}.") from error
    if isinstance(value, int | float) and not 0 <= value <= _LARGEST:
        raise UserError(f"{name} takes a number from 0 to {_LARGEST:,}.")
    return value
