"""How hard a model thinks: the efforts that it has, the flags that set each, and the tokens that it then writes."""

import json
from collections.abc import Sequence
from typing import Literal

import msgspec

from llamadial.base.stored import resource
from llamadial.config.config import Config
from llamadial.config.options import truth
from llamadial.fit.speed.turn import Use

Basis = Literal["measured here", "reported", "guess"]

_KWARGS = "chat-template-kwargs"


class Effort(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`resources/thinking.yaml` explains the fields."""

    name: str
    writes: dict[Use, int]
    reported: tuple[Use, ...] = ()
    loss: float = 0
    spread: float = 0
    default: bool = False
    thinks: bool = True
    level: str = ""
    variable: str = "reasoning_effort"

    def __hash__(self) -> int:
        return hash((self.name, self.loss))

    def applied(self, config: Config) -> Config:
        """Return the configuration with the flags that set this effort. Its other template variables are kept.

        A level goes in --chat-template-kwargs, which unlike --reasoning-effort every build has.
        """
        variables = {name: value for name, value in _variables(config).items() if name not in _THINKING_VARIABLES}
        variables |= {self.variable: self.level} if self.level else {}
        reasoning = "on" if self.thinks else "off"
        return config.with_flags(
            {
                "reasoning": None if self.name == "none" else reasoning,
                "reasoning-effort": None,
                _KWARGS: json.dumps(variables, separators=(",", ":"), ensure_ascii=False) if variables else None,
            }
        )


EFFORTS = resource("thinking.yaml", dict[str, tuple[Effort, ...]])
_THINKING_VARIABLES = {"enable_thinking", *(effort.variable for efforts in EFFORTS.values() for effort in efforts)}


def effort_in(config: Config, efforts: Sequence[Effort]) -> Effort:
    """Return the one of a model's efforts that the flags set, or else its chat template's default."""
    variables = _variables(config)
    off = truth(config.get("reasoning")) is False or variables.get("enable_thinking") is False
    if off or config.integer("reasoning-budget", -1) == 0:
        return efforts[0]
    for effort in efforts:
        if effort.level and effort.level in (variables.get(effort.variable), config.get("reasoning-effort")):
            return effort
    return next(effort for effort in efforts if effort.default)


def _variables(config: Config) -> dict[str, object]:
    try:
        return msgspec.json.decode(config.get(_KWARGS), type=dict[str, object])
    except (ValueError, RecursionError):
        return {}
