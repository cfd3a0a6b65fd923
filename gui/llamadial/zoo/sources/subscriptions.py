"""Subscriptions to other people's zoos. Each is read from its last good copy, which is one file, replaced whole."""

import contextlib
import hashlib
import time
from pathlib import Path
from typing import Literal

import msgspec

from llamadial import paths
from llamadial.base.files import reason, write_atomic
from llamadial.base.jobs import Job
from llamadial.base.stored import StoredFile, resource
from llamadial.errors import UserError
from llamadial.models.catalogue import ADDED, Additions
from llamadial.zoo.format.listing import BUNDLED, MINE, Entry, Listing
from llamadial.zoo.format.preset import load_preset
from llamadial.zoo.sources import fetching
from llamadial.zoo.sources.fetching import Kind


class Source(msgspec.Struct):
    name: str
    location: str
    kind: Kind
    refreshed: float | None = None  # when its copy was made
    count: int = 0  # good presets in that copy
    skipped: int = 0  # bad files and rows in it
    problem: str | None = None  # why the last refresh failed
    models: int = 0  # catalogue rows in the copy
    scores: int = 0

    @property
    def status(self) -> str:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.refreshed))
        skipped = f", {self.skipped:,} skipped" if self.skipped else ""
        counts = {"preset": self.count, "model": self.models, "score": self.scores}
        held = ", ".join(f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items() if n) or "0 presets"
        copy = f"{held}{skipped}, as of {when}"
        return f"{self.problem} The last good copy is used: {copy}." if self.problem else copy


class KnownCollection(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    location: str
    about: str


class Subscriptions(msgspec.Struct):
    sources: list[Source] = []


class _Copy(msgspec.Struct):
    version: Literal[1]
    texts: dict[str, str]  # each preset's YAML, by its file
    problems: dict[str, str]  # why a file could not be read at all, or a catalogue row was skipped


SOURCES = StoredFile("sources.json", Subscriptions, of_host=False)
_known: dict[Path, tuple[float | None, Listing]] = {}  # each copy as it was last read


def suggestions() -> list[KnownCollection]:
    """Return the known collections that the user does not subscribe to."""
    taken = {source.location for source in SOURCES.load().sources}
    return [known for known in resource("collections.yaml", list[KnownCollection]) if known.location not in taken]


def subscribe(location: str, name: str | None = None, kind: Kind | None = None, job: Job | None = None) -> Source:
    """Add a source, if it can be read now and holds a preset, a model or a score."""
    if known := next((one for one in suggestions() if one.location == location.strip()), None):
        name = name or known.name
    location, kind = fetching.parse_location(location.strip(), kind)
    source = Source(" ".join((name or "").split()) or fetching.name_of(location), location, kind)
    _refuse_duplicate(source, SOURCES.load())
    _fetch(source, job or Job())
    with SOURCES.edit() as subscriptions:
        _refuse_duplicate(source, subscriptions)
        subscriptions.sources.append(source)
    return source


def refresh(name: str, job: Job | None = None) -> Source:
    """Fetch a source again and return it. After a failure the last good copy stays, and `problem` tells the cause."""
    source = _find_source(name, SOURCES.load())
    try:
        _fetch(source, job or Job())
    except UserError as error:
        source.problem = str(error)
    with SOURCES.edit() as subscriptions:
        subscriptions.sources = [source if one.location == source.location else one for one in subscriptions.sources]
    return source


def unsubscribe(name: str) -> None:
    with SOURCES.edit() as subscriptions:
        source = _find_source(name, subscriptions)
        subscriptions.sources.remove(source)
    with contextlib.suppress(OSError):
        _copy_path(source).unlink()
    _keep_additions(source, Additions())


def listings(job: Job | None = None) -> dict[str, Listing]:
    """Return each source's presets from its stored copy, without going online."""
    return {source.name: _listing(source, job or Job()) for source in SOURCES.load().sources}


def _fetch(source: Source, job: Job) -> None:
    from llamadial.zoo.sources.additions import read_additions  # it loads the scale of ability

    collected = fetching.fetch(source.location, source.kind, job)
    earlier = ADDED.load().sources.get(_copy_path(source).stem, Additions())
    added, skipped = read_additions(collected.catalogues, source.name, earlier, job)
    copy = _Copy(1, collected.texts, collected.problems | skipped)
    found = _parse_copy(copy, source.name, job)
    if not (found.entries or added.models or added.reports):
        first = next((f" {file}: {problem}" for file, problem in found.problems.items()), "")
        raise UserError(
            f"“{source.name}” holds no preset, and no llama-server configuration that names a model.{first}"
        )
    write_atomic(_copy_path(source), msgspec.json.encode(copy))
    _keep_additions(source, added)
    source.refreshed, source.problem = time.time(), None
    source.models, source.scores = len(added.models), added.n_scores
    source.count, source.skipped = len(found.entries), len(found.problems)
    _known[_copy_path(source)] = source.refreshed, found


def _keep_additions(source: Source, added: Additions) -> None:
    """Replace what the source adds to the catalogue. Most sources add nothing, and then no file is written."""
    key, adds = _copy_path(source).stem, bool(added.models or added.reports)
    if adds or key in ADDED.load().sources:
        with ADDED.edit() as kept:
            kept.sources[key] = added
            if not adds:
                del kept.sources[key]


def _listing(source: Source, job: Job) -> Listing:
    path = _copy_path(source)
    if path not in _known or _known[path][0] != source.refreshed:
        try:
            copy = msgspec.json.decode(path.read_bytes(), type=_Copy)
        except (OSError, ValueError, RecursionError) as error:
            cause = reason(error) if isinstance(error, OSError) else "it is damaged"
            return Listing(problems={"its copy": f"It cannot be read: {cause}. Refresh the source."})
        _known[path] = source.refreshed, _parse_copy(copy, source.name, job)
    return _known[path][1]


def _parse_copy(copy: _Copy, name: str, job: Job) -> Listing:
    listing = Listing(problems=dict(copy.problems))
    for file, text in copy.texts.items():
        job.report("Reading presets")
        try:
            listing.entries.append(Entry(load_preset(text), name))
        except UserError as error:
            listing.problems[file] = str(error)
    return listing


def _copy_path(source: Source) -> Path:
    return paths.home() / "sources" / f"{hashlib.sha256(source.location.encode()).hexdigest()[:16]}.json"


def _find_source(name: str, subscriptions: Subscriptions) -> Source:
    for source in subscriptions.sources:
        if source.name.casefold() == name.casefold():
            return source
    raise UserError(f"There is no source named “{name}”.")


def _refuse_duplicate(new: Source, subscriptions: Subscriptions) -> None:
    for source in subscriptions.sources:
        if source.location == new.location:
            raise UserError(f"You already subscribe to that, as “{source.name}”.")
    if new.name.casefold() in map(str.casefold, (MINE, BUNDLED, *(source.name for source in subscriptions.sources))):
        raise UserError(f"The name “{new.name}” is taken. Give the source another.")
