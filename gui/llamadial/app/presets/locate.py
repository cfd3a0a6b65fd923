"""Finding a preset's model, projector and draft among the files on this PC."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from llamadial.app.host.models.local import LocalFiles, plain_name
from llamadial.base import host
from llamadial.base.files import is_file
from llamadial.base.host import on_host
from llamadial.errors import UserError
from llamadial.models import caches, catalogue, library
from llamadial.models.layout import load_layout
from llamadial.models.quants import family_of, quant_of
from llamadial.zoo.format.identity import FLAGS, Role, file_flags
from llamadial.zoo.format.preset import ModelFile, Preset
from llamadial.zoo.store import model_index


@dataclass(frozen=True)
class MissingFile:
    """A missing file that a preset needs, and the ways to get it."""

    role: Role
    relatives: list[Path]
    download: dict[str, str]  # the result of `hub_flags`


class Finder:
    """Finds presets' files on this PC. It scans once and caches its answers, so use one for many presets."""

    def __init__(self) -> None:
        # A remote host's answers, by each preset's `id`.
        self._told: dict[int, tuple[Preset, dict[Role, Path | None]]] = {}
        self._found: dict[tuple[ModelFile, Path | None], Path | None] = {}

    @cached_property
    def _files(self) -> LocalFiles:
        return LocalFiles()

    def ask_ahead(self, presets: Sequence[Preset]) -> None:
        """If the host is remote, fetch its answers for many presets in one round trip."""
        if host.other() and (new := [one for one in presets if id(one) not in self._told]):
            self._told |= {id(one): (one, files) for one, files in zip(new, _files_of(new), strict=False)}

    def files(self, preset: Preset) -> dict[Role, Path | None]:
        """Return the path of each of the preset's files by role, with None for each that is missing."""
        self.ask_ahead([preset])
        if host.other():
            return self._told[id(preset)][1]
        found: dict[Role, Path | None] = {}
        for role, file in preset.files.items():
            model = found.get("model")
            if (path := _saved_path(preset, role)) is None:
                if (file, model) not in self._found:
                    self._found[file, model] = self._search(file, role, model)
                path = self._found[file, model]
            found[role] = path
        return found

    def flags(self, preset: Preset) -> dict[str, str]:
        """Return the flags that name the files that were found.

        The flags that were saved are reused while they still work.
        """
        flags: dict[str, str] = {}
        for role, path in self.files(preset).items():
            if preset.local and _saved_path(preset, role):
                flags |= preset.local.models[role][1]
            elif path:
                flags[FLAGS[role][0]] = str(path)
        return flags

    def relatives(self, preset: Preset) -> list[Path]:
        """Return other files of the preset's model, such as other quants, with the nearest in bits per weight first."""
        if host.other():
            return _relatives_of(preset)
        file, entry = preset.model, catalogue_entry(preset)
        names = _families(entry) if entry else set()
        kin = {path for family in names | {_family(file)} for path in self._files.of_family(family)}
        bits = _bits(file.quant or quant_of(file.file or ""))
        usable = (path for path in kin if not _needs_mtp(preset) or _has_mtp(path))
        return sorted(usable, key=lambda path: (abs(_bits(quant_of(path.name)) - bits), path))

    def _search(self, file: ModelFile, role: Role, model: Path | None) -> Path | None:
        chosen = self._files.index.located.get(_key(file, model))
        if chosen and not is_file(chosen):
            chosen = None
        if chosen and (not file.file or Path(chosen).name == file.file):
            return Path(chosen)
        exact = self._companion(file, role, model) if role != "model" else self._exact(file)
        return exact or (Path(chosen) if chosen else None)

    def _exact(self, file: ModelFile) -> Path | None:
        if not file.file:
            if file.repo and (cached := caches.resolve_hf(f"{file.repo}:{file.quant or ''}")):
                return cached
            kin = self._files.of_family(_family(file))
            return next((path for path in kin if not file.quant or quant_of(path.name) == file.quant.upper()), None)
        name = file.file.casefold()
        return _best_match(file, self._files.indexed.get(name, {})) or _best_match(
            file, self._files.scanned.get(name, {})
        )

    def _companion(self, file: ModelFile, role: Role, model: Path | None) -> Path | None:
        """Return the path of a projector or a draft, if it is found.

        Many projectors share a name like `mmproj-F16.gguf`, so such a name is accepted only in the model's own folder.
        """
        if model and file.file and (beside := _best_match(file, {model.parent / file.file: None})):
            return beside
        telling = file.size or file.repo or _family(file).replace("mmproj", "").replace("model", "")
        if telling and (exact := self._exact(file)):
            return exact
        return library.projector_for(model) if model and role == "projector" else None


