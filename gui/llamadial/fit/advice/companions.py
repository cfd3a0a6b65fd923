"""Advice from the headers: a projector or a draft that does not suit the model, and inputs too long to embed."""

from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.fit.drafting import drafting_of
from llamadial.fit.embedding import least_ubatch
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.models.layout import Layout

_VOCABULARY_SLACK = 128  # tokens
_NO_DRAFT = Fix("Remove the draft", dict.fromkeys(sorted(groups.DRAFT)))


def foreign_projector(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report a projector that is not this model's. Follows `mtmd_context` in tools/mtmd/mtmd.cpp.

    Old files state a width that is not that of their output, so the width counts only if a tensor has it.
    """
    model, projector = scenario.model, scenario.projector
    if projector is None:
        return None
    fix = Fix("Run without vision", {"mmproj": None, "mmproj-auto": False})
    if not projector.is_projector:
        message = f"{projector.name} is a model, not a projector, so the server will not start. Use an mmproj file."
        return Finding("projector-mismatch", "error", message, fix)
    width = projector.keys.number("vision.projection_dim") or projector.keys.number("audio.projection_dim")
    sizes = {size for tensor in projector.tensors if tensor.name.startswith("mm.") for size in tensor.shape}
    if width not in sizes or width == model.n_embd:
        return None
    message = (
        f"The projector belongs to another model, so the server will not start: its width is {width:,}, and this "
        f"model’s is {model.n_embd:,}. Use the mmproj file from this model’s own repository."
    )
    return Finding("projector-mismatch", "error", message, fix)


def foreign_draft(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    model, draft = scenario.model, scenario.draft
    if draft is None:
        return None
    if draft.is_sidecar:
        width = draft.keys.number("embedding_length_out") or draft.n_embd
        if draft.draft_method != "mtp" or width == (model.keys.number("embedding_length_out") or model.n_embd):
            return None
        message = f"{draft.name} is the MTP head of another model, of width {width:,}. Use the one made for this model."
        return Finding("draft-mismatch", "error", message, _NO_DRAFT)
    if not (difference := _vocabulary_difference(model, draft)):
        return None
    message = (
        f"The draft has another vocabulary than the model ({difference}), so it takes memory and gives no speed. "
        "Use a small model of the same family."
    )
    return Finding("draft-vocabulary", "warning", message, _NO_DRAFT)


def unused_draft(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    draft = scenario.draft
    if draft is None or drafting_of(scenario, config).method or foreign_draft(scenario, config, estimate):
        return None
    method = f"draft-{draft.draft_method if draft.is_sidecar else 'simple'}"
    others = [kind for kind in config.get("spec-type").split(",") if kind not in ("", "none")]
    message = f"The draft is loaded but never used, because this build drafts with it only with --spec-type {method}."
    return Finding("draft-unused", "warning", message, Fix("Draft with it", {"spec-type": ",".join([method, *others])}))


def short_ubatch(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    shape = estimate.shape
    wanted = least_ubatch(scenario.model, config, shape.n_ctx_slot or 0)
    if (shape.n_ubatch or wanted) >= wanted:
        return None
    message = (
        f"A text to embed must fit in one micro-batch, so inputs over {shape.n_ubatch:,} tokens will be refused, "
        f"though the context holds {shape.n_ctx_slot:,}. A larger micro-batch takes more memory."
    )
    fix = Fix(f"Take {wanted:,} tokens", {"ubatch-size": wanted, "batch-size": wanted})
    return Finding("input-too-long", "warning", message, fix)


def _vocabulary_difference(model: Layout, draft: Layout) -> str:
    """Return how the draft's vocabulary differs from the model's, or "".

    Follows `common_speculative_are_compatible` in common/speculative.cpp, which also compares every token.
    """
    kinds = [layout.metadata.get("tokenizer.ggml.model") for layout in (model, draft)]
    if abs(model.n_vocab - draft.n_vocab) > _VOCABULARY_SLACK:
        return f"{draft.n_vocab:,} tokens against {model.n_vocab:,}"
    return "its tokenizer is of another kind" if all(kinds) and kinds[0] != kinds[1] else ""


RULES = foreign_projector, foreign_draft, unused_draft, short_ubatch
