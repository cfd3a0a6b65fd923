"""How a server of embeddings pools, and the micro-batch that it needs."""

from llamadial.config.config import Config
from llamadial.models.layout import Layout

_POOLINGS = ("none", "mean", "cls", "last", "rank")  # by a header's pooling_type
_LONGEST_UBATCH = 8192  # beyond it the compute buffer grows too large to suggest


def pooling_of(model: Layout, config: Config) -> str | None:
    """As the flags ask, or else as the header states."""
    stated = dict(enumerate(_POOLINGS)).get(model.keys.number("pooling_type"))
    return config.get("pooling") or ("rank" if config.enabled("rerank") else stated)


def least_ubatch(model: Layout, config: Config, tokens: int) -> int:
    """For inputs this long; 0 where they may be divided. After `server_slot::can_split` in server-context.cpp."""
    divisible = not config.embeds or (model.rules.cache and pooling_of(model, config) in ("last", "rank"))
    return 0 if divisible else min(tokens, _LONGEST_UBATCH)
