"""The draft heads that a repository keeps beside its model: MTP, DSpark, DFlash and EAGLE-3."""

from pathlib import Path

from llamadial.base.host import on_host
from llamadial.config.config import Config
from llamadial.fit.drafting import draft_repo_methods, wanted_sidecars
from llamadial.models import caches
from llamadial.models.hub import RemoteQuant, pick_draft
from llamadial.models.names import sidecar_method


@on_host
def offered_draft(config: Config) -> list[RemoteQuant]:
    """Return the one file that -hfd stands for, without its repository's projector or heads. This blocks."""
    found = pick_draft(config.get("spec-draft-hf"), config.get("spec-draft-model") or None, draft_repo_methods(config))
    return [RemoteQuant(found.quant, found.files, None, found.spec)]


def with_sidecar(config: Config) -> Config:
    """Return the configuration with -md set to the downloaded head that --spec-type asks for, if the model's repository
    has one. This blocks.
    """
    head = (methods := wanted_sidecars(config)) and caches.sidecar_of(Path(config.get("model")), methods)
    return config.with_flags({"spec-draft-model": str(head)}) if head else config


def drafting_flags(remote: RemoteQuant) -> dict[str, str]:
    return {"spec-type": f"draft-{sidecar_method(remote.draft.name)}"} if remote.draft else {}
