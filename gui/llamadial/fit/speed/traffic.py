"""The bytes that generating one token reads on each device, which is what bounds its speed."""

from typing import NamedTuple

from llamadial.config.config import Config
from llamadial.fit.memory.auto_fit import fitted
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario


class Traffic(NamedTuple):
    dense: float
    experts: float  # of those that the token is routed to
    cache: float  # KV up to the depth, and recurrent state


def bytes_per_token(scenario: Scenario, config: Config, estimate: Estimate, depth: int = 0) -> tuple[Traffic, ...]:
    """For each card and, last, the host, with `depth` tokens in the context. Raises `UserError` for invalid flags."""
    config = config.effective()
    context = main_context(scenario, (estimate.forecast and fitted(scenario, config)) or config)
    model, placement = context.scenario.model, context.placement
    routed = min(model.n_experts_used / model.n_experts, 1) if model.n_experts else 1
    caches = context.where_cached(
        [
            sum(
                count * (kind.block.state_size + context.token_size(kind) * min(depth, kind.block.window or depth))
                for kind, count in census
            )
            for census in placement.blocks
        ]
    )
    return tuple(
        Traffic(weights - experts - unread, experts * routed, cache)
        for weights, experts, unread, cache in zip(
            placement.weights, placement.experts, placement.unread, caches, strict=True
        )
    )
