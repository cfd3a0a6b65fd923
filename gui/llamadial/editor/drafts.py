"""Keeps --spec-type in step with the draft that the user chooses, since a draft with no method is never used."""

from pathlib import Path

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.drafting import WITH_MODEL
from llamadial.fit.scenario import Scenario
from llamadial.models.layout import load_layout


def with_method(scenario: Scenario, config: Config) -> Config:
    """Return the configuration with the --spec-type that suits its draft model's header. This blocks.

    If there is no draft model, the methods that need one are removed.
    """
    kinds = [kind for kind in config.get("spec-type").split(",") if kind not in ("", "none")]
    others = [kind for kind in kinds if kind.removeprefix("draft-") not in WITH_MODEL]
    if path := config.get("spec-draft-model"):
        try:
            draft = load_layout(Path(path))
        except UserError:  # the tuner reports it
            return config
        if not draft.is_sidecar and not scenario.engine.has(features.EXPLICIT_DRAFTS):
            return config.with_flags({"spec-type": ",".join(others) or None})
        kinds = [f"draft-{draft.draft_method if draft.is_sidecar else 'simple'}", *others]
    elif "spec-draft-hf" not in config.flags:
        kinds = [kind for kind in kinds if kind in others or (kind.endswith("mtp") and scenario.model.has_mtp)]
    return config.with_flags({"spec-type": ",".join(kinds) or None})
