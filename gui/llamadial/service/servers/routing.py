"""What a router is to serve, and what that comes to on one build and machine."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from llamadial.app.launch import Command, Launch
from llamadial.base.stored import StoredFile
from llamadial.base.units import size_text
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.config.groups import DEFAULT_PORT
from llamadial.errors import UserError
from llamadial.fit.findings import Finding
from llamadial.fit.neighbour import Neighbour, card_keys, card_needs
from llamadial.fit.result import HOST
from llamadial.hardware.machine import Gpu
from llamadial.zoo.exporters import models_ini

LOCAL_ORIGINS = "localhost"  # llama.cpp's word for any page that this PC serves
_ROUTERS_OWN = groups.ADDRESS | groups.ROUTER | groups.CREDENTIALS - {"hf-token"} | {"alias", "tags"}


class RouterPlan(msgspec.Struct):
    presets: list[str] = []  # the user's own, by name
    alias: str = "default"  # none if empty
    target: str | None = None  # the preset behind the alias; the first unless it is one of `presets`
    models_max: int = 1
    port: int = DEFAULT_PORT
    public: bool = False  # listen on every interface
    api_key: str = ""
    origins: str = ""  # of the web pages that may call it; `LOCAL_ORIGINS` if empty

    @property
    def aliased(self) -> str | None:
        if not (self.alias and self.presets):
            return None
        return self.target if self.target in self.presets else self.presets[0]


class _Kept(msgspec.Struct):
    plan: RouterPlan = msgspec.field(default_factory=RouterPlan)


KEPT = StoredFile("router.json", _Kept)


@dataclass(frozen=True)
class Routing(Command):
    """A router's command, with the launch of each of its models. Each of those is priced as if it were alone."""

    plan: RouterPlan
    launches: dict[str, Launch]  # by preset name

    @property
    def models(self) -> dict[str, Launch]:
        """By the router's id."""
        return {self.id_of(name): launch for name, launch in self.launches.items()}

    def id_of(self, name: str) -> str:
        """The preset behind the alias has the alias as its id, so one reload swaps it with no gap for clients."""
        return self.plan.alias if name == self.plan.aliased else model_id(name)

    def preset_of(self, model: str) -> str | None:
        """None for a model of llama.cpp's download cache, which a router also lists."""
        return next((name for name in self.launches if self.id_of(name) == model), None)

    def ini(self) -> str:
        sections, build, owners = [], self.build, self._owners()
        for name, launch in self.launches.items():
            flags, section = dict(launch.config.without(_ROUTERS_OWN).flags), self.id_of(name)
            if aliases := [alias for alias, owner in owners.items() if owner == name and alias != section]:
                flags["alias"] = ",".join(aliases)
            if name == self.plan.aliased:  # the tag makes the router see a change between two equal presets
                flags["tags"] = model_id(name)
            flags = {flag: value for flag, value in flags.items() if not build or build.engine.accepts(flag)}
            try:
                sections.append(models_ini.section(section, Config(flags), build.engine.flags if build else ()))
            except UserError as error:
                raise UserError(f"“{name}” cannot be routed. {error}") from error
        return "\n".join(sections)

    def fits(self, names: Sequence[str]) -> bool:
        """Whether these presets can be loaded at once."""
        return all(sum(needs[name] for name in names) <= room for _, room, needs in self._places())

    def at_most(self, title: str) -> Neighbour:
        """What the largest models that it may load at once would hold, in each place."""
        most = {key: sum(sorted(needs.values())[-self.plan.models_max :]) for key, _, needs in self._places()}
        host = most.pop(HOST)
        return Neighbour(title, tuple((str(key), mib) for key, mib in most.items()), host, self.port)

    def findings(self) -> Iterator[Finding]:
        plan, names = self.plan, {key: gpu.name for key, gpu in self._cards()}
        for key, room, needs in self._places():
            largest = sorted(needs, key=needs.__getitem__, reverse=True)[: plan.models_max]
            safe = sum(sum(map(needs.__getitem__, largest[: n + 1])) <= room for n in range(len(largest)))
            if (over := sum(needs[name] for name in largest[: safe + 1]) - room) > 0:
                who = " and ".join(f"“{name}”" for name in largest[: safe + 1]) + " together" * bool(safe)
                advice = f" “Loaded at once” allows that; at {safe} every choice fits." * bool(safe)
                where = "RAM" if key == HOST else f"the {names[str(key)]}"
                yield Finding("router-over", "warning", f"{who} would overfill {where} by {size_text(over)}.{advice}")
        owners = self._owners()
        for name, launch in self.launches.items():
            for alias in (alias for alias in _aliases(launch) if owners[alias] != name):
                message = f"A request for “{alias}” goes to “{owners[alias]}”, though “{name}” has that alias too."
                yield Finding("router-alias", "warning", message)
        if plan.public and not plan.api_key:
            yield Finding("router-open", "warning", "Without an API key, anyone on your network can use the router.")
        if self.config.get("cors-origins", "*") == "*" and not plan.api_key:
            why = (
                "Every origin is allowed" if "cors-origins" in self.config.flags else "This build has no --cors-origins"
            )
            message = f"{why}, so any web page that you visit can use the router and manage its models. Set an API key."
            yield Finding("router-any-origin", "warning", message)

    def _owners(self) -> dict[str, str]:
        """The preset that answers to each name. A router refuses to start if two claim one."""
        owners = {one: name for name in self.launches for one in (model_id(name), self.id_of(name))}
        for name, launch in self.launches.items():
            for alias in _aliases(launch):
                owners.setdefault(alias, name)
        return owners

    def _cards(self) -> list[tuple[str, Gpu]]:
        machines = [launch.scenario.machine for launch in self.launches.values()]
        return list({key: gpu for one in machines for key, gpu in zip(card_keys(one), one.gpus, strict=True)}.items())

    def _places(self) -> Iterator[tuple[str | int, float, dict[str, float]]]:
        """Each card's key and then `HOST`, with its free MiB and each preset's need."""
        needs = {
            name: dict(card_needs(launch.scenario.machine, launch.estimate)) for name, launch in self.launches.items()
        }
        for key, gpu in self._cards():
            yield key, gpu.total_mib - gpu.busy_mib, {name: cards.get(key, 0) for name, cards in needs.items()}
        machine = next(iter(self.launches.values())).scenario.machine
        room = (machine.ram_mib or float("inf")) - machine.ram_busy_mib
        yield HOST, room, {name: launch.estimate.host.need_mib for name, launch in self.launches.items()}


def model_id(name: str) -> str:
    """What clients call a preset: the router gives `,` and `:` meanings of their own."""
    return re.sub(r"[^\w.+-]+", "-", name).strip("-.") or "model"


def _aliases(launch: Launch) -> list[str]:
    return [alias for word in launch.config.get("alias").split(",") if (alias := word.strip())]
