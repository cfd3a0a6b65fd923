"""Gathers what an estimate needs: the files that the flags name, and what this machine has taught."""

import re
from pathlib import Path
from urllib.parse import unquote

from llamadial.app.calibration.overheads import learnt_overheads
from llamadial.app.calibration.speeds import speed_factors
from llamadial.app.settings import SETTINGS
from llamadial.app.workers.known import known_workers
from llamadial.app.workers.machine import with_workers
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Machine
from llamadial.models import catalogue
from llamadial.models.caches import resolve_hf, resolve_hf_projector
from llamadial.models.layout import Layout, load_layout
from llamadial.models.quants import quant_of

FETCHED_AT_LAUNCH = (
    "llama-server fetches this model as it starts, so it cannot be priced. Download it, and give it to -m."
)
_HUB_FILE = re.compile(r"https?://(?:huggingface\.co|hf\.co)/([^/]+/[^/]+)/resolve/[^/]+/([^?#]+).*")


def hub_source(config: Config) -> tuple[str, str]:
    """The `repo[:quant]` and the file that -hf and -hff name, or an address on the hub given to -mu; or nothing."""
    if "hf-repo" not in config.flags and (address := _HUB_FILE.fullmatch(config.get("model-url"))):
        return address[1], unquote(address[2])
    return config.get("hf-repo"), config.get("hf-file")


def scenario_for(config: Config, machine: Machine, engine: Engine, model: Layout | None = None) -> Scenario:
    """Reads files, so it may block. `model` stands in for the one that the flags name. Workers are as last seen."""
    config = config.effective()
    machine = with_workers(machine, config, known_workers() if "rpc" in config.flags else {})
    model = model or _layout(config.get("model"), *hub_source(config))
    if model is None and config.names_model:
        raise UserError(FETCHED_AT_LAUNCH)
    if model is None:
        raise UserError("The flags name no model. Give its file with -m, or its repository with -hf.")
    return Scenario(
        model,
        machine,
        engine,
        projector=_projector(config),
        draft=_layout(config.get("spec-draft-model"), config.get("spec-draft-hf")),
        margin_mib=SETTINGS.load().margin_mib,
        overheads=learnt_overheads(machine.backend),
        speed_factors={} if machine.hypothetical else speed_factors(),
    )


def readable_scenario(config: Config, machine: Machine, engine: Engine, model: Layout) -> tuple[Scenario, str]:
    """Without a projector or a draft that cannot be read, and with the reason for that."""
    no_projector, no_draft = {"mmproj-auto": False}, dict.fromkeys(groups.DRAFT)
    problem = ""
    for left_out in {}, no_projector, no_draft:
        try:
            return scenario_for(config.with_flags(left_out), machine, engine, model), problem
        except UserError as error:
            problem = problem or str(error)
    return scenario_for(Config(), machine, engine, model), problem


def _layout(path: str, repo: str, file: str = "") -> Layout | None:
    """A repository that is not downloaded yet is priced from the catalogue, approximately."""
    if path and (not repo or Path(path).is_file()):
        return load_layout(Path(path))
    if not repo:
        return None
    if local := resolve_hf(repo, file or None):
        return load_layout(local)
    if entry := catalogue.match(f"{repo} {file}"):
        return entry.layout(quant_of(file or repo.partition(":")[2]))
    raise UserError(f"{repo} is not downloaded yet, so its memory cannot be worked out. Download it first.")


def _projector(config: Config) -> Layout | None:
    """-hf loads the repository's projector without being asked."""
    if not config.enabled("mmproj-auto", True):
        return None
    if path := config.get("mmproj"):
        return load_layout(Path(path))
    repo, file = config.get("hf-repo"), config.get("hf-file")
    if not repo:
        return None
    if local := resolve_hf_projector(repo, file or None):
        return load_layout(local)
    entry = None if resolve_hf(repo, file or None) else catalogue.match(f"{repo} {file}")
    return entry.projector() if entry else None
