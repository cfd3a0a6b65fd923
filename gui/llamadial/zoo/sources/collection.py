"""The presets in a folder of any kind of file: our own format as it is, and all else through the importers."""

import contextlib
import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from llamadial.base.files import is_file, is_folder, read_bytes
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, tokens_text
from llamadial.config import groups
from llamadial.errors import UserError
from llamadial.models.quants import stem_of
from llamadial.zoo.format.listing import MAX_FILES
from llamadial.zoo.format.preset import Credit, Preset, dump_preset
from llamadial.zoo.format.preset_text import MAX_BYTES
from llamadial.zoo.importers import NoConfiguration, decoded, read_configs
from llamadial.zoo.importers.launches import SERVER
from llamadial.zoo.importers.presets import stranger_preset
from llamadial.zoo.sources.additions import CATALOGUE_FILE, MARK
from llamadial.zoo.sources.credit import Credits

MAX_TEXT = 64 * MIB  # of all the files that may hold a configuration
MAX_SECONDS = 120
_READABLE = re.compile(
    r"(?i)[^.]+|.*\.(ya?ml|json|toml|ini|conf|env|kcpps|md|txt|sh|bash|zsh|command|bat|cmd|psm?1|service|container"
    r"|py|nix|mk)|.*(docker|container|model|make)file.*"
)
_NOT_CONFIGURATIONS = re.compile(
    r"(?i)\.(?!config$).*|tests?|fixtures|results.*|logs|node_modules|venv|test[-_].*|change(s|log).*"
)
_OWN_FORMAT = re.compile(r"""(?im)^[ \t{]*+["']?llamadial["']?[ \t]*+:""")
_NAMES_A_MODEL = re.compile(r"(?i)\.gguf|-gguf[]:\"']|\s-hfr?\s|hf[-_]?repo|\bhf\s*=|hf\.co/|llamadial:")
_PLACEHOLDER = re.compile(
    r"(?i)((your|my|some|the|main|ggml)[-_]?)?(model|file|path)([-_]?(name|file|[0-9ab]))?|.{0,2}|.*[*<…].*"
)
_INCIDENTAL = ("host", "port", "alias")  # presets that differ only in these flags count as one


@dataclass
class Collected:
    texts: dict[str, str] = field(default_factory=dict)  # each preset's YAML, by its file
    problems: dict[str, str] = field(default_factory=dict)  # by file
    catalogues: dict[str, str] = field(default_factory=dict)  # the text of each file of models and scores


def collect(folder: Path, location: str, job: Job, committer: str = "") -> Collected:
    """Return the presets and catalogues in a folder, skipping files with no configuration that names a model."""
    if not is_folder(folder):
        raise UserError(f"The folder {folder} is not there.")
    collected, credits, total = Collected(), Credits(folder, location, committer), 0
    twins: dict[str, list[Preset]] = {}
    deadline = time.monotonic() + MAX_SECONDS
    for path in _files(folder, job):
        job.report("Reading presets")
        name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        is_yaml, text = path.suffix.lower() in (".yaml", ".yml"), ""
        try:
            text = decoded(read_bytes(path, MAX_BYTES), path.name)
            if is_yaml and CATALOGUE_FILE.search(text):
                collected.catalogues[name] = text
            elif is_yaml and _OWN_FORMAT.search(text):
                collected.texts[name] = text
            elif _NAMES_A_MODEL.search(text):
                for preset in _presets_in(text, path.name, credits.of(path, text)):
                    twins.setdefault(_duplicate_key(preset), []).append(preset)
            else:
                text = ""
        except NoConfiguration:
            pass
        except UserError as error:
            if is_yaml and not text and _begins_a_catalogue(path):
                raise UserError(f"{name}: {error}") from error
            if is_yaml and (not text or re.search(SERVER, text)):
                collected.problems[name] = str(error)
        total += len(text)
        if total > MAX_TEXT or len(twins) + len(collected.texts) > MAX_FILES:
            raise UserError(
                f"The source holds more than the limits of {MAX_FILES:,} presets and {MAX_TEXT // MIB} MiB."
            )
        if time.monotonic() > deadline:
            raise UserError(f"The source was not read within the limit of {MAX_SECONDS} seconds. Try a part of it.")
    for preset in _with_unique_names([_merge_duplicates(*same) for same in twins.values()]):
        job.report("Reading presets")
        collected.texts[f"{preset.source.file}: {preset.name}"] = dump_preset(preset)
    return collected


