"""The user's choices that carry over when another model is picked."""

from collections.abc import Mapping

from llamadial.app.advise.plan import conversation_tokens
from llamadial.app.host.models.quants import Variant
from llamadial.app.host.models.sample import starting_config
from llamadial.config.config import Value
from llamadial.editor.tuner import Tuner
from llamadial.fit.solver.request import CACHE_FLAGS

_SERVED_AS = ("alias", "parallel", "kv-unified")


def served_as(model: Variant, tuner: Tuner) -> Mapping[str, str]:
    """Return the alias and slot flags, which clients rely on, unless only one of the two models is for embeddings."""
    return tuner.config.only(_SERVED_AS).flags if starting_config(model).embeds == tuner.config.embeds else {}


def choices_to_keep(model: Variant, tuner: Tuner) -> list[Mapping[str, Value]]:
    """Return the user's flags for slots, context size and cache types, as groups in that order of priority."""
    usual = starting_config(tuner.variant)
    if any(one.enabled("embedding") or one.enabled("rerank") for one in (usual, starting_config(model))):
        return []
    choices: list[Mapping[str, Value]] = []
    if (slots := tuner.config.integer("parallel", 1)) > 1:
        choices.append(tuner.config.only({"parallel", "kv-unified"}).flags)
        if total := tuner.config.integer("ctx-size", 0):
            choices.append({"ctx-size": min(total, slots * model.layout.n_ctx_train or total)})
    elif tuner.has_own_context and (tokens := conversation_tokens(tuner.launch)) != usual.integer("ctx-size", 0):
        choices.append({"ctx-size": min(tokens, model.layout.n_ctx_train or tokens)})
    cache, plan = tuner.config.only(CACHE_FLAGS), tuner.planner.plan
    planned = plan and "cache" not in tuner.locks and plan.options[0].launch.config.only(CACHE_FLAGS) == cache
    return [*choices, cache.flags] if cache.flags and not planned else choices
