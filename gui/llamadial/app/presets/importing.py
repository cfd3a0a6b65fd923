"""Imports someone else's configuration: reads it, finds its files, and saves it as a preset."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec

from llamadial.app.presets.library import adopt_preset, preset_from
from llamadial.base import host, web
from llamadial.base.files import read_bytes
from llamadial.base.host import on_host
from llamadial.config.config import Config
from llamadial.config.paths import from_home, with_paths
from llamadial.errors import UserError
from llamadial.paths import expanded
from llamadial.zoo.format.preset import Credit, Preset
from llamadial.zoo.importers import Imported, decoded, read_configs
from llamadial.zoo.importers.presets import storable_held, with_section_model
from llamadial.zoo.share import IMPORT_NOTE
from llamadial.zoo.trust import Held, with_consent

_PAGES = {  # pages that show a file, and the address of the file itself
    r"https://github\.com/([^/]+/[^/]+)/blob/([^?#]+).*": r"https://raw.githubusercontent.com/\1/\2",
    r"https://github\.com/([^/?#]+/[^/?#]+)/?(#.*)?": r"https://raw.githubusercontent.com/\1/HEAD/README.md",
    r"https://gist\.github\.com/([^/]+/\w+)/?(#.*)?": r"https://gist.githubusercontent.com/\1/raw",
    r"(https://huggingface\.co/.+?|https://gitlab\.com/.+?/-)/blob/([^?#]+).*": r"\1/raw/\2",
    r"https://pastebin\.com/(\w+)": r"https://pastebin.com/raw/\1",
}


@dataclass(frozen=True)
class ImportedText:
    text: str
    filename: str = ""
    folder: Path | None = None  # where its relative paths start
    url: str | None = None

    def configs(self) -> list[Imported]:
        return read_configs(self.text, self.filename)


def is_url(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)https?://\S{1,1900}", text.strip()))


def raw_url(url: str) -> str:
    return next((page.expand(raw) for shown, raw in _PAGES.items() if (page := re.fullmatch(shown, url))), url)


def open_source(place: str) -> ImportedText:
    """Return the text of a file or a URL. This blocks."""
    if not is_url(place):
        path = expanded(place)
        if path.suffix.lower() == ".gguf":
            raise UserError(f"{path.name} is a model, not a configuration. Open it on the Tune page.")
        return ImportedText(decoded(read_bytes(path), path.name), path.name, path.absolute().parent)
    url = raw_url(place.strip())
    filename = unquote(urlsplit(url).path.rpartition("/")[2])
    parts = urlsplit(place.strip())
    public = f"{parts.scheme.lower()}://{parts.netloc.rpartition('@')[2]}{parts.path}"  # without a login or a token
    return ImportedText(decoded(web.fetch(url), filename), filename, url=public)


def as_preset(imported: Imported, source: ImportedText, allowed: Iterable[Held] = ()) -> Preset:
    """Return an import as a preset. Flags that were held back and not allowed stay in it unapplied, except keys."""
    allowed = list(allowed)
    if imported.preset:
        return adopt_preset(imported.preset, with_consent(Config(), allowed))
    config = _with_files(with_consent(imported.config, allowed), None if host.other() else source.folder)
    preset = preset_from(imported.name, with_section_model(config, imported.name))
    waiting = with_consent(Config(), (held for held in storable_held(imported.held_back) if held not in allowed))
    return msgspec.structs.replace(
        preset,
        flags={**preset.flags, **waiting.flags},
        env={**preset.env, **waiting.env},
        source=Credit(url=source.url),
        notes="\n".join(IMPORT_NOTE + " ".join(problem.split()) for problem in imported.unresolved)[:10_000] or None,
    )


@on_host
def _with_files(config: Config, folder: Path | None) -> Config:
    """Expand `~` in paths, and resolve a relative one against the script's folder if the file is there."""

    def found(name: str, path: str) -> str:
        beside = folder and folder / path.replace("\\", "/")
        return os.path.normpath(beside) if beside and os.path.exists(beside) else path  # noqa: PTH110

    return with_paths(from_home(config), found)
