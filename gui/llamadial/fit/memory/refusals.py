"""Settings whose memory can be estimated, but with which llama-server does not start."""

from llamadial.fit import features
from llamadial.fit.embedding import pooling_of
from llamadial.fit.memory.context import Context


def refusal(main: Context, draft: Context | None) -> str:
    """Return why llama-server would not start, or "" if it would."""
    own = main.attention.problem or _split_problem(main) or _pooling_problem(main)
    return own or (_draft_problem(draft) if draft else "")


def _split_problem(main: Context) -> str:
    """Return why the split mode is refused, or "".

    Follows `llama_init_from_model` in src/llama-context.cpp and `llm_arch_supports_sm_tensor`.
    """
    mode, engine, model = main.config.get("split-mode"), main.scenario.engine, main.scenario.model
    if engine.has(features.OWN_MEMORY_RULES) or not main.placement.cards:
        return ""
    if mode == "row" and engine.has(features.NO_ROW_SPLIT):
        return "Current builds cannot split by row. Use -sm layer or -sm tensor."
    if mode != "tensor":
        return ""
    if not model.rules.tensor_split:
        return f"-sm tensor does not support the architecture {model.architecture}."
    if not main.attention.flash:
        return "-sm tensor needs flash attention."
    if max(main.attention.k.block, main.attention.v.block) > 1 and not engine.has(features.QUANTIZED_TENSOR_SPLIT):
        return "In this build -sm tensor cannot use a quantised cache."
    return ""


def _pooling_problem(main: Context) -> str:
    """Return why mean pooling would crash the load, or "".

    `llama_context::graph_reserve` rounds the tokens up to a multiple of the slots, but not the pooled rows.
    """
    scenario, slots, n_ubatch = main.scenario, main.sizes.n_parallel, main.sizes.n_ubatch
    averages = main.config.embeds and pooling_of(scenario.model, main.config) == "mean"
    if averages and n_ubatch % slots and scenario.engine.has(features.POOLING_NEEDS_EVEN_SLOTS):
        return (
            f"With mean pooling, llama-server crashes unless the {slots} slots divide the micro-batch of {n_ubatch:,}. "
            "Change -np or -ub."
        )
    return ""


def _draft_problem(draft: Context) -> str:
    """Return why the draft cannot start, or "".

    Under -sm tensor, `ggml_backend_meta_get_split_state` in ggml-backend-meta.cpp aborts on a DSpark head's graph.
    """
    if draft.placement.shares and len(draft.placement.cards) > 1 and draft.scenario.model.draft_method == "dspark":
        return "llama-server crashes when -sm tensor splits a DSpark draft. Use -sm layer."
    return draft.attention.problem
