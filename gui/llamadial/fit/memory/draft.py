"""The second context that speculative decoding adds: a draft model's, or that of the model's own MTP blocks.

Follows `common_base_params_to_speculative` and `common_speculative_init_result` in common/speculative.cpp.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.drafting import Drafting, drafting_of, sidecar_methods
from llamadial.fit.memory.attention import attention_of
from llamadial.fit.memory.context import Context
from llamadial.fit.memory.placement import Placement, place
from llamadial.fit.scenario import Scenario
from llamadial.models.layout import Layout

_CACHE_FLAGS = {"spec-draft-type-k": "cache-type-k", "spec-draft-type-v": "cache-type-v"}
_MODEL_FLAGS = _CACHE_FLAGS | {
    "spec-draft-device": "device",
    "spec-draft-ngl": "n-gpu-layers",
    "spec-draft-override-tensor": "override-tensor",
    "spec-draft-cpu-moe": "cpu-moe",
    "spec-draft-n-cpu-moe": "n-cpu-moe",
    "spec-draft-n-cpu-ffn": "n-cpu-ffn",
}


def state_copies(scenario: Scenario, drafting: Drafting) -> float:
    """Return how many copies of each slot's recurrent state the main context keeps, to undo a rejected draft.

    Each drafted token adds one (`need_n_rs_seq` in common/common.h), unless the build `replays` the inputs instead.
    """
    if not scenario.model.rules.rollback or drafting.method == "simple" or not drafting.length:
        return 1
    return 1 + (drafting.length + 1) * _replayed_share(scenario.model) if replays(scenario) else 1 + drafting.length


def replays(scenario: Scenario) -> bool:
    """Return whether a gated delta net undoes a draft by replaying its last inputs, and so keeps only one state.

    A build with no known number is assumed not to, which takes more memory.
    """
    engine = scenario.engine
    return scenario.model.rules.recurrent == "interval" and bool(engine.number) and engine.has(features.STATE_REPLAY)


def _replayed_share(model: Layout) -> float:
    """Return the size of one token's saved inputs (a convolution row, K, V, gate and beta) as a share of the state.

    This gives the sizes that #31669 reports for Qwen3.8-27B at 3 and 7 drafted tokens.
    """
    keys = model.keys
    inner, k = keys.number("ssm.inner_size"), keys.number("ssm.group_count") * keys.number("ssm.state_size")
    size = 4 * ((inner + 2 * k) + k + inner + 2 * keys.number("ssm.time_step_rank"))
    return size / min((block.state_size for block in model.blocks if block.state_size), default=size or 1)


def awaits_sidecar(scenario: Scenario, config: Config) -> bool:
    """Return whether -hf will download a draft head that is not on this PC yet: `common_download_get_hf_plan`."""
    if "hf-repo" not in config.flags or scenario.draft:
        return False
    return any(method != "mtp" or not scenario.model.has_mtp for method in sidecar_methods(config))


def draft_context(main: Context, taken_mib: Sequence[float]) -> Context | None:
    """Return the context of the draft model or the MTP blocks, or None if there is none.

    `taken_mib` is what the main context holds on each card, which changes a draft model's default split.
    """
    scenario, config, placement, sizes = main.scenario, main.config, main.placement, main.sizes
    method = drafting_of(scenario, config).method
    mtp = method == "mtp"
    if model := scenario.draft:
        suited = model.draft_method if model.is_sidecar else "simple"
        if method not in (None, suited, model.draft_method) and {method, suited} != {"dflash", "dspark"}:
            raise UserError(f"{model.name} cannot draft by draft-{method}. Use --spec-type draft-{suited}.")
        scenario, config = replace(scenario, model=model), _as_main(config, _MODEL_FLAGS)
        if "spec-draft-device" not in main.config.flags:
            config = config.with_flags({"device": main.config.flags.get("device")})
        elif "," not in config.get("device"):
            config = config.with_flags({"split-mode": None})
        placement = place(scenario, config, taken_mib)
        if not model.n_vocab:  # it borrows the main model's embeddings and output
            placement = _with_output_on(placement, main.placement.output_device)
        if model.rules.kv_blocks == 0:  # it reads the main model's cache
            config = config.with_flags({name: main.config.flags.get(name) for name in _CACHE_FLAGS.values()})
    elif not mtp or awaits_sidecar(scenario, config):
        return None
    elif not scenario.model.has_mtp:
        raise UserError(f"{scenario.model.name} has no MTP blocks. Use a file that has them, or its MTP head with -md.")
    elif scenario.engine.has(features.DRAFT_CACHE_TYPES):
        config = _as_main(config, _CACHE_FLAGS)
    attention = attention_of(scenario, config, bool(placement.cards))
    # A draft with an encoder reserves logits for every token: `llama_context`'s constructor.
    few = scenario.engine.has(features.FEW_LOGITS) and scenario.model.draft_method in (None, "mtp")
    n_outputs = min(sizes.n_parallel, sizes.n_ubatch) if few else sizes.n_ubatch
    return Context(scenario, config, sizes, attention, placement, mtp and scenario.model.n_mtp > 0, 1, n_outputs)


def tapped_sizes(main: Context, draft: Context) -> list[float]:
    """Return, by device, the size of the block outputs that the main context keeps for a DFlash or EAGLE draft.

    They are allocated at the first prompt.
    """
    sizes, layers = [0.0] * len(main.blocks), main.placement.layers
    tapped = draft.scenario.model.keys.get("target_layers")
    for layer in tapped if isinstance(tapped, tuple | list) else ():
        if isinstance(layer, int) and 0 <= layer < len(layers):
            sizes[layers[layer].device] += 4 * main.sizes.n_ubatch * main.scenario.model.n_embd
    return sizes


@lru_cache(maxsize=64)
def _with_output_on(placement: Placement, device: int) -> Placement:
    return replace(placement, output_device=device)


def _as_main(config: Config, renamed: dict[str, str]) -> Config:
    """Return the flags with the draft's own, such as -ngld, renamed to replace the main model's, such as -ngl."""
    replaced = set(renamed.values())
    return Config({renamed.get(name, name): v for name, v in config.flags.items() if name not in replaced}, config.env)
