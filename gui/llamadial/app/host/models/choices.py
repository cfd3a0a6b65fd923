"""The models that can be opened by name: the library's, and then the catalogue's."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from llamadial.app.host.models.quants import catalogue_flags
from llamadial.app.host.settings import SETTINGS
from llamadial.base.host import on_host
from llamadial.base.units import MIB, size_text
from llamadial.models import catalogue, library
from llamadial.models.quants import stem_of
from llamadial.zoo.store import model_index


class ModelChoice(NamedTuple):
    name: str
    note: str
    flags: dict[str, str]


@on_host
def model_choices() -> list[ModelChoice]:
    """Return the models in the library, followed by those in the catalogue. This blocks."""
    here = library.scan(map(Path, SETTINGS.load().model_folders), opened=model_index.opened())
    return [
        *(
            ModelChoice(stem_of(one.path.name), size_text(one.size / MIB), {"model": str(one.path)})
            for one in here
            if not one.problem
        ),
        *(ModelChoice(one.name, _note(one), catalogue_flags(one)) for one in catalogue.entries()),
    ]


def _note(entry: catalogue.KnownModel) -> str:
    return f"{entry.repo}, named by {entry.source}" if entry.source else "try without downloading"


def matching(choices: Iterable[ModelChoice], search: str) -> list[ModelChoice]:
    return [one for one in choices if all(word in one.name.casefold() for word in search.casefold().split())]
