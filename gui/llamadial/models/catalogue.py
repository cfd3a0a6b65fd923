"""The models that can be estimated before a download: the bundled ones, and those that subscribed sources add."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated

import msgspec

from llamadial.base.stored import StoredFile, resource
from llamadial.models.architectures import LEAST_BUILDS
from llamadial.models.blocks import MAX_BLOCKS
from llamadial.models.families import Family, Name, Size, family_named, header_of, mix_of
from llamadial.models.header_cache import Stamp, stamp_of
from llamadial.models.layout import Layout, layout_of
from llamadial.models.names import name_words
from llamadial.models.requantize import mixed_tensors
from llamadial.models.scores import Report, bundled_reports

_APPROXIMATE = ("This model is from the catalogue, not from a file; a download may differ by a few percent.",)
_GB = 10**9
_KEPT_MATCHES = 4096

Gigabytes = Annotated[float, msgspec.Meta(ge=0.01, le=10_000)]


class KnownModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A row of the catalogue. `resources/catalogue.yaml` explains the fields."""

    name: Name
    default_quant: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{0,32}\Z")]
    summary: Annotated[str, msgspec.Meta(max_length=300)]
    family: Name | Family
    sizes: Annotated[dict[Name, Size], msgspec.Meta(max_length=100)]
    repo: str | None = None
    stem: Name | None = None
    vision: Name | None = None
    tied: bool = False
    pattern: Annotated[str, msgspec.Meta(max_length=MAX_BLOCKS)] = ""
    files: Annotated[dict[Name, Gigabytes], msgspec.Meta(max_length=16)] = {}
    build: Annotated[int, msgspec.Meta(ge=1, lt=10**6)] | None = None
    thinking: Name | None = None
    base: Name | None = None
    source: str = ""  # the name of the subscribed source that it came from; empty for a bundled row

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def chats(self) -> bool:
        return "pooling" not in self.sizes

    @property
    def quants(self) -> dict[str, int]:
        """The bytes of each published file that is worth running, by quant, from small to large."""
        return {quant: round(size * _GB) for quant, size in sorted(self.files.items(), key=lambda file: file[1])}

    @property
    def n_params(self) -> int:
        return _n_params(self)

    @property
    def architecture(self) -> str:
        return _family(self).architecture

    @property
    def least_build(self) -> int | None:
        """The earliest upstream build of llama.cpp that is known to load it."""
        return self.build or LEAST_BUILDS.get(self.architecture)

    @property
    def provenance(self) -> str:
        """For a source's row, the sentence to show before a download; otherwise empty."""
        named = f"The source “{self.source}” names the repository {self.repo} for {self.name}."
        return named if self.source and self.repo else ""

    def file_name(self, quant: str | None = None) -> str:
        """Return what its file is likely to be called; a large one is published in shards."""
        return f"{self.stem or self.name}-{quant or self.default_quant}.gguf"

    def layout(self, quant: str | None = None) -> Layout:
        """Return a layout as large as the published file. Raises `UserError` for a quant whose size is unknown."""
        return _quantized_layout(self, (quant or self.default_quant).upper())

    def projector(self) -> Layout | None:
        return _projector(self)


class Additions(msgspec.Struct):
    """The checked rows and scores of one subscribed source."""

    models: list[KnownModel] = []
    reports: list[Report] = []

    @property
    def n_scores(self) -> int:
        return sum(len(scores) for report in self.reports for scores in report.scores.values())


class _Added(msgspec.Struct):
    sources: dict[str, Additions] = {}


ADDED = StoredFile("catalogue.json", _Added, of_host=False)


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The rows and scores at one moment. Its methods read no files."""

    entries: tuple[KnownModel, ...]
    added_reports: tuple[Report, ...] = ()
    _matches: dict[str, KnownModel | None] = field(default_factory=dict, init=False, repr=False)

    @property
    def reports(self) -> tuple[Report, ...]:
        return *bundled_reports(), *self.added_reports

    def match(self, text: str) -> KnownModel | None:
        """Return the row that a file, repository or model name stands for. A fine-tune gives the one it came from."""
        if len(self._matches) > _KEPT_MATCHES:
            self._matches.clear()
        if (found := self._matches.get(text)) is None and text not in self._matches:
            words = f" {' '.join(name_words(text))} "
            named = [entry for entry in self.entries if _is_named(entry.name, words)]
            found = self._matches[text] = max(named, key=lambda entry: len(entry.name), default=None)
        return found


def current() -> Catalogue:
    """Return the catalogue. It is the same object until a source is added, refreshed or removed."""
    return _catalogue(ADDED.path, stamp_of(ADDED.path))


def entries() -> tuple[KnownModel, ...]:
    return current().entries


def match(text: str) -> KnownModel | None:
    return current().match(text)


@cache
def bundled() -> tuple[KnownModel, ...]:
    return resource("catalogue.yaml", tuple[KnownModel, ...])


@lru_cache(maxsize=1)
def _catalogue(path: Path, stamp: Stamp | None) -> Catalogue:
    """Build the catalogue. Of two rows with one name, the bundled one or the earlier source's is kept."""
    sources = list(ADDED.load().sources.values()) if stamp else []
    rows: dict[str, KnownModel] = {}
    for entry in (*bundled(), *(entry for added in sources for entry in added.models)):
        rows.setdefault(entry.name.casefold(), entry)
    return Catalogue(tuple(rows.values()), tuple(report for added in sources for report in added.reports))


def _is_named(name: str, words: str) -> bool:
    """Return whether `words` contain the whole name.

    `MTP` may stand anywhere, and a further size after the name, as in `27B-A3B`, makes it another model.
    """
    wanted = _padded_words(name)
    whole = wanted in words and re.search(rf"{wanted}(?!a \d+ b |reap )", words)
    return bool(whole) and (" mtp " in words or not name.endswith("-MTP"))


@cache
def _padded_words(name: str) -> str:
    return f" {' '.join(name_words(name.removesuffix('-MTP')))} "


def _family(entry: KnownModel) -> Family:
    return family_named(entry.family) if isinstance(entry.family, str) else entry.family


@lru_cache(maxsize=512)
def _quantized_layout(entry: KnownModel, quant: str) -> Layout:
    whole = _unquantized_layout(entry)
    tensors = mixed_tensors(whole, mix_of(_family(entry), quant), entry.quants.get(quant))
    return whole.retyped(f"{entry.name}-{quant}", quant, tensors)


@lru_cache(maxsize=128)
def _unquantized_layout(entry: KnownModel) -> Layout:
    family = _family(entry)
    header = header_of(family, entry.sizes, [*family.ends, *([] if entry.tied else ["output"])], entry.pattern)
    return layout_of([header], f"{entry.name}-F16", _APPROXIMATE)


@lru_cache(maxsize=4096)
def _n_params(entry: KnownModel) -> int:
    return _unquantized_layout(entry).n_params


@lru_cache(maxsize=128)
def _projector(entry: KnownModel) -> Layout | None:
    if entry.vision is None:
        return None
    family = family_named(entry.vision)
    header = header_of(family, {"projection": _unquantized_layout(entry).n_embd}, family.ends)
    return layout_of([header], f"mmproj-{entry.name}-F16", _APPROXIMATE)
