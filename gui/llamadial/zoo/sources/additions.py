"""The catalogue rows and scores that a source carries. They are data: each is checked, and a bad one is skipped."""

import datetime
import re
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.fit.ability.efforts import EFFORTS
from llamadial.fit.ability.scale import SCALE
from llamadial.models import catalogue
from llamadial.models.caches import REPO
from llamadial.models.catalogue import Additions, KnownModel
from llamadial.models.names import model_key
from llamadial.models.scores import Report
from llamadial.zoo.format import safe_yaml

T = TypeVar("T")
MARK = "llamadial-catalogue"
CATALOGUE_FILE = re.compile(rf"""(?m)^[ \t{{]*+["']?{MARK}["']?[ \t]*+:""")
MAX_MODELS, MAX_SCORES = 500, 10_000  # in one source
_SIZE_TOLERANCE = 0.05
_WORDS = {"true": True, "false": False}


def read_additions(
    texts: Mapping[str, str], source: str, earlier: Additions, job: Job
) -> tuple[Additions, dict[str, str]]:
    """Return the good rows and reports of these files, and why each other one was skipped, by its file and name.

    A row that has turned bad stays as it is in `earlier`. Raises `UserError` for a file that is broken as a whole, or
    for too many rows.
    """
    rows: list[tuple[str, str, Any]] = []
    reports: list[tuple[str, str, Any]] = []
    for file, text in texts.items():
        try:
            models, scores = _lists(text)
        except UserError as error:
            raise UserError(f"{file}: {error}") from error
        rows += [(file, _name(row, "name", index), row) for index, row in enumerate(models)]
        reports += [(file, _name(report, "title", index), report) for index, report in enumerate(scores)]
    if max(len(rows), len(reports)) > MAX_MODELS:
        raise UserError(f"The source holds more than the limit of {MAX_MODELS} models, or of as many reports.")
    added, problems = Additions(), {}
    taken = {model_key(name) for entry in catalogue.bundled() for name in (entry.name, entry.stem or entry.name)}
    for file, name, row in rows:
        job.report("Reading models")
        try:
            added.models.append(_model(row, source, taken, added))
        except UserError as error:
            problems[f"{file}: {name}"] = str(error)
    for file, name, report in reports:
        try:
            added.reports.append(_report(report, f"{file}: {name}", problems))
        except UserError as error:
            problems[f"{file}: {name}"] = str(error)
    skipped = {name for _, name, _ in rows} - {entry.name for entry in added.models}
    added.models += [entry for entry in earlier.models if entry.name in skipped]
    skipped = {name for _, name, _ in reports} - {report.title for report in added.reports}
    added.reports += [report for report in earlier.reports if report.title in skipped]
    if added.n_scores > MAX_SCORES:
        raise UserError(f"The source holds more than the limit of {MAX_SCORES:,} scores.")
    return added, problems


def _lists(text: str) -> tuple[list[Any], list[Any]]:
    tree = safe_yaml.load(text)
    if not isinstance(tree, dict) or tree.get(MARK) != "1":
        raise UserError(f"This release reads only catalogues that have the line “{MARK}: 1”.")
    models, scores = tree.get("models") or [], tree.get("scores") or []
    if not isinstance(models, list) or not isinstance(scores, list) or tree.keys() - {MARK, "models", "scores"}:
        raise UserError("A catalogue holds only a list of “models” and a list of “scores”.")
    return models, scores


def _name(row: Any, key: str, index: int) -> str:
    name = row.get(key) if isinstance(row, dict) else None
    return name[:96] if isinstance(name, str) and name.isprintable() else f"row {index + 1}"


def _model(row: Any, source: str, bundled_keys: set[str], added: Additions) -> KnownModel:
    """Return a checked catalogue row, or raise `UserError`.

    All its layouts are built here, so that none fails later.
    """
    entry = msgspec.structs.replace(_convert(_with_numbers(row), KnownModel), source=source)
    if bundled_keys & {model_key(entry.name), model_key(entry.stem or entry.name)}:
        raise UserError("The bundled catalogue has this model, and a source cannot replace it.")
    if any(entry.name.casefold() == other.name.casefold() for other in added.models):
        raise UserError("The source has this model twice.")
    if len(model_key(entry.name).split()) < 2:
        raise UserError("Its name must say which version or size it is, or it would stand for other models too.")
    if not (entry.repo and REPO.fullmatch(entry.repo)):
        raise UserError("Its “repo” must be a Hugging Face repository, written as owner/name.")
    if not entry.summary.isprintable():
        raise UserError("Its summary must be one line of text.")
    if entry.thinking not in (None, *EFFORTS):
        raise UserError(f"Its “thinking” must be one of {', '.join(EFFORTS)}.")
    if entry.default_quant not in entry.files or any(quant != quant.upper() for quant in entry.files):
        raise UserError("Its “files” must give the gigabytes of each quant, in capitals, the default one among them.")
    for quant, size in entry.quants.items():
        if abs(entry.layout(quant).size_bytes - size) > _SIZE_TOLERANCE * size:
            raise UserError(f"Its sizes cannot make a {quant} of {entry.files[quant]:g} GB.")
    if (projector := entry.projector()) and not projector.is_projector:
        raise UserError("Its “vision” is not a family of projectors.")
    return entry


def _report(fields: Any, name: str, problems: dict[str, str]) -> Report:
    """Return a checked report of scores. Benchmarks that cannot be used are left out, and noted in `problems`."""
    report = _convert(fields, Report)
    if report.date > datetime.date.today() + datetime.timedelta(days=1):
        raise UserError("Its date is in the future.")
    kept = {}
    for benchmark, scores in report.scores.items():
        if benchmark not in SCALE.benchmarks:
            problems[f"{name}: {benchmark}"] = "This benchmark is not on the scale of this release."
        elif SCALE.benchmarks[benchmark].percent and max(scores.values(), default=0) > 100:
            problems[f"{name}: {benchmark}"] = "Its scores are percentages, and one is above 100."
        elif not all(map(model_key, scores)):
            problems[f"{name}: {benchmark}"] = "One of its models has no name."
        elif scores:
            kept[benchmark] = scores
    if not kept:
        raise UserError("None of its scores can be used.")
    return msgspec.structs.replace(report, scores=kept)


def _with_numbers(tree: Any) -> Any:
    """Return the tree with integers and booleans converted, since `safe_yaml` reads every value as text."""
    if isinstance(tree, dict):
        return {key: value if key in ("summary", "parts") else _with_numbers(value) for key, value in tree.items()}
    if isinstance(tree, list):
        return list(map(_with_numbers, tree))
    if isinstance(tree, str):
        return int(tree) if re.fullmatch("[0-9]{1,18}", tree) else _WORDS.get(tree.lower(), tree)
    return tree


def _convert(fields: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        what, _, where = str(error).partition(" - at `")
        what = "this is not a valid name or shape" if "regex" in what else what[:1].lower() + what[1:200]
        place = f" at “{re.sub(r'^.*[$][.]?|`$', '', where)}”" if where else ""
        raise UserError(f"It is wrong{place}: {what}.") from error