def _files(folder: Path, job: Job) -> list[Path]:
    """Return the files that may hold a configuration, prose last, so that a script is credited before its README."""
    found: list[Path] = []
    for count, (parent, folders, names) in enumerate(os.walk(folder)):
        job.report("Reading presets")
        folders[:] = sorted(name for name in folders if not _NOT_CONFIGURATIONS.fullmatch(name))
        wanted = (name for name in sorted(names) if _READABLE.fullmatch(name) and not _is_skipped(name))
        found += filter(is_file, map(Path(parent).joinpath, wanted))
        if max(len(found), count) > 2 * MAX_FILES:
            raise UserError(f"The source holds more than the limit of {2 * MAX_FILES:,} files.")
    return sorted(found, key=lambda path: path.suffix.lower() in (".md", ".txt"))


def _begins_a_catalogue(path: Path) -> bool:
    """Return whether a file that could not be read starts like a catalogue.

    Such a file fails the whole refresh, so that its last good copy stays.
    """
    with contextlib.suppress(OSError), path.open("rb") as file:
        return MARK.encode() in file.read(4096).replace(b"\0", b"")
    return False


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or (bool(_NOT_CONFIGURATIONS.fullmatch(name)) and not name.endswith((".yaml", ".yml")))


def _presets_in(text: str, filename: str, credit: Credit) -> Iterator[Preset]:
    for imported in read_configs(text, filename):
        preset = imported.preset or stranger_preset(imported)
        if imported.preset:
            yield replace(preset, source=preset.source if preset.source != Credit() else credit)
        elif preset.flags and not _PLACEHOLDER.fullmatch(_model_name(preset)):
            context = preset.config.integer("ctx-size", 0)
            title = _model_name(preset)[:120] + (f" at {tokens_text(context)}" if context > 0 else "")
            own = None if imported.name.casefold().startswith(_model_name(preset).casefold()) else imported.name
            yield replace(_with_default_fit(preset), name=title, source=replace(credit, title=own))


def _with_default_fit(preset: Preset) -> Preset:
    """Return the preset with `--fit on` if it states no placement.

    That is llama-server's default, which its author relied on. Our launch would otherwise put every layer on the card.
    """
    config = preset.config
    placed = config.only(groups.PLACEMENT).flags.items() - {("n-gpu-layers", "auto"), ("n-gpu-layers", "-1")}
    if placed or "fit" in config.flags or preset.build.fork:
        return preset
    return replace(preset, flags=dict(config.with_flags({"fit": "on"}).flags))


def _model_name(preset: Preset) -> str:
    model = preset.model
    repo = re.sub(r"(?i)^.*/|[-_.]gguf\b", "", model.repo or "")
    quant = "" if repo.endswith(model.quant or "") else model.quant
    return stem_of(model.file) if model.file else "-".join(filter(None, (repo, quant)))


def _duplicate_key(preset: Preset) -> str:
    flags = preset.config.without(_INCIDENTAL).flags
    return repr((preset.files, sorted(flags.items()), sorted(preset.env.items())))


def _merge_duplicates(first: Preset, *others: Preset) -> Preset:
    files = list(dict.fromkeys(one.source.file or "" for one in others if one.source.file != first.source.file))
    also = f"The same settings are in {', '.join(files[:5])}{' and more' if len(files) > 5 else ''}." if files else None
    return replace(first, notes="\n".join(filter(None, (also, first.notes)))[:10_000] or None)


def _with_unique_names(presets: list[Preset]) -> Iterator[Preset]:
    """Yield the presets with unique names, adding a file's path, the preset's own title or a number where needed."""
    namesakes, seen = defaultdict[str, list[Preset]](list), Counter[str]()
    for preset in presets:
        namesakes[preset.name.casefold()].append(preset)
    for group in namesakes.values():
        paths = [PurePosixPath(preset.source.file or "-").with_suffix("").parts for preset in group]
        shared = set(paths[0]).intersection(*paths)
        labels = [" ".join([part for part in path if part not in shared][-2:]) for path in paths]
        if len(set(labels)) < len(group):
            labels = [preset.source.title or label for preset, label in zip(group, labels, strict=True)]
        for preset, label in zip(group, labels, strict=True):
            name = ", ".join(filter(None, (preset.name, label)))[:190]
            seen[name.casefold()] += 1
            yield replace(preset, name=name if seen[name.casefold()] == 1 else f"{name} ({seen[name.casefold()]})")