@on_host
def _files_of(presets: list[Preset]) -> list[dict[Role, Path | None]]:
    return list(map(Finder().files, presets))


@on_host
def _relatives_of(preset: Preset) -> list[Path]:
    return Finder().relatives(preset)


@on_host
def first_missing_file(preset: Preset) -> MissingFile | None:
    finder = Finder()
    files = finder.files(preset)
    if (role := next((role for role, path in files.items() if path is None), None)) is None:
        return None
    return MissingFile(role, finder.relatives(preset) if role == "model" else [], hub_flags(preset, role))


def hub_flags(preset: Preset, role: Role) -> dict[str, str]:
    """Return the `hf-repo` and `hf-file` flags that download a role's file, or nothing if its source is unknown.

    A projector is downloaded with its model.
    """
    file = preset.files["model" if role == "projector" else role]
    repo, quant = file.repo, file.quant or quant_of(file.file or "")
    entry = None if repo or role == "draft" else catalogue_entry(preset)
    # A fine-tune is not in its base model's repository, and a catalogue entry that a source added is not trusted for
    # others' presets.
    if entry and not entry.source and _family(file) in _families(entry):
        repo = entry.repo
    if not repo:
        return {}
    return (
        {"hf-repo": repo, "hf-file": file.file}
        if file.repo and file.file
        else {"hf-repo": f"{repo}:{quant}" if quant else repo}
    )


@on_host
def assign(preset: Preset, role: Role, path: Path) -> None:
    """Use this file from now on for every preset that names the same one, for as long as the original is missing."""
    if load_layout(path).is_projector != (role == "projector"):
        raise UserError(f"{path.name} is {'not a projector' if role == 'projector' else 'a projector, not a model'}.")
    model = None if role == "model" else Finder().files(preset)["model"]
    model_index.assign(_key(preset.files[role], model), path)


def catalogue_entry(preset: Preset) -> catalogue.KnownModel | None:
    file = preset.model
    names = file.name, file.repo, file.file, "MTP" if _needs_mtp(preset) else ""
    return catalogue.match(" ".join(filter(None, names)))


@on_host
def path_in(role: Role, flags: dict[str, str]) -> Path | None:
    """Return the file on this PC that a role's flags name, or None if it is not there."""
    path, spec, hub_file = file_flags(role, flags)
    if spec:
        return caches.resolve_hf(spec, hub_file or None)
    return Path(path) if is_file(path) else None


def _needs_mtp(preset: Preset) -> bool:
    return "mtp" in preset.flags.get("spec-type", "") and preset.draft is None


def _has_mtp(path: Path) -> bool:
    try:
        return load_layout(path).has_mtp
    except UserError:
        return False


def _saved_path(preset: Preset, role: Role) -> Path | None:
    file, flags = preset.local.models.get(role, (None, {})) if preset.local else (None, {})
    return path_in(role, flags) if file == preset.files[role] else None


def _best_match(file: ModelFile, paths: dict[Path, str | None]) -> Path | None:
    """Return the first of these same-named files that has the right size or, if no size is known, is not from another
    repository.
    """
    for path in filter(is_file, paths):
        other_repo = file.repo and paths[path] and str(paths[path]).casefold() != file.repo.casefold()
        if model_index.size_of(path) == file.size if file.size else not other_repo:
            return path
    return None


def _key(file: ModelFile, model: Path | None) -> str:
    parts = file.name, file.repo, file.file, file.quant, file.size, model and model.name
    return "|".join(str(part or "") for part in parts)


def _family(file: ModelFile) -> str:
    repo_name = re.sub(r"(?i)^.*/|[-_.]gguf$", "", file.repo or "")
    return plain_name(family_of(file.file) if file.file else file.name or repo_name)


def _families(entry: catalogue.KnownModel) -> set[str]:
    return {plain_name(entry.name), plain_name(entry.stem or entry.name)}


def _bits(quant: str | None) -> int:
    digits = re.search(r"[0-9]+", quant or "")
    return int(digits[0]) if digits else 4
