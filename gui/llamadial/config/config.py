"""One frozen server configuration, from which both the estimate and the command are made."""

import contextlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from llamadial.config import groups
from llamadial.config.options import BY_ENV, OPTIONS, checked, truth
from llamadial.errors import UserError

Value = str | int | float | bool | None


@dataclass(frozen=True, eq=False)
class Config:
    """Flags by canonical name, in command order, and environment variables. Never change the dicts in place.

    Values are canonical strings: a switch is `true` or `false`, a toggle `on`, `off` or `auto`, and a flag that
    stays repeated has one value a line. A flag that is not in the option table keeps its name, with its dash if it
    had only one; it is `true` when it had no value, and `=true` when that word was its value.
    """

    flags: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Config) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        return frozenset(self.flags.items()), frozenset(self.env.items()), frozenset(self.outranked())

    def outranked(self) -> list[str]:
        """Return the flags that move weights to the CPU but follow an `-ot` rule for a GPU.

        Only their order matters.
        """
        if all(rule.endswith("=CPU") for rule in self.get("override-tensor", "=CPU").split(",")):
            return []
        names = list(self.flags)
        return [name for name in names[names.index("override-tensor") :] if name in groups.TO_RAM]

    def get(self, name: str, default: str = "") -> str:
        return self.flags.get(name, default)

    def integer(self, name: str, default: int) -> int:
        return int(self.flags.get(name, default))

    def enabled(self, name: str, default: bool = False) -> bool:
        """Return whether a switch or toggle is on. `auto` gives the default."""
        value = self.flags.get(name)
        return default if value in (None, "auto") else value in ("true", "on")

    def with_flags(self, changes: Mapping[str, Value]) -> "Config":
        """Set flags, or remove them with None. Raises `UserError` for a value that a flag cannot take."""
        flags = dict(self.flags)
        for name, value in changes.items():
            if value is None:
                flags.pop(name, None)
            else:
                flags[name] = checked(name, str(value).lower() if isinstance(value, bool) else str(value))
        return Config(flags, self.env)

    def without(self, names: Collection[str]) -> "Config":
        return Config({name: value for name, value in self.flags.items() if name not in names}, self.env)

    def only(self, names: Collection[str]) -> "Config":
        """Return a configuration with only these flags, and no variables."""
        return Config({name: value for name, value in self.flags.items() if name in names})

    def changes_to(self, other: "Config") -> dict[str, Value]:
        """Return the changes that make `with_flags` turn these flags into the other's."""
        before, after = self.flags, other.flags
        return {name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)}

    @property
    def embeds(self) -> bool:
        """Return whether the server gives embeddings or ranks, and so writes no text."""
        return self.enabled("embedding") or self.enabled("rerank")

    @property
    def names_model(self) -> bool:
        return not (groups.MODEL - {"hf-file"}).isdisjoint(self.flags)

    def with_env(self, env: Mapping[str, str]) -> "Config":
        return Config(self.flags, dict(env))

    def effective(self) -> "Config":
        """Turn the variables that stand for flags into flags; one with an impossible value stays a variable.

        As in llama.cpp, a flag beats its variable, except that lists such as `-ot` add up.
        """
        flags: dict[str, str] = {}
        env = {}
        for variable, value in self.env.items():
            if meant := _flag_for(variable, value):
                if "_NO_" in variable or meant[0] not in flags:
                    flags[meant[0]] = meant[1]
            else:
                env[variable] = value
        if not flags:
            return self
        for name, value in self.flags.items():
            adds_up = name in flags and OPTIONS[name].repeats == "commas"
            flags[name] = f"{flags[name]},{value}" if adds_up else value
        return Config(flags, env)


def _flag_for(variable: str, value: str) -> tuple[str, str] | None:
    """Return the flag and value that a variable sets, after `common_arg::get_value_from_env` in common/arg.cpp."""
    if variable.startswith("LLAMA_") and (name := BY_ENV.get(variable)):
        with contextlib.suppress(UserError):
            return name, checked(name, str(bool(truth(value))) if OPTIONS[name].kind == "switch" else value)
    elif variable.startswith("LLAMA_ARG_NO_") and (name := BY_ENV.get(variable.replace("_NO_", "_", 1))):
        return (name, "false") if OPTIONS[name].negated else None
    return None
