"""How a server of embeddings pools, and the micro-batch that it needs."""

from llamadial.config.config import Config
from llamadial.models.layout import Layout

_POOLINGS = ("none", "mean", "cls", "last", "rank")  # by a header's pooling_type
_LONGEST_UBATCH = 8192  # beyond it the compute buffer grows too large to suggest


def pooling_of(model: Layout, config: Config) -> str | None:
    """Return the pooling that the flags ask for, or else the one that the header states."""
    stated = dict(enumerate(_POOLINGS)).get(model.keys.number("pooling_type"))
    return config.get("pooling") or ("rank" if config.enabled("rerank") else stated)


def least_ubatch(model: Layout, config: Config, tokens: int) -> int:
    """Return the micro-batch needed to embed inputs this long, or 0 if an input may span several micro-batches.

    Follows `server_slot::can_split` in server-context.cpp.
    """
    divisible = not config.embeds or (model.rules.cache and pooling_of(model, config) in ("last", "rank"))
    return 0 if divisible else min(tokens, _LONGEST_UBATCH)
