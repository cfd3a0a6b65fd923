"""What the user has chosen for one model that holds for the next."""

from collections.abc import Mapping

from llamadial.app.advise.plan import conversation_tokens
from llamadial.app.host.models.quants import Variant
from llamadial.app.host.models.sample import starting_config
from llamadial.config.config import Value
from llamadial.editor.tuner import Tuner
from llamadial.fit.solver.brief import CACHE_FLAGS


def wishes_for(model: Variant, tuner: Tuner) -> list[Mapping[str, Value]]:
    """A conversation's length, then the cache's types. What was only a default or the plan's choice is no wish."""
    usual = starting_config(tuner.variant)
    if any(one.enabled("embedding") or one.enabled("rerank") for one in (usual, starting_config(model))):
        return []
    wishes: list[Mapping[str, Value]] = []
    if (tokens := conversation_tokens(tuner.launch)) != usual.integer("ctx-size", 0):
        wishes.append({"ctx-size": min(tokens, model.layout.n_ctx_train or tokens)})
    cache, plan = tuner.config.only(CACHE_FLAGS), tuner.planner.plan
    planned = plan and "cache" not in tuner.locks and plan.options[0].launch.config.only(CACHE_FLAGS) == cache
    return [*wishes, cache.flags] if cache.flags and not planned else wishes
