"""How much more RAM a server takes as it is used: checkpoints and the prompt cache, at their worst.

Follows `create_checkpoint` in tools/server/server-context.cpp and `server_prompt_cache::alloc` in server-task.cpp.
"""

from llamadial.base.units import MIB
from llamadial.fit import features
from llamadial.fit.memory.context import Context


def host_growth_size(context: Context) -> float:
    """Return the most bytes of RAM that checkpoints and the prompt cache can come to take."""
    config, sizes = context.config, context.sizes
    checkpoint = whole_slot = 0.0
    for census in context.blocks:
        for kind, count in census:
            block = kind.block
            tokens = min(block.window or sizes.n_ctx_slot, sizes.n_ctx_slot)
            state = count * (block.state_size + (context.token_size(kind) * tokens if block.owns_cache else 0))
            whole_slot += state
            if block.sparse:
                compressed = context.token_size(kind) * sizes.n_ctx_slot / block.ratio if block.ratio else 0
                whole_slot += count * (compressed + context.sparse_size(block) / context.streams)
            checkpoint += state if block.window and context.slides else count * block.state_size
    default = 32 if context.scenario.engine.has(features.MANY_CHECKPOINTS) else 8
    checkpoints = max(config.integer("ctx-checkpoints", default), 0) * checkpoint
    entry = whole_slot + checkpoints
    limit = config.integer("cache-ram", 8192) * MIB
    # The limit is applied after a prompt is saved, so one prompt can exceed it. With no limit, count one for each slot.
    prompt_cache = 0 if limit == 0 or not whole_slot else max(limit, entry) if limit > 0 else sizes.n_parallel * entry
    return sizes.n_parallel * checkpoints + prompt_cache
