"""What a plan is asked for, and which flags it chooses."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.errors import UserError
from llamadial.fit.embedding import least_ubatch
from llamadial.fit.memory.shape import padded
from llamadial.fit.memory.yarn import usable_context, yarn_changes
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import EXPERT_FLAGS
from llamadial.fit.speed.turn import Turn
from llamadial.models.layout import Layout

CACHE_FLAGS = ("cache-type-k", "cache-type-v")
BATCH_FLAGS = ("ubatch-size", "batch-size")
DRAFT_CACHE_FLAGS = ("spec-draft-type-k", "spec-draft-type-v")
DRAFT_FLAGS = ("spec-type", "spec-draft-n-max", *DRAFT_CACHE_FLAGS)
CARD_FLAGS = ("device", "split-mode")
LOADING_FLAGS = ("load-mode", "mmap")
CHOSEN = frozenset(  # the flags that a plan chooses, unless they are locked
    {*groups.PLACEMENT, *CARD_FLAGS, *CACHE_FLAGS, *BATCH_FLAGS, *DRAFT_FLAGS, *LOADING_FLAGS, "parallel"}
)
MIXED_TURN = Turn(read=2000, written=500, depth=4000)  # for someone who names no use: between a chat's and an agent's
UBATCH, BATCH = 512, 2048  # llama.cpp's defaults
_LEAST_TOKENS = 256
_MOST_STRETCH = 4  # times the trained context; model makers publish no larger scaling


@dataclass(frozen=True)
class Head:
    """A draft head that the model's repository keeps in a file of its own."""

    layout: Layout
    flags: Mapping[str, Value] = field(hash=False)  # the flags that make llama.cpp load it


@dataclass(frozen=True)
class PlanRequest:
    """What a plan must deliver. `locked` names the flags that stay as they are, set or not."""

    turn: Turn
    tokens: int  # of context, for one conversation
    locked: Collection[str] = frozenset()
    head: Head | None = None  # a draft head that the plan may add

    def is_free(self, *flags: str) -> bool:
        return not any(flag in self.locked for flag in flags)

    @property
    def open_flags(self) -> frozenset[str]:
        """The flags that the plan may choose. Locking the split also locks the cards, since it depends on them."""
        cards = () if self.is_free("tensor-split", "main-gpu") else CARD_FLAGS
        return CHOSEN - {*self.locked, *cards, *(() if self.is_free(*EXPERT_FLAGS) else EXPERT_FLAGS)}


def most_tokens(model: Layout, config: Config) -> int:
    """Return the longest conversation that a plan may be asked for."""
    return max(usable_context(model, config), _MOST_STRETCH * model.n_ctx_train)


def requested_config(scenario: Scenario, config: Config, request: PlanRequest) -> Config:
    """Return the flags with the context that the request asks for, and without those that are to be chosen."""
    model, tokens = scenario.model, request.tokens
    config = config.effective().without(request.open_flags)
    one_slot: dict[str, Value] = {"parallel": 1} if request.is_free("parallel") else {}
    if request.is_free("ubatch-size") and (ubatch := least_ubatch(model, config, tokens)) > UBATCH:
        config = config.with_flags({flag: ubatch for flag in BATCH_FLAGS if request.is_free(flag)})
    if not request.is_free("ctx-size"):
        return config.with_flags(one_slot)
    most = most_tokens(model, config)
    if not min(_LEAST_TOKENS, most) <= tokens <= most:
        raise UserError(
            f"A conversation of {tokens:,} tokens makes no sense: ask for {min(_LEAST_TOKENS, most)} to {most:,}. "
            f"{model.name} is trained for {model.n_ctx_train:,}."
        )
    slots = 1 if one_slot else config.integer("parallel", -1)
    if slots > 1 and config.enabled("kv-unified"):
        total = max(tokens, config.integer("ctx-size", 0))
    else:
        total = padded(tokens) * slots if slots > 1 else tokens
    stretch = yarn_changes(model, config, scenario.engine, tokens)
    return config.with_flags({"ctx-size": total} | one_slot | (stretch if request.is_free(*stretch) else {}))
