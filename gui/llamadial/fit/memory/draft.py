"""The second context that speculative decoding adds: a draft model's, or that of the model's own MTP blocks.

After `common_base_params_to_speculative` and `common_speculative_init_result` in common/speculative.cpp.
"""

from collections.abc import Sequence
from dataclasses import replace

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.drafting import drafting_of
from llamadial.fit.memory.attention import attention_of
from llamadial.fit.memory.context import Context
from llamadial.fit.memory.placement import place
from llamadial.fit.scenario import Scenario

_CACHE_FLAGS = {"spec-draft-type-k": "cache-type-k", "spec-draft-type-v": "cache-type-v"}
_MODEL_FLAGS = _CACHE_FLAGS | {
    "spec-draft-device": "device",
    "spec-draft-ngl": "n-gpu-layers",
    "spec-draft-override-tensor": "override-tensor",
    "spec-draft-cpu-moe": "cpu-moe",
    "spec-draft-n-cpu-moe": "n-cpu-moe",
    "spec-draft-n-cpu-ffn": "n-cpu-ffn",
}


def state_copies(scenario: Scenario, config: Config) -> int:
    """To undo a rejected draft, the main context keeps each slot's recurrent state once for each drafted token.

    After `need_n_rs_seq` in common/common.h.
    """
    drafting = drafting_of(scenario, config)
    return 1 + drafting.length if scenario.model.rules.rollback and drafting.method != "simple" else 1


def draft_context(main: Context, taken_mib: Sequence[float]) -> Context | None:
    """`taken_mib` is what the main context holds on each card, which sways a draft model's default split."""
    scenario, config, placement = main.scenario, main.config, main.placement
    mtp = drafting_of(scenario, config).method == "mtp"
    if scenario.draft:
        scenario, config = replace(scenario, model=scenario.draft), _as_main(config, _MODEL_FLAGS)
        config = config.with_flags({"spec-type": "draft-mtp"}) if mtp else config
        placement = place(scenario, config, taken_mib)
    elif not mtp:
        return None
    elif not scenario.model.has_mtp:
        raise UserError(f"{scenario.model.name} has no MTP blocks to draft with. Use a file that has them.")
    elif scenario.engine.has(features.DRAFT_CACHE_TYPES):
        config = _as_main(config, _CACHE_FLAGS)
    attention = attention_of(scenario, config, bool(placement.cards))
    return Context(scenario, config, main.sizes, attention, placement, mtp and scenario.model.n_mtp > 0)


def _as_main(config: Config, renamed: dict[str, str]) -> Config:
    """Put the draft's flags in the place of the main model's."""
    replaced = set(renamed.values())
    return Config({renamed.get(name, name): v for name, v in config.flags.items() if name not in replaced}, config.env)
