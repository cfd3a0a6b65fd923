"""Gathers what an estimate needs: the files that the flags name, and this machine's calibration."""

from pathlib import Path

from llamadial.app.host.calibration.overheads import learnt_overheads
from llamadial.app.host.calibration.speeds import speed_factors
from llamadial.app.host.models.hub_source import FETCHED_AT_LAUNCH, hub_source
from llamadial.app.host.settings import SETTINGS
from llamadial.app.host.workers.known import known_workers
from llamadial.app.host.workers.machine import with_workers
from llamadial.base.files import is_file
from llamadial.base.host import on_host
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.drafting import draft_repo_methods, sidecar_methods, wanted_sidecars
from llamadial.fit.engine import Engine
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Machine
from llamadial.models import catalogue
from llamadial.models.caches import resolve_hf, resolve_hf_draft, resolve_hf_projector
from llamadial.models.layout import Layout, load_layout
from llamadial.models.quants import quant_of
from llamadial.models.stand_in import stand_in_head


@on_host
def scenario_for(config: Config, machine: Machine, engine: Engine, model: Layout | None = None) -> Scenario:
    """Return the scenario for a configuration. This reads files, so it may block.

    `model` is used instead of the one that the flags name. RPC workers are taken as they were last seen.
    """
    config = config.effective()
    machine = with_workers(machine, config, known_workers() if "rpc" in config.flags else {})
    # -hf wins over -m, but beside -mu it says where the download goes: `common_models_handler_apply`.
    model = model or _layout("" if "hf-repo" in config.flags else config.get("model"), *hub_source(config))
    if model is None and config.names_model:
        raise UserError(FETCHED_AT_LAUNCH)
    if model is None:
        raise UserError("The flags name no model. Give its file with -m, or its repository with -hf.")
    return Scenario(
        model,
        machine,
        engine,
        projector=_projector(config),
        draft=_draft(config, model),
        margin_mib=SETTINGS.load().margin_mib,
        overheads=learnt_overheads(machine.backend),
        speed_factors={} if machine.hypothetical else speed_factors(),
    )


@on_host
def readable_scenario(config: Config, machine: Machine, engine: Engine, model: Layout) -> tuple[Scenario, str]:
    """Return the scenario, leaving out a projector or a draft that cannot be read, and the reason or ""."""
    no_projector, no_draft = {"mmproj-auto": False}, dict.fromkeys(groups.DRAFT)
    problem = ""
    for left_out in {}, no_projector, no_draft:
        try:
            return scenario_for(config.with_flags(left_out), machine, engine, model), problem
        except UserError as error:
            problem = problem or str(error)
    return scenario_for(Config(), machine, engine, model), problem


def _layout(path: str, repo: str, file: str = "") -> Layout | None:
    """Return the layout of a file or a repository.

    One that is not downloaded yet is approximated from the catalogue.
    """
    if path and (not repo or Path(path).is_file()):
        return load_layout(Path(path))
    if not repo:
        return None
    if local := resolve_hf(repo, file or None):
        return load_layout(local)
    if entry := catalogue.match(f"{repo} {file}"):
        return entry.layout(quant_of(file or repo.partition(":")[2]))
    raise UserError(f"{repo} is not downloaded yet, so its memory cannot be worked out. Download it first.")


def absent_head(config: Config, model: Layout) -> Layout | None:
    """Return a stand-in for the draft head that -hf would fetch, if any.

    A model with MTP blocks of its own needs none.
    """
    methods = wanted_sidecars(config) if "hf-repo" in config.flags else []
    return stand_in_head(model, methods[0]) if methods and not (methods[0] == "mtp" and model.has_mtp) else None


def _draft(config: Config, model: Layout) -> Layout | None:
    path, repo = config.get("spec-draft-model"), config.get("spec-draft-hf")
    if not repo:
        return load_layout(Path(path)) if path else absent_head(config, model)
    if not path and (local := resolve_hf_draft(repo, draft_repo_methods(config))):
        return load_layout(local)
    if methods := not is_file(path) and not (path and resolve_hf(repo, path)) and sidecar_methods(config):
        return stand_in_head(model, methods[0])
    return _layout(path, repo, path)


def _projector(config: Config) -> Layout | None:
    """Return the layout of the projector that would be loaded, if any.

    -hf loads the repository's without being asked.
    """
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
