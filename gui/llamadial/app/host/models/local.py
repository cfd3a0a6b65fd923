"""The GGUF files on this PC, by name and by family: those that presets have used, and the library's."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from llamadial.app.host.settings import SETTINGS
from llamadial.base.files import is_file
from llamadial.models import library
from llamadial.models.quants import family_of
from llamadial.zoo.store import model_index

Repos = dict[Path, str | None]  # each file's repository, where that is known


class LocalFiles:
    """The GGUF files on this PC, read once.

    Folders are scanned only if the index has no answer, and names are in lower case.
    """

    def __init__(self) -> None:
        self.index = model_index.INDEX.load()

    def of_family(self, family: str, repo: str | None = None) -> list[Path]:
        """Return the files of one model's quants.

        With `repo`, leave out those that are known to be from another repository.
        """
        files = self._by_family.get(plain_name(family), {})
        return [path for path, its in files.items() if is_file(path) and not (repo and its and its != repo)]

    @cached_property
    def indexed(self) -> dict[str, Repos]:
        return _by_name({Path(name): repo for name, repo in reversed(self.index.files.items())})

    @cached_property
    def scanned(self) -> dict[str, Repos]:
        models = [model for model in library.scan(map(Path, SETTINGS.load().model_folders)) if not model.problem]
        return _by_name({path: model.repo for model in models for path in (model.path, model.projector) if path})

    @cached_property
    def _by_family(self) -> dict[str, Repos]:
        families: dict[str, Repos] = defaultdict(dict)
        for files in *self.indexed.values(), *self.scanned.values():
            for path, repo in files.items():
                families[plain_name(family_of(path.name))][path] = repo
        return families


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _by_name(files: Repos) -> dict[str, Repos]:
    names: dict[str, Repos] = defaultdict(dict)
    for path, repo in files.items():
        names[path.name.casefold()][path] = repo
    return names
